"""`isingviz study`"""

import argparse
from pathlib import Path

import isingviz as iv
from isingviz.cli.shared import Command, check_outputs, progress_bar, say
from isingviz.io.write.formats import write_table
from isingviz.studies.dispatch import workers


def declare(parser: argparse.ArgumentParser) -> Command:

    presets = iv.studies.PRESETS | iv.studies.EXPERIMENTS
    titles = "; ".join(f"{name}: {preset.title}" for name, preset in presets.items())
    parser.add_argument("name", metavar="NAME", type=str.lower, choices=list(presets), help=titles)
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        type=Path,
        required=True,
        help="write the table here, as CSV",
    )
    parser.add_argument(
        "--repeats", type=int, help="data sets at each point (default: the study's own)"
    )
    parser.add_argument(
        "--seed", type=int, default=1, help="of the model and the data (default: %(default)s)"
    )
    parser.add_argument("--threads", type=int, help="default: all cores")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    parser.add_argument(
        "--checkpoint",
        metavar="FILE",
        type=Path,
        help="keep finished trials here (default: beside the output, until the study ends)",
    )

    def run(args: argparse.Namespace) -> None:
        checkpoint = args.checkpoint or Path(f"{args.output}.trials").expanduser()
        check_outputs([args.output, checkpoint])
        given = {"seed": args.seed, "checkpoint": checkpoint} | (
            {} if args.repeats is None else {"repeats": args.repeats}
        )
        with (
            workers(args.scheduler, args.threads) as executor,
            progress_bar("Simulating") as progress,
        ):
            table = presets[args.name].run(executor=executor, progress=progress, **given)
        write_table(table, args.output)
        if not args.checkpoint:
            checkpoint.unlink()
        say(
            f"{presets[args.name].title}: wrote {len(table):,} rows of simulated results to {args.output}."
        )
        if "m_star" in table:
            for row in iv.studies.exponents(table).itertuples():
                say(
                    f"  {row.method}: M* grows as exp({row.exponent:.1f} beta d), give or take {row.stderr:.1f}"
                )

    return run
