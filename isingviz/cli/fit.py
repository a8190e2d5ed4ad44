"""`isingviz fit`"""

import argparse
import time
from pathlib import Path
from typing import Any

import numpy as np

import isingviz as iv
from isingviz.base.errors import InputError
from isingviz.base.wording import counted, term_label
from isingviz.cli.fit_outputs import Outputs, declare_outputs
from isingviz.cli.flags import declare_options, declare_threads, given_names, given_options
from isingviz.cli.terminal import flag_of, progress_bar, say, with_flags
from isingviz.core.fit import Fit
from isingviz.core.network import Network
from isingviz.core.samples import Samples
from isingviz.inference.method import DEFAULT_METHOD, Method, method_named
from isingviz.io.read.formats import READERS
from isingviz.io.read.options import ReadOptions
from isingviz.io.write.tables import effect_table
from isingviz.validation.analysis import Analysis, analyse
from isingviz.validation.verdict import verdict_on

_REPORT_RESAMPLES = 200  # as in `analyse`
_STRONGEST_SHOWN = 5
_SEPARATOR = " - "  # between the names in a term; not every terminal has the longer dash


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, help=f"text (compressed too), or by its ending {', '.join(READERS)}"
    )
    declare_threads(parser)
    parser.add_argument(
        "--method", default=DEFAULT_METHOD, help=f"{', '.join(iv.METHODS)} (default: %(default)s)"
    )
    parser.add_argument(
        "--structure",
        metavar="FILE",
        type=Path,
        help="fit only these terms: a list of pairs, or a table that this command wrote",
    )
    parser.add_argument(
        "--bootstrap",
        metavar="N",
        type=int,
        help=f"resamples for each edge's stability (a report has {_REPORT_RESAMPLES})",
    )
    parser.add_argument(
        "--check", action="store_true", help="compare the model's statistics with the data's"
    )
    declare_outputs(parser)
    declare_options(parser, "method options", iv.METHODS.values())
    declare_options(parser, "reading", [ReadOptions])


def run(args: argparse.Namespace) -> None:
    # All that can be refused without the data comes first.
    method = method_named(args.method)
    options = _method_options(args, method)
    outputs = Outputs(args)

    samples = iv.read_samples(args.file, **given_options(args, ReadOptions))
    structure = None if args.structure is None else iv.io.read_structure(args.structure)
    say(f"Read {samples.n_samples:,} samples of {samples.n_spins:,} variables.")
    say(*map(with_flags, samples.notes))
    outputs.check_for(samples.names)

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
    seconds = time.perf_counter() - start
    say(f"{method.title} found {_census(fit.network)} in {seconds:.2f} s.")
    say(*map(with_flags, fit.notes))

    analysis = _analysis(args, fit, samples, for_report=bool(outputs.reports))
    if analysis is not None:
        fit = analysis.fit  # with the flags of the bootstrap
    say(*_strongest_lines(fit.network), *_effect_lines(fit))
    say(*(f"Caveat: {with_flags(caveat)}" for caveat in fit.caveats))
    _say_verdict(fit, analysis)
    outputs.write(fit, samples, analysis)
    if not outputs.paths:
        say("Add -o FILE to save every term, or -o network.svg for a figure.")


def _method_options(args: argparse.Namespace, method: type[Method]) -> dict[str, Any]:
    for name in given_names(args, iv.METHODS.values()):
        if name not in method.described():
            raise InputError(f"The method {args.method} has no option {flag_of(name)}.")
    return given_options(args, method)


def _analysis(
    args: argparse.Namespace, fit: Fit, samples: Samples, *, for_report: bool
) -> Analysis | None:
    """The checks that the flags or a report call for, or None if they call for none."""
    check = args.check or for_report
    repeats = args.bootstrap
    if repeats is None:
        repeats = _REPORT_RESAMPLES if for_report else 0
    if not check and not repeats and args.group is None:
        return None
    with progress_bar("Checking") as progress:
        return analyse(fit, samples, repeats=repeats, check=check, progress=progress)


def _say_verdict(fit: Fit, analysis: Analysis | None) -> None:
    verdict = verdict_on(fit) if analysis is None else analysis.verdict
    advice = [with_flags(sentence) for sentence in verdict.advice]
    if analysis is None:
        advice.append(f"Add --check and --bootstrap {_REPORT_RESAMPLES} to test the fit.")
    say(f"Can I trust it? {verdict.answer}")
    say(*(f"  {with_flags(reason)}" for reason in verdict.reasons))
    if advice:
        say(f"  What to do: {' '.join(advice)}")
    if analysis is not None:
        say(*map(with_flags, analysis.outcomes))


def _census(network: Network) -> str:
    """Such as "12 edges", "1 larger term" or "12 edges and 2 larger terms"."""
    orders = network.orders[network.established]
    n_edges = int(np.count_nonzero(orders == 2))
    n_larger = len(orders) - n_edges
    parts = []
    if n_edges or not n_larger:
        parts.append(counted(n_edges, "edge"))
    if n_larger:
        parts.append(counted(n_larger, "larger term"))
    return " and ".join(parts)


def _strongest_lines(network: Network) -> list[str]:
    strongest = network.strongest(_STRONGEST_SHOWN)
    lines = []
    for position, term in enumerate(strongest.terms):
        estimate = f"{strongest.strength[position]:+.3f}"
        if strongest.stderr is not None:
            estimate += f" +- {strongest.stderr[position]:.3f}"
        remark = "" if strongest.reliable[position] else "  (doubtful)"
        lines.append(f"  {estimate}  {term_label(term, network.names, _SEPARATOR)}{remark}")
    return lines


def _effect_lines(fit: Fit) -> list[str]:
    if fit.effects is None:
        return []
    table = effect_table(fit)
    lines = [f"Effects on the fields, the clearest first (a report lists all {len(table):,}):"]
    for row in table[:_STRONGEST_SHOWN].itertuples():
        cause = f"{row.covariate} = {row.level}" if row.level else f"each unit of {row.covariate}"
        estimate = f"{row.effect:+.3g} +- {row.stderr:.2g}"
        remark = "" if row.reliable else "  (cannot be measured)"
        lines.append(f"  {estimate}  on {row.variable}, of {cause}{remark}")
    return lines
