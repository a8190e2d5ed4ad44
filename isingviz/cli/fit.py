"""`isingviz fit`"""

import argparse
import time
from pathlib import Path
from typing import Any

import isingviz as iv
from isingviz.base.errors import InputError
from isingviz.cli.shared import (
    Command,
    check_outputs,
    declare_options,
    declare_output,
    given_options,
    progress_bar,
    say,
    with_flags,
)
from isingviz.inference.method import DEFAULT_METHOD, method_named
from isingviz.io.write.formats import FORMATS, write_table

_READING = [
    "counts",
    "variables",
    "header",
    "exclude",
    "missing",
    "encoding",
    "independent",
    "array",
    "group",
    "binarise",
    "bin_width",
    "blank",
]


def declare(parser: argparse.ArgumentParser) -> Command:

    parser.add_argument(
        "file",
        type=Path,
        help="text (compressed too), xlsx, Parquet, npy, npz, MATLAB or dimod JSON",
    )
    declare_output(
        parser,
        "the fit: a table, or by its ending .json, .graphml or an .html report",
        FORMATS,
        required=False,
    )
    parser.add_argument(
        "--method", default=DEFAULT_METHOD, help=f"{', '.join(iv.METHODS)} (default: %(default)s)"
    )
    parser.add_argument(
        "--structure",
        metavar="FILE",
        type=Path,
        help="fit only these terms: a list of pairs, or a table that this command wrote",
    )
    flags = declare_options(parser, "method options", iv.METHODS.values())
    parser.add_argument(
        "--bootstrap",
        metavar="N",
        type=int,
        help="resamples for each edge's stability (a report has 200)",
    )
    parser.add_argument(
        "--check", action="store_true", help="compare the model's statistics with the data's"
    )
    reading = parser.add_argument_group("reading")
    reading.add_argument(
        "--counts", metavar="COLUMN", help="the column that counts each row, or 'none'"
    )
    reading.add_argument(
        "--variables", choices=["columns", "rows"], help="which way the table lies"
    )
    reading.add_argument(
        "--header", action=argparse.BooleanOptionalAction, help="whether there is one, if in doubt"
    )
    reading.add_argument(
        "--exclude", metavar="COLUMN", action="append", default=[], help="leave out; repeatable"
    )
    reading.add_argument(
        "--missing", metavar="VALUE", action="append", default=[], help="marks a gap; repeatable"
    )
    reading.add_argument(
        "--independent",
        action=argparse.BooleanOptionalAction,
        help="whether the rows are independent or a time series (default: measured)",
    )
    reading.add_argument(
        "--array", metavar="NAME", help="which array or sheet, if the file has several"
    )
    reading.add_argument(
        "--group", metavar="COLUMN", help="compare the couplings of this column's two groups"
    )
    reading.add_argument(
        "--binarise", metavar="CUT", help="cut numeric columns at their median, mean or a number"
    )
    reading.add_argument(
        "--bin-width", metavar="TIME", type=float, help="read spike times, in bins of this length"
    )
    reading.add_argument(
        "--blank", choices=["no", "missing"], help="what an empty cell means among tick boxes"
    )
    reading.add_argument("--encoding", default="utf-8-sig", help="of the text (default: UTF-8)")

    def run(args: argparse.Namespace) -> None:
        method = method_named(args.method)
        options = given_options(args, flags, method)
        check_outputs([args.output], [args.file, args.structure])
        chosen = {
            name: value for name in _READING if (value := getattr(args, name)) not in (None, [])
        }
        samples, structure = (
            iv.read_samples(args.file, **chosen),
            args.structure and iv.io.read_structure(args.structure),
        )
        say(f"Read {samples.n_samples:,} samples of {samples.n_spins:,} variables.", *samples.notes)
        start = time.perf_counter()
        with progress_bar("Fitting") as progress:
            fit = iv.learn(
                samples,
                method.key,
                structure=structure,
                threads=args.threads,
                progress=progress,
                **options,
            )
        larger = (
            f" and {count:,} larger terms" if (count := int((fit.model.orders > 2).sum())) else ""
        )
        say(
            f"{method.title} found {len(fit.edges):,} edges{larger} in {time.perf_counter() - start:.2f} s."
        )
        say(*_strongest(fit), *(f"Caveat: {with_flags(caveat)}" for caveat in fit.caveats))
        is_report = (
            bool(args.output)
            and args.output.suffix.lower() in (".html", ".htm")
            and not args.format
        )
        if is_report or args.check or args.bootstrap or args.group is not None:
            _analyse(args, fit, samples, structure, is_report)
        elif args.output:
            iv.io.write_model(fit, args.output, args.format)
        say(f"Wrote {args.output}." if args.output else "Add -o FILE to save every term.")

    return run


def _analyse(
    args: argparse.Namespace, fit: "iv.Fit", samples: "iv.Samples", structure: Any, is_report: bool
) -> None:

    repeats = args.bootstrap if args.bootstrap is not None else 200 * is_report
    with_stability = repeats and args.output and not is_report
    if with_stability and (
        args.format not in (None, "edges") or args.output.suffix.lower() in (".json", ".graphml")
    ):
        raise InputError(
            "--bootstrap goes into an edge table or a report: write to a .csv or an .html file."
        )
    with progress_bar("Checking") as progress:
        steps = {
            "repeats": repeats,
            "check": args.check or is_report,
            "structure": structure,
            "progress": progress,
        }
        analysis = iv.studies.analyse(fit, samples, **steps)
    say(*analysis.findings)
    if is_report:
        iv.report.write_report(analysis, args.output, title=args.file.name)
    elif with_stability:
        write_table(analysis.edges, args.output)
    elif args.output:
        iv.io.write_model(fit, args.output, args.format)


def _strongest(fit: "iv.Fit", most: int = 5) -> list[str]:
    couplings = fit.model.with_terms(fit.model.orders > 1)
    lines = []
    for term, value in couplings.with_terms(
        (-abs(couplings.values)).argsort()[:most]
    ).terms.items():
        error = "" if fit.stderr is None else f" +- {fit.stderr[term]:.3f}"
        lines.append(
            f"  {value:+.3f}{error}  {' - '.join(str(couplings.names[spin]) for spin in term)}"
        )
    return lines
