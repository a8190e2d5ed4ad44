"""Tables as HTML, in which users' text stays text."""

import numpy as np
import pandas as pd

from isingviz.base.wording import counted, listing
from isingviz.core import display
from isingviz.core.abbreviations import short_names
from isingviz.core.samples import Samples
from isingviz.io.write.tables import effect_table, with_weak_couplings
from isingviz.plots.look import Labels
from isingviz.validation.analysis import FEWEST_TO_RANK, Analysis
from isingviz.validation.centrality import MEASURE_TITLES
from isingviz.validation.comparison import SIGNIFICANT

TABLE_CSS = """
.scroll { overflow: auto; max-height: 300px; }
table {
  border-collapse: collapse; width: 100%;
  font-size: 12px; font-variant-numeric: tabular-nums;
}
th, td {
  padding: 2px 8px; border-bottom: 1px solid #8a8f9833;
  text-align: right; white-space: nowrap;
}
th { font-weight: 600; }
.key th, .key td { text-align: left; white-space: normal; }
"""
EFFECTS_CAPTION = (
    "What a level, against the first, or one unit of a number adds to a variable's field, given "
    "the other variables. Twice that is the change in log odds. The clearest come first."
)
_MOST_SHOWN_ROWS = 500  # a limit on the size of a page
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
    "smallest_cell": "rows in rarest combination",
}
_SMALLEST_CELL = (
    "Two variables have four combinations of values, and a coupling is only as sure as the rarest "
    "is common."
)


def edges(analysis: Analysis, *, all_couplings: bool = False, labels: Labels | None = None) -> str:
    """Every established coupling, with one interval: the method's own, or else the bootstrap's.

    With `all_couplings`, the weaker ones of the model are listed too.
    """
    table = analysis.edges.assign(remark=np.where(analysis.couplings.reliable, "", "doubtful"))
    if all_couplings and analysis.n_weak:
        table = with_weak_couplings(table, analysis.fit)
        table["remark"] = table.remark.where(table.pop("established"), "not established")
    if table.empty:
        return "<p>No edge was found.</p>"
    if "stderr" in table:
        table = table.drop(columns=["stderr", "reliable", "boot_low", "boot_high"], errors="ignore")
    if "smallest_cell" in table:
        table["smallest_cell"] = [f"{rows:,}" if rows >= 0 else "" for rows in table.smallest_cell]
    if not table.remark.any():
        table = table.drop(columns="remark")
    table = _shortened(table, analysis, labels)
    if not analysis.is_pairwise:
        table = table.rename(columns=lambda column: column.replace("spin_", "variable "))
    return html_table(table.rename(columns=_HEADINGS))


def edges_caption(analysis: Analysis, *, all_couplings: bool = False) -> str:
    """What the table of `edges` lists and leaves out, as plain text."""
    sentences = ["Strongest first."]
    if analysis.n_weak:
        weak = counted(analysis.n_weak, "other coupling")
        where = "listed too" if all_couplings else "not listed"
        sentences.append(f"The model also has {weak} that the data do not establish, {where}.")
    if "smallest_cell" in analysis.edges:
        sentences.append(_SMALLEST_CELL)
    return " ".join(sentences)


def effects(analysis: Analysis, *, labels: Labels | None = None) -> str:
    """What groups and covariates add to the fields, or nothing if the fit allowed for none."""
    if analysis.fit.effects is None:
        return ""
    table = _shortened(effect_table(analysis.fit).drop(columns="stderr"), analysis, labels)
    # The effect of one unit may be tiny, as that of a second or a dollar.
    for column in ("effect", "low", "high"):
        table[column] = table[column].map("{:.3g}".format)
    is_measured = table.pop("reliable")
    if not is_measured.all():
        table["remark"] = np.where(is_measured, "", "cannot be measured")
    return html_table(table.rename(columns=_HEADINGS))


def comparison(analysis: Analysis, *, labels: Labels | None = None) -> str:
    """Each test of the groups, or nothing if there was no comparison."""
    if analysis.comparison is None:
        return ""
    table = _shortened(analysis.comparison.tests, analysis, labels)
    return html_table(table.rename(columns=_HEADINGS | {"p_value": "p"}))


def centrality(analysis: Analysis, *, labels: Labels | None = None) -> str:
    """The variables by falling strength, with any intervals."""
    table = analysis.centrality.sort_values("strength", ascending=False, kind="stable")
    shown = pd.DataFrame({"variable": table.index}, dtype=object)
    for measure, title in MEASURE_TITLES.items():
        template = "{:.2f}" if analysis.resamples is None else "{:.2f} ({:.2f} to {:.2f})"
        numbers = table.filter([measure, f"{measure}_low", f"{measure}_high"]).to_numpy()
        shown[title] = [template.format(*row) for row in numbers]
    shown["community"] = table.community.to_numpy()
    if "community_stability" in table:
        shown["stays in it"] = [f"{share:.0%}" for share in table.community_stability]
    return html_table(_shortened(shown, analysis, labels))


def differences(analysis: Analysis, *, labels: Labels | None = None) -> str:
    """Which variables exceed which others after correction, or nothing with few resamples."""
    if analysis.resamples is None or analysis.repeats < FEWEST_TO_RANK:
        return ""
    short = short_names(analysis.samples.names, labels).labels
    rows = []
    for measure, title in MEASURE_TITLES.items():
        tests = analysis.resamples.differences(measure)
        for larger, own in tests[tests.p_value <= SIGNIFICANT].groupby("larger", sort=False):
            rows.append((title, short[larger], len(own), listing(own.smaller.map(short), most=5)))
    if not rows:
        return "<p>After correction, no two variables differ in any of these measures.</p>"
    return html_table(pd.DataFrame(rows, columns=["in", "this variable", "exceeds", "namely"]))


def key(analysis: Analysis, *, labels: Labels | None = None) -> str:
    """What each short name stands for, or nothing if none was shortened."""
    full_names = short_names(analysis.samples.names, labels).key
    if not full_names:
        return ""
    table = pd.DataFrame(list(full_names.items()), columns=["short name", "variable"])
    return f'<div class="key">{html_table(table)}</div>'


def _shortened(table: pd.DataFrame, analysis: Analysis, labels: Labels | None) -> pd.DataFrame:
    """With short names in the columns that name variables. Their empty cells stay."""
    short = {"": "", **short_names(analysis.samples.names, labels).labels}
    columns = table.filter(regex=r"^(variable|spin_\d+)$")
    return table.assign(**{name: [short[cell] for cell in table[name]] for name in columns})


def preview(samples: Samples) -> str:
    """The first rows, as they were understood."""
    return _scrolling(display.first_rows(samples))


def html_table(table: pd.DataFrame) -> str:
    shown = table[:_MOST_SHOWN_ROWS]
    html = shown.to_html(
        index=False, border=0, escape=True, na_rep="", float_format="{:.3f}".format
    )
    if len(shown) == len(table):
        return _scrolling(html)
    return f"{_scrolling(html)}<p>The first {len(shown)} of {len(table):,} rows.</p>"


def _scrolling(table: str) -> str:
    """The tab index lets a keyboard scroll it."""
    return f'<div class="scroll" tabindex="0">{table}</div>'
