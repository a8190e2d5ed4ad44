"""How models, samples and fits show themselves in a notebook. Names stay text."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

import numpy as np

_TERMS, _ROWS, _COLUMNS = 8, 4, 40


def summary(lines: Sequence[str], table: str) -> str:
    paragraphs = "".join(f"<p>{escape(line)}</p>" for line in lines[1:])
    return f'<div class="tex2jax_ignore mathjax_ignore"><b>{escape(lines[0])}</b>{table}{paragraphs}</div>'


def strongest_terms(model: Any, stderr: Any = None) -> str:
    """Couplings before fields."""
    rows = []
    for term in np.lexsort([-np.abs(model.values), model.orders == 1])[:_TERMS]:
        names = " \N{EN DASH} ".join(
            str(model.names[spin]) for spin in model.members[term] if spin >= 0
        )
        rows.append(
            [
                names,
                f"{model.values[term]:+.3f}",
                *([f"{stderr.values[term]:.3f}"] if stderr else []),
            ]
        )
    return _table(["strongest terms", "value", *["standard error"] * bool(stderr)], rows)


def first_rows(samples: Any) -> str:
    cells = np.array(["\N{MINUS SIGN}1", "missing", "+1"])[
        samples.spins[:_ROWS, :_COLUMNS] + 1
    ].tolist()
    names = [str(name)[:30] for name in samples.names[:_COLUMNS]]
    if samples.n_samples == len(samples.spins):
        return _table(names, cells)
    return _table(
        ["(count)", *names],
        ([f"{count:,}", *row] for count, row in zip(samples.counts, cells, strict=False)),
    )


def _table(headings: list[str], rows: Iterable[list[str]]) -> str:
    def line(tag: str, cells: list[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    return f"<table>{line('th', headings)}{''.join(line('td', row) for row in rows)}</table>"
