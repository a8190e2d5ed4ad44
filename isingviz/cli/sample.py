"""`isingviz sample`"""

import argparse
from pathlib import Path

import isingviz as iv
from isingviz.cli.shared import (
    Command,
    check_outputs,
    declare_options,
    declare_output,
    given_options,
    progress_bar,
    say,
)
from isingviz.io.write.formats import text_names
from isingviz.models.recipe import Recipe


def declare(parser: argparse.ArgumentParser) -> Command:

    declare_output(parser, "the samples, as CSV", ["table", "lanl"], required=True)
    parser.add_argument(
        "-n", "--samples", type=float, default=10_000, help="how many (default: %(default)s)"
    )
    parser.add_argument("--truth", metavar="FILE", type=Path, help="also write the true model here")
    flags = declare_options(parser, "model", [Recipe])

    def run(args: argparse.Namespace) -> None:
        recipe = Recipe(**given_options(args, flags, Recipe))
        check_outputs([args.output, args.truth])
        built = recipe.build()
        model = iv.Model.from_members(
            built.members,
            built.values,
            built.n_spins,
            names=text_names(built.names),
            ties=built.ties,
        )
        with progress_bar("Sampling") as progress:
            samples = iv.sample(
                model, args.samples, seed=recipe.seed, threads=args.threads, progress=progress
            )
        if args.truth:
            iv.io.write_model(model, args.truth, args.format)
        iv.io.write_samples(samples, args.output, args.format or "table")
        say(
            f"Wrote {samples.n_samples:,} samples of {model.n_spins:,} spins to {args.output}.",
            *samples.notes,
        )

    return run
