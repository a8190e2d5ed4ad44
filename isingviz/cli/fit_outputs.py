"""The files that `isingviz fit` writes: their flags, what is checked first, and the writing."""

import argparse
from collections.abc import Hashable
from pathlib import Path

import pandas as pd

import isingviz as iv
from isingviz.base.errors import InputError
from isingviz.cli.outputs import check_outputs, declare_format
from isingviz.cli.terminal import flag_of, say
from isingviz.core.abbreviations import given_by_name, short_names
from isingviz.core.fit import Fit
from isingviz.core.names import Names
from isingviz.core.samples import Samples
from isingviz.io.suffixes import FIGURE, HTML, TABLE
from isingviz.io.write.formats import (
    MODEL_FORMATS,
    format_of_suffix,
    model_format,
    write_model,
    write_table,
)
from isingviz.io.write.tables import edge_table, with_weak_couplings
from isingviz.validation.analysis import Analysis

_COMMUNITIES = "communities"
_ENDINGS = (
    ".csv or .tsv (a table), .json (the whole fit), .graphml, .html (a report), or .svg, .pdf or "
    ".png (the network)"
)


def declare_outputs(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("outputs")
    group.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help=f"write, by its ending, {_ENDINGS}; repeat it for several files",
    )
    declare_format(group, MODEL_FORMATS)
    group.add_argument(
        "--all-couplings",
        action="store_true",
        help="in an edge table, a figure or a report, show the couplings that are not established",
    )
    group.add_argument(
        "--centrality",
        metavar="FILE",
        type=Path,
        help="write a table of each variable's centrality",
    )
    group.add_argument(
        "--colours",
        "--colors",
        metavar="FILE",
        help=f"colour the nodes by group: a CSV of names and groups, or the word {_COMMUNITIES}",
    )
    group.add_argument("--labels", metavar="FILE", type=Path, help="a CSV of names and short names")
    group.add_argument(
        "--layout",
        metavar="FILE",
        type=Path,
        help="place a figure's nodes as in that of another fit, which was saved as .json",
    )


class Outputs:
    """The files that the flags ask for. Making it refuses all that can be without the data."""

    def __init__(self, args: argparse.Namespace) -> None:
        self._args = args
        self.reports = [path for path in args.output if path.suffix.lower() in HTML.suffixes]
        self._figures = [path for path in args.output if FIGURE.allows(path)]
        self._models = [path for path in args.output if path not in self.reports + self._figures]
        self.paths = [*args.output, *filter(None, [args.centrality])]
        colours_file = None if args.colours in (None, _COMMUNITIES) else Path(args.colours)
        check_outputs(
            self.paths, [args.file, args.structure, args.labels, args.layout, colours_file]
        )
        self._check_names()
        self._check_flags()
        self._labels = args.labels and _read_pairs(args.labels)
        self._colours = _read_pairs(colours_file) if colours_file else args.colours
        self._layout_fit = args.layout and iv.io.load_fit(args.layout)
        self._layout: dict[Hashable, tuple[float, float]] | None = None

    def check_for(self, names: Names) -> None:
        """Refuse, before the fit, a figure that cannot be drawn for these variables."""
        labels, key = short_names(names, self._labels)
        if isinstance(self._colours, dict):
            self._colours = given_by_name(self._colours, names, "`colours`")
        if not self._figures:
            return
        from isingviz.plots.files import check_letters  # slow to import
        from isingviz.plots.sheet.geometry import checked_layout

        if self._layout_fit:
            self._layout = iv.plots.layout(self._layout_fit, labels=self._labels)
            checked_layout(self._layout, names)
        for path in self._figures:
            check_letters([*labels.values(), *key.values()], FIGURE.suffix_of(path))

    def write(self, fit: Fit, samples: Samples, analysis: Analysis | None) -> None:
        """A report needs the `analysis`."""
        args = self._args
        look = {
            "labels": self._labels,
            "colours": self._colours,
            "all_couplings": args.all_couplings,
        }
        for path in self.paths:
            if path in self._figures:
                iv.plots.save(fit, path, layout=self._layout, **look)
            elif path in self._models:
                self._write_model(path, fit, analysis)
            elif path in self.reports and analysis is not None:
                iv.report.write_report(analysis, path, title=args.file.name, **look)
            else:
                table = iv.centrality(fit, samples) if analysis is None else analysis.centrality
                write_table(table.reset_index(), path)
            say(f"Wrote {path}.")

    def _write_model(self, path: Path, fit: Fit, analysis: Analysis | None) -> None:
        args = self._args
        if not (self._can_hold_edges(path) and (args.bootstrap or args.all_couplings)):
            write_model(fit, path, args.format)
            return
        edges = edge_table(fit) if analysis is None else analysis.edges
        write_table(with_weak_couplings(edges, fit) if args.all_couplings else edges, path)

    def _can_hold_edges(self, path: Path) -> bool:
        return self._args.format in (None, "edges") and format_of_suffix(path) is None

    def _check_names(self) -> None:
        for path in self._models:
            if self._args.format is None and not (format_of_suffix(path) or TABLE.allows(path)):
                raise InputError(
                    f"Cannot write {path.name}: choose a name that ends in {_ENDINGS}."
                )
            model_format(path, self._args.format)
        if self._args.centrality:
            TABLE.check(self._args.centrality)

    def _check_flags(self) -> None:
        """Refuse a flag that only shapes a file, if it would shape none."""
        args = self._args
        pictures = self.reports + self._figures
        with_edges = pictures + [path for path in self._models if self._can_hold_edges(path)]
        shows_bootstrap = with_edges or args.centrality or not args.output
        for_edges = "goes into an edge table, a figure or a report: add -o FILE.csv, .svg or .html"
        for_pictures = "is for a figure or a report: add -o FILE.svg or -o FILE.html"
        uses = {
            "format": (self._models, "says how to write the fit: add -o FILE.csv or -o FILE.json"),
            "bootstrap": (shows_bootstrap, for_edges),
            "all_couplings": (with_edges, for_edges),
            "colours": (pictures, for_pictures),
            "labels": (pictures, for_pictures),
            "layout": (self._figures, "is for a figure: add -o FILE.svg"),
        }
        for name, (has_use, advice) in uses.items():
            if getattr(args, name) and not has_use:
                raise InputError(f"{flag_of(name)} {advice}.")


def _read_pairs(path: Path) -> dict[Hashable, str]:
    """The second column of a CSV file, by the names in the first. A header names no variable."""
    try:
        table = pd.read_csv(
            path, header=None, dtype=str, keep_default_na=False, skipinitialspace=True
        )
        names, values = table.to_numpy().T
    except ValueError:
        raise InputError(
            f"{path.name} must be CSV text in UTF-8 with two columns, the first of names."
        ) from None
    return dict(zip(names, values, strict=True))
