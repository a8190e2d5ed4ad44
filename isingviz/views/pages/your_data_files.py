"""What can be taken away from the Your data page: its files, and the code that makes them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from isingviz import plots
from isingviz.io.files import written
from isingviz.io.write.cells import spreadsheet_text
from isingviz.io.write.formats import write_model, write_table
from isingviz.io.write.tables import with_weak_couplings
from isingviz.plots.look import Look
from isingviz.report import write_report
from isingviz.report.chart_kinds import CENTRALITY, COMPARISON, ChartKind
from isingviz.validation.analysis import Analysis


class Shown(NamedTuple):
    """An analysis as the page shows it. Files are made on another thread, from this alone.

    Attributes:
        source: what to call the samples.
        analysis_code: Python that gives `analysis`.
    """

    source: str
    analysis: Analysis
    analysis_code: str
    look: Look
    all_couplings: bool

    @property
    def keywords(self) -> dict[str, Any]:
        """The user's choices, as the figure and the report take them."""
        chosen = {
            "labels": self.look.labels,
            "colours": self.look.colours,
            "all_couplings": self.all_couplings,
        }
        return {name: value for name, value in chosen.items() if value}

    @property
    def code(self) -> str:
        """Python that repeats the analysis, and writes its report and its figure."""
        lines = [self.analysis_code]
        passed = ""
        for name, value in self.keywords.items():
            if isinstance(value, dict):
                lines.append(f"{name} = {value!r}")
                passed += f", {name}={name}"
            else:
                passed += f", {name}={value!r}"
        lines.append(f"iv.report.write_report(analysis, 'report.html'{passed})")
        lines.append(f"iv.plots.save(analysis, 'network.pdf'{passed})")
        return "\n".join(lines)


class File(NamedTuple):
    """`is_possible` says whether an analysis has what the file holds."""

    label: str
    name: str
    write: Callable[[Shown, Path], object]
    is_possible: Callable[[Analysis], bool] = lambda _: True

    def content(self, shown: Shown) -> bytes:
        return written(partial(self.write, shown), self.name)


def _write_report(shown: Shown, path: Path) -> None:
    write_report(shown.analysis, path, title=shown.source, code=shown.code, **shown.keywords)


def _write_network(shown: Shown, path: Path) -> None:
    plots.save(shown.analysis, path, **shown.keywords)


def _write_chart(kind: ChartKind, shown: Shown, path: Path) -> None:
    plots.save(kind.draw(shown.analysis, labels=shown.look.labels, for_print=True), path)


def _write_centrality(shown: Shown, path: Path) -> None:
    table = shown.analysis.centrality.rename(index=spreadsheet_text)
    write_table(table.reset_index(names="variable"), path)


def _write_comparison(shown: Shown, path: Path) -> None:
    assert shown.analysis.comparison is not None
    write_table(shown.analysis.comparison.tests, path)


def _write_edges(shown: Shown, path: Path) -> None:
    table = shown.analysis.edges
    if shown.all_couplings:
        table = with_weak_couplings(table, shown.analysis.fit)
    write_table(table, path)


def _write_fit(format: str, shown: Shown, path: Path) -> None:
    write_model(shown.analysis.fit, path, format)


def _has_comparison(analysis: Analysis) -> bool:
    return analysis.comparison is not None


def _has_pairs_only(analysis: Analysis) -> bool:
    return analysis.fit.network.order <= 2


# In rows, each under what it is for.
FILES = {
    "To publish": [
        File("Report", "report.html", _write_report),
        File("Network PDF", "network.pdf", _write_network),
        File("Network SVG", "network.svg", _write_network),
        File("Network PNG", "network.png", _write_network),
        File(
            "Centrality PDF", "centrality.pdf", partial(_write_chart, CENTRALITY), CENTRALITY.is_in
        ),
        File("Groups PDF", "groups.pdf", partial(_write_chart, COMPARISON), COMPARISON.is_in),
    ],
    "Tables": [
        File("Edge table", "edges.csv", _write_edges),
        File("All terms", "terms.csv", partial(_write_fit, "table")),
        File("Centrality table", "centrality.csv", _write_centrality),
        File("Groups table", "groups.csv", _write_comparison, _has_comparison),
    ],
    "For programs": [
        File("Whole fit", "fit.json", partial(_write_fit, "json")),
        File("GraphML", "network.graphml", partial(_write_fit, "graphml"), _has_pairs_only),
        File("LANL matrix", "matrix.csv", partial(_write_fit, "lanl"), _has_pairs_only),
        File("dimod BQM", "bqm.json", partial(_write_fit, "bqm"), _has_pairs_only),
    ],
}
