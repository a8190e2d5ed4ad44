"""How models, samples and fits show themselves in a notebook. Names stay text."""

from collections.abc import Iterable
from html import escape
from typing import Any

import numpy as np

from isingviz.base.wording import term_label

_SHOWN_TERMS = 8
_SHOWN_ROWS = 4
_SHOWN_COLUMNS = 40
_LONGEST_NAME = 30
_CELL_TEXT = {-1: "\N{MINUS SIGN}1", 0: "missing", 1: "+1"}


def summary(heading: str, table: str, sentences: Iterable[str] = ()) -> str:
    paragraphs = "".join(f"<p>{escape(sentence)}</p>" for sentence in sentences)
    # The classes keep Jupyter from taking a name with dollar signs for a formula.
    return (
        '<div class="tex2jax_ignore mathjax_ignore">'
        f"<b>{escape(heading)}</b>{table}{paragraphs}</div>"
    )


def strongest_terms(model: Any, stderr: Any = None) -> str:
    """A table of a `Model`'s largest terms, couplings before fields."""
    headings = ["strongest terms", "value"]
    if stderr is not None:
        headings.append("standard error")
    rows = []
    for term in np.lexsort([-np.abs(model.values), model.orders == 1])[:_SHOWN_TERMS]:
        row = [term_label(model.members[term], model.names), f"{model.values[term]:+.3f}"]
        if stderr is not None:
            row.append(f"{stderr.values[term]:.3f}")
        rows.append(row)
    return _table(headings, rows)


def first_rows(samples: Any) -> str:
    """A table of the top left corner of `Samples`."""
    headings = [str(name)[:_LONGEST_NAME] for name in samples.names[:_SHOWN_COLUMNS]]
    corner = samples.spins[:_SHOWN_ROWS, :_SHOWN_COLUMNS].tolist()
    rows = [[_CELL_TEXT[cell] for cell in row] for row in corner]
    if samples.rows.is_counted:
        headings.insert(0, "(count)")
        for row, count in zip(rows, samples.counts[:_SHOWN_ROWS], strict=True):
            row.insert(0, f"{count:,}")
    return _table(headings, rows)


def _table(headings: list[str], rows: Iterable[list[str]]) -> str:
    body = "".join(_table_row("td", row) for row in rows)
    return f"<table>{_table_row('th', headings)}{body}</table>"


def _table_row(tag: str, cells: list[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"
