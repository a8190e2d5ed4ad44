"""`isingviz sample`"""

import argparse
from pathlib import Path

import isingviz as iv
from isingviz.cli.flags import declare_options, declare_threads, given_options
from isingviz.cli.outputs import check_outputs, declare_format, declare_output
from isingviz.cli.terminal import progress_bar, say, with_flags
from isingviz.core.model import Model
from isingviz.io.suffixes import TABLE
from isingviz.io.write.formats import (
    DEFAULT_FORMAT,
    SAMPLE_FORMATS,
    model_format,
    text_names,
    write_model,
    write_samples,
)
from isingviz.models.recipe import Recipe


def declare(parser: argparse.ArgumentParser) -> None:
    declare_output(parser, "the samples, as .csv or .tsv", required=True)
    declare_format(parser, SAMPLE_FORMATS)
    declare_threads(parser)
    # A float, so that 1e5 may be typed.
    parser.add_argument(
        "-n", "--samples", type=float, default=10_000, help="how many (default: %(default)s)"
    )
    parser.add_argument("--truth", metavar="FILE", type=Path, help="also write the true model here")
    declare_options(parser, "model", [Recipe])


def run(args: argparse.Namespace) -> None:
    recipe = Recipe(**given_options(args, Recipe))
    check_outputs([args.output, args.truth])
    TABLE.check(args.output)
    if args.truth:
        model_format(args.truth, args.format)
    model = _named_as_in_a_header(recipe.build())
    with progress_bar("Sampling") as progress:
        samples = iv.sample(
            model, args.samples, seed=recipe.seed, threads=args.threads, progress=progress
        )
    if args.truth:
        write_model(model, args.truth, args.format)
    write_samples(samples, args.output, args.format or DEFAULT_FORMAT)
    say(f"Wrote {samples.n_samples:,} samples of {model.n_spins:,} spins to {args.output}.")
    say(*map(with_flags, samples.notes))


def _named_as_in_a_header(model: Model) -> Model:
    """So that the file of the truth can serve as the structure for the file of the samples."""
    names = text_names(model.names)
    return Model.from_members(
        model.members, model.values, model.n_spins, names=names, ties=model.ties
    )
