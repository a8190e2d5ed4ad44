"""`isingviz calibrate`"""

import argparse
from pathlib import Path

import numpy as np

from isingviz.annealer import Calibration
from isingviz.cli.outputs import check_outputs, declare_output
from isingviz.cli.terminal import say, with_flags
from isingviz.io.annealer_files import pair_runs, write_problem
from isingviz.io.files import FilePath
from isingviz.io.suffixes import JSON


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        metavar="FILE",
        type=Path,
        nargs="+",
        help="each programmed problem (dimod JSON or bqpjson), followed by its reads (dimod JSON "
        "or dwisc JSON)",
    )
    declare_output(parser, "the next input, in the problems' format", required=False)
    parser.add_argument(
        "--target", metavar="FILE", type=Path, help="the problem to get right (default: the first)"
    )
    parser.add_argument(
        "--beta",
        type=float,
        help="assume this where the runs cannot tell it, as after a single input",
    )
    parser.add_argument(
        "--h-max",
        type=float,
        default=4.0,
        help="the largest field that the chip takes (default: %(default)g)",
    )
    parser.add_argument(
        "--j-max", type=float, default=1.0, help="the largest coupling (default: %(default)g)"
    )
    parser.add_argument("--save", metavar="FILE", type=Path, help="write the calibration, as JSON")


def run(args: argparse.Namespace) -> None:
    check_outputs([args.output, args.save], [*args.files, args.target])
    for output in filter(None, [args.output, args.save]):
        JSON.check(output)
    runs = pair_runs(args.files)
    calibration = Calibration.from_files(runs, args.target)
    say(*calibration.summary())
    say(*(f"Caveat: {with_flags(caveat)}" for caveat in calibration.caveats))
    if args.save:
        calibration.save(args.save)
        say(f"Wrote {args.save}.")
    if args.output:
        first_problem, _ = runs[0]
        _write_next_input(args, calibration, like=first_problem)


def _write_next_input(args: argparse.Namespace, calibration: Calibration, like: FilePath) -> None:
    """The corrected target, within the chip's ranges, in the format of the file `like`."""
    wiring = calibration.wiring
    wanted = calibration.corrected_vector(calibration.target, args.beta)
    is_field = np.arange(wiring.size) < wiring.n_qubits
    largest = np.where(is_field, args.h_max, args.j_max)
    n_cut = np.count_nonzero(np.abs(wanted) > largest)
    if n_cut:
        say(f"Caveat: {n_cut:,} inputs were cut at --h-max or --j-max; scale the target down.")
    problem = wiring.problem(np.clip(wanted, -largest, largest))
    write_problem(problem, args.output, like=like)
    say(f"Wrote the next input to {args.output}; submit it with auto_scale off.")
