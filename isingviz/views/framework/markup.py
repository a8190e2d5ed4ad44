"""Pieces of HTML. Text from a user must be escaped first, unless a docstring says "plain text"."""

from collections.abc import Iterable, Mapping
from html import escape

from isingviz.core.network import Network
from isingviz.inference.method import Method
from isingviz.plots import style
from isingviz.views.framework.theme import legible

Note = tuple[str, str]  # a label, and plain text

_ROWS_IN_SIGHT = 13  # that fit below the headings in the box of a table
_COPY_NEXT_ELEMENT = (
    "const code = this.nextSibling; getSelection().selectAllChildren(code); "
    "document.execCommand('copy')"
)


def key(colour: str, meaning: str, line: str = "solid") -> str:
    """One entry of a legend."""
    swatch = f'<span class="key" style="border-top:3px {line} {colour}"></span>'
    return f'<span style="white-space:nowrap;margin-right:6px">{swatch}{meaning}</span>'


def legend(colours: Mapping[str, str]) -> str:
    """A key for each meaning, in its colour."""
    return " ".join(key(colour, meaning) for meaning, colour in colours.items())


def tile(number: str, meaning: str, colour: str | None = None) -> str:
    """A large number, followed by what it is."""
    ink = "inherit" if colour is None else legible(colour)
    return f'<span><b style="color:{ink}">{number}</b>{meaning}</span>'


def remark(text: str) -> str:
    """A sentence among tiles."""
    return f"<span>{text}</span>"


def quiet_remark(text: str) -> str:
    return f'<span class="quiet">{text}</span>'


def provisional() -> str:
    """The remark that goes with a draft."""
    return '<span class="notice"><strong>Provisional:</strong> a quick fit, being refined.</span>'


def tiles(items: Iterable[str], role: str = "status") -> str:
    """A row of tiles, remarks and keys. A screen reader announces a "status" when it changes."""
    return f'<div class="tiles" role="{role}">{"".join(items)}</div>'


def coupling_tiles(network: Network) -> list[str]:
    """The number of established edges, and that of larger terms if there are any."""
    orders = network.orders[network.established]
    n_edges = int((orders == 2).sum())
    n_larger = len(orders) - n_edges
    items = [tile(f"{n_edges:,}", "edges", style.FOUND)]
    if n_larger:
        terms = "term" if n_larger == 1 else "terms"
        items.append(tile(f"{n_larger:,}", f"{terms} of three or more variables", style.FOUND))
    return items


def notes(items: Iterable[Note], *, inline: bool = False) -> str:
    """Footnotes, each a paragraph unless they are `inline`."""
    separator = " · " if inline else "</p><p>"
    body = separator.join(f"<b>{escape(label)}</b> {escape(text)}" for label, text in items)
    return f'<div class="notes"><p>{body}</p></div>'


def caveat_notes(caveats: Iterable[str]) -> list[Note]:
    return [("Caveat.", caveat) for caveat in caveats]


def fit_notes(sentences: Iterable[str]) -> list[Note]:
    paragraph = " ".join(sentences)
    return [("This fit.", paragraph)] if paragraph else []


def method_note(method: type[Method]) -> Note:
    sentences = [method.summary, method.fails_when]
    if method.citation:
        sentences.append(f"{method.citation}.")
    return f"{method.title}.", " ".join(filter(None, sentences))


def caption(text: str) -> str:
    return f'<p class="caption">{text}</p>'


def with_scrolling_cue(table: str) -> str:
    """A long table scrolls in its box, and many browsers show no scroll bar."""
    n_rows = table.count("</tr>") - 1
    if n_rows <= _ROWS_IN_SIGHT:
        return table
    return table + caption(f"↕ Scroll in the table for all {n_rows:,} rows.")


def alerts(messages: Iterable[str]) -> str:
    """A notice for each message, which is plain text."""
    return "".join(f'<p class="notice" role="alert">{escape(text)}</p>' for text in messages)


def progress_bar(done: float, *, compiling: bool = False) -> str:
    """Until something is done, the bar has no value and only shows that work goes on."""
    value = f'value="{done:.2f}"' if done else ""
    bar = f'<progress role="progressbar" aria-label="Working" {value}></progress>'
    if not compiling:
        return bar
    note = "Compiling the numerical code. This happens once, and takes some seconds."
    return f'{bar}<p class="compiling">{note}</p>'


def copyable(code: str) -> str:
    """A fold that holds Python code, as plain text, with a button that copies it."""
    if not code:
        return ""
    button = f'<button onclick="{_COPY_NEXT_ELEMENT}">Copy</button>'
    return f"<details><summary>Copy as Python</summary>{button}<pre>{escape(code)}</pre></details>"
