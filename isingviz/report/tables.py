"""Tables as HTML, in which users' text stays text."""

import numpy as np
import pandas as pd

from isingviz.core import display
from isingviz.core.samples import Samples
from isingviz.validation.analysis import Analysis

TABLE_CSS = """
.scroll { overflow: auto; max-height: 300px; }
table { border-collapse: collapse; font-size: 12px; font-variant-numeric: tabular-nums; width: 100%; }
th, td { padding: 2px 8px; text-align: right; border-bottom: 1px solid #8a8f9833; white-space: nowrap; }
th { font-weight: 600; }
"""
_MAX_ROWS = 500
_HEADINGS = {
    "spin_1": "one",
    "spin_2": "other",
    "coupling": "coupling (±1)",
    "low": "95% from",
    "high": "to",
    "coupling_01": "in 0/1 coding",
    "p_value": "corrected p",
    "boot_low": "resampled from",
    "boot_high": "up to",
}


def html_table(table: pd.DataFrame) -> str:
    shown = table[:_MAX_ROWS].to_html(
        index=False, border=0, escape=True, float_format="{:.3f}".format
    )
    more = f"<p>The first {_MAX_ROWS} of {len(table):,} rows.</p>" * (len(table) > _MAX_ROWS)
    return f'<div class="scroll" tabindex="0">{shown}</div>{more}'


def preview(samples: Samples) -> str:
    return f'<div class="scroll" tabindex="0">{display.first_rows(samples)}</div>'


def edges(analysis: Analysis) -> str:
    table = analysis.edges.drop(
        columns=["stderr", *["boot_low", "boot_high"] * ("low" in analysis.edges)], errors="ignore"
    )
    if "reliable" in table:
        table = table.drop(columns="reliable").assign(
            interval=np.where(table.reliable, "", "doubtful")
        )
    return (
        html_table(table.rename(columns=_HEADINGS)) if len(table) else "<p>No edge was found.</p>"
    )


def comparison(analysis: Analysis) -> str:
    if analysis.comparison is None:
        return ""
    groups = {
        column: f"in {label}"
        for column, label in zip(("first", "second"), analysis.samples.groups, strict=False)
    }
    return html_table(analysis.comparison.table.rename(columns=_HEADINGS | groups))
