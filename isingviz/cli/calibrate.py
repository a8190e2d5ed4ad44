"""`isingviz calibrate`"""

import argparse
from pathlib import Path

import numpy as np

import isingviz as iv
from isingviz.cli.shared import Command, check_outputs, say
from isingviz.io.annealer_files import pair_runs, write_problem


def declare(parser: argparse.ArgumentParser) -> Command:
    parser.add_argument(
        "files",
        metavar="FILE",
        type=Path,
        nargs="+",
        help="each programmed problem (dimod JSON or bqpjson), followed by its reads (dimod JSON or dwisc JSON)",
    )
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        type=Path,
        help="write the next input, in the problems' format",
    )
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
        help="the largest field that the chip takes (default: 4)",
    )
    parser.add_argument(
        "--j-max", type=float, default=1.0, help="the largest coupling (default: 1)"
    )
    parser.add_argument("--save", metavar="FILE", type=Path, help="write the calibration, as JSON")

    def run(args: argparse.Namespace) -> None:

        check_outputs([args.output, args.save], [*args.files, args.target])
        runs = pair_runs(args.files)
        calibration = iv.annealer.Calibration.from_files(runs, args.target)
        say(*calibration.summary(), *(f"Caveat: {caveat}" for caveat in calibration.caveats))
        if args.save:
            calibration.save(args.save)
            say(f"Wrote {args.save}.")
        if args.output:
            wiring, wanted = (
                calibration.wiring,
                calibration.corrected_vector(calibration.target, args.beta),
            )
            most = np.where(np.arange(wiring.size) < wiring.n_qubits, args.h_max, args.j_max)
            if n_cut := int((np.abs(wanted) > most).sum()):
                say(
                    f"Caveat: {n_cut:,} inputs were cut at --h-max or --j-max; scale the target down."
                )
            write_problem(
                wiring.problem(np.clip(wanted, -most, most)), args.output, like=runs[0][0]
            )
            say(f"Wrote the next input to {args.output}; submit it with auto_scale off.")

    return run
