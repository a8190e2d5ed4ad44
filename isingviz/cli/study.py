"""`isingviz study`"""

import argparse
from pathlib import Path

import pandas as pd

from isingviz.cli.flags import declare_threads
from isingviz.cli.outputs import check_outputs, declare_output
from isingviz.cli.terminal import progress_bar, say
from isingviz.io.suffixes import CHECKPOINT, TABLE
from isingviz.io.write.formats import write_table
from isingviz.studies import EXPERIMENTS, PRESETS, exponents
from isingviz.studies.dispatch import workers

_STUDIES = PRESETS | EXPERIMENTS


def declare(parser: argparse.ArgumentParser) -> None:
    titles = "; ".join(f"{name}: {study.title}" for name, study in _STUDIES.items())
    parser.add_argument("name", metavar="NAME", type=str.lower, choices=list(_STUDIES), help=titles)
    declare_output(parser, "the table here, as .csv or .tsv", required=True)
    parser.add_argument(
        "--repeats", type=int, help="data sets at each point (default: the study's own)"
    )
    parser.add_argument(
        "--seed", type=int, default=1, help="of the model and the data (default: %(default)s)"
    )
    declare_threads(parser)
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    parser.add_argument(
        "--checkpoint",
        metavar="FILE",
        type=Path,
        help="keep finished trials here (default: beside the output, until the study ends)",
    )


def run(args: argparse.Namespace) -> None:
    study = _STUDIES[args.name]
    checkpoint = args.checkpoint or Path(f"{args.output}.trials").expanduser()
    check_outputs([args.output, checkpoint])
    TABLE.check(args.output)
    CHECKPOINT.check(checkpoint)
    repeats = {} if args.repeats is None else {"repeats": args.repeats}
    with (
        workers(args.scheduler, args.threads) as executor,
        progress_bar("Simulating") as progress,
    ):
        table = study.run(
            seed=args.seed, checkpoint=checkpoint, executor=executor, progress=progress, **repeats
        )
    write_table(table, args.output)
    if args.checkpoint is None:
        checkpoint.unlink()
    say(f"{study.title}: wrote {len(table):,} rows of simulated results to {args.output}.")
    if "m_star" in table:
        _say_exponents(table)


def _say_exponents(table: pd.DataFrame) -> None:
    for row in exponents(table).itertuples():
        growth = f"exp({row.exponent:.1f} beta d)"
        say(f"  {row.method}: M* grows as {growth}, give or take {row.stderr:.1f}")
