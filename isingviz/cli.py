"""The `isingviz` command. Each subcommand imports what it needs only when it is chosen."""

import argparse
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import isingviz as iv
from isingviz.core.errors import InputError, IsingError

if TYPE_CHECKING:
    from isingviz.core.options import Options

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
]
Command = Callable[[argparse.Namespace], None]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"isingviz: {message} (see {self.prog} --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    argv = list(sys.argv[1:] if argv is None else argv)
    if not argv or (argv[0].startswith("--") and argv[0] not in ("--help", "--version")):
        argv.insert(0, "serve")
    parser = _Parser(prog="isingviz", description="From binary samples to who interacts with whom.")
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary, declare in (
        ("serve", "open the app (the default)", _declare_serve),
        ("fit", "learn a model from a file of samples", _declare_fit),
        ("sample", "simulate samples of a model", _declare_sample),
        ("study", "run a named study and write its table", _declare_study),
        ("lesson", "save a lesson as one HTML file that needs no server", _declare_lesson),
        ("calibrate", "diagnose an annealer from its runs, and write the next input", _declare_calibrate),
    ):
        command = commands.add_parser(name, help=summary, description=summary.capitalize() + ".")
        if name == argv[0]:
            command.set_defaults(run=declare(command))
    args = parser.parse_args(argv)
    try:
        getattr(args, "run", _show_version)(args)
    except IsingError as error:
        return _fail(_with_flags(str(error)))
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        return _fail("There is not enough memory for this.")
    except KeyboardInterrupt:
        return _fail("Interrupted.", 130)
    return 0


def _show_version(_: argparse.Namespace) -> None:
    from importlib.metadata import version

    print("isingviz", version("isingviz"))


def _declare_serve(parser: argparse.ArgumentParser) -> Command:
    parser.add_argument(
        "--host",
        nargs="?",
        const="0.0.0.0",
        default="127.0.0.1",
        help="let others in, on every address or on the one given",
    )
    parser.add_argument("--port", type=int, help="default: 5006, or any free port if that is taken")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")

    def run(args: argparse.Namespace) -> None:
        from isingviz.views.server import serve

        serve(host=args.host, port=args.port, browser=not args.no_browser)

    return run


def _declare_fit(parser: argparse.ArgumentParser) -> Command:
    from isingviz.inference.method import DEFAULT_METHOD, method_named
    from isingviz.io.writing import FORMATS

    parser.add_argument("file", type=Path, help="text (compressed too), xlsx, Parquet, npy, npz, MATLAB or dimod JSON")
    _declare_output(
        parser, "the fit: a table, or by its ending .json, .graphml or an .html report", FORMATS, required=False
    )
    parser.add_argument("--method", default=DEFAULT_METHOD, help=f"{', '.join(iv.METHODS)} (default: %(default)s)")
    parser.add_argument(
        "--structure",
        metavar="FILE",
        type=Path,
        help="fit only these terms: a list of pairs, or a table that this command wrote",
    )
    flags = _declare_options(parser, "method options", iv.METHODS.values())
    parser.add_argument(
        "--bootstrap", metavar="N", type=int, help="resamples for each edge's stability (a report has 200)"
    )
    parser.add_argument("--check", action="store_true", help="compare the model's statistics with the data's")
    reading = parser.add_argument_group("reading")
    reading.add_argument("--counts", metavar="COLUMN", help="the column that counts each row, or 'none'")
    reading.add_argument("--variables", choices=["columns", "rows"], help="which way the table lies")
    reading.add_argument("--header", action=argparse.BooleanOptionalAction, help="whether there is one, if in doubt")
    reading.add_argument("--exclude", metavar="COLUMN", action="append", default=[], help="leave out; repeatable")
    reading.add_argument("--missing", metavar="VALUE", action="append", default=[], help="marks a gap; repeatable")
    reading.add_argument(
        "--independent",
        action=argparse.BooleanOptionalAction,
        help="whether the rows are independent or a time series (default: measured)",
    )
    reading.add_argument("--array", metavar="NAME", help="which array or sheet, if the file has several")
    reading.add_argument("--group", metavar="COLUMN", help="compare the couplings of this column's two groups")
    reading.add_argument("--binarise", metavar="CUT", help="cut numeric columns at their median, mean or a number")
    reading.add_argument("--bin-width", metavar="TIME", type=float, help="read spike times, in bins of this length")
    reading.add_argument("--encoding", default="utf-8-sig", help="of the text (default: UTF-8)")

    def run(args: argparse.Namespace) -> None:
        method = method_named(args.method)
        options = _given_options(args, flags, method)
        _check_outputs([args.output], [args.file, args.structure])
        chosen = {name: value for name in _READING if (value := getattr(args, name)) not in (None, [])}
        samples, structure = (
            iv.read_samples(args.file, **chosen),
            args.structure and iv.io.read_structure(args.structure),
        )
        _say(f"Read {samples.n_samples:,} samples of {samples.n_spins:,} variables.", *samples.notes)
        start = time.perf_counter()
        with _progress_bar("Fitting") as progress:
            fit = iv.learn(samples, method.key, structure=structure, threads=args.threads, progress=progress, **options)
        larger = f" and {count:,} larger terms" if (count := int((fit.model.orders > 2).sum())) else ""
        _say(f"{method.title} found {len(fit.edges):,} edges{larger} in {time.perf_counter() - start:.2f} s.")
        _say(*_strongest(fit), *(f"Caveat: {_with_flags(caveat)}" for caveat in fit.caveats))
        is_report = bool(args.output) and args.output.suffix.lower() in (".html", ".htm") and not args.format
        if is_report or args.check or args.bootstrap or args.group is not None:
            _analyse(args, fit, samples, structure, is_report)
        elif args.output:
            iv.io.write_model(fit, args.output, args.format)
        _say(f"Wrote {args.output}." if args.output else "Add -o FILE to save every term.")

    return run


def _analyse(args: argparse.Namespace, fit: "iv.Fit", samples: "iv.Samples", structure: Any, is_report: bool) -> None:
    from isingviz.io.files import atomic
    from isingviz.io.writing import as_csv

    repeats = args.bootstrap if args.bootstrap is not None else 200 * is_report
    with_stability = repeats and args.output and not is_report
    if with_stability and (args.format not in (None, "edges") or args.output.suffix.lower() in (".json", ".graphml")):
        raise InputError("--bootstrap goes into an edge table or a report: write to a .csv or an .html file.")
    with _progress_bar("Checking") as progress:
        steps = {"repeats": repeats, "check": args.check or is_report, "structure": structure, "progress": progress}
        analysis = iv.studies.analyse(fit, samples, **steps)
    _say(*analysis.findings)
    if is_report:
        iv.report.write_report(analysis, args.output, title=args.file.name)
    elif with_stability:
        with atomic(args.output) as temporary:
            temporary.write_text(as_csv(analysis.edges), "utf-8")
    elif args.output:
        iv.io.write_model(fit, args.output, args.format)


def _declare_sample(parser: argparse.ArgumentParser) -> Command:
    from isingviz.io.writing import text_names
    from isingviz.models.recipe import Recipe

    _declare_output(parser, "the samples, as CSV", ["table", "lanl"], required=True)
    parser.add_argument("-n", "--samples", type=float, default=10_000, help="how many (default: %(default)s)")
    parser.add_argument("--truth", metavar="FILE", type=Path, help="also write the true model here")
    flags = _declare_options(parser, "model", [Recipe])

    def run(args: argparse.Namespace) -> None:
        recipe = Recipe(**_given_options(args, flags, Recipe))
        _check_outputs([args.output, args.truth])
        built = recipe.build()
        model = iv.Model.from_members(
            built.members, built.values, built.n_spins, names=text_names(built.names), ties=built.ties
        )
        with _progress_bar("Sampling") as progress:
            samples = iv.sample(model, args.samples, seed=recipe.seed, threads=args.threads, progress=progress)
        if args.truth:
            iv.io.write_model(model, args.truth, args.format)
        iv.io.write_samples(samples, args.output, args.format or "table")
        _say(f"Wrote {samples.n_samples:,} samples of {model.n_spins:,} spins to {args.output}.", *samples.notes)

    return run


def _declare_study(parser: argparse.ArgumentParser) -> Command:
    from isingviz.io.files import atomic
    from isingviz.studies.dispatch import workers

    presets = iv.studies.PRESETS | iv.studies.EXPERIMENTS
    titles = "; ".join(f"{name}: {preset.title}" for name, preset in presets.items())
    parser.add_argument("name", metavar="NAME", type=str.lower, choices=list(presets), help=titles)
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, required=True, help="write the table here, as CSV")
    parser.add_argument("--repeats", type=int, help="data sets at each point (default: the study's own)")
    parser.add_argument("--seed", type=int, default=1, help="of the model and the data (default: %(default)s)")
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
        _check_outputs([args.output, checkpoint])
        given = {"seed": args.seed, "checkpoint": checkpoint} | (
            {} if args.repeats is None else {"repeats": args.repeats}
        )
        with workers(args.scheduler, args.threads) as executor, _progress_bar("Simulating") as progress:
            table = presets[args.name].run(executor=executor, progress=progress, **given)
        with atomic(args.output) as temporary:
            table.to_csv(temporary, index=False)
        if not args.checkpoint:
            checkpoint.unlink()
        _say(f"{presets[args.name].title}: wrote {len(table):,} rows of simulated results to {args.output}.")
        if "m_star" in table:
            for row in iv.studies.exponents(table).itertuples():
                _say(f"  {row.method}: M* grows as exp({row.exponent:.1f} beta d), give or take {row.stderr:.1f}")

    return run


def _declare_lesson(parser: argparse.ArgumentParser) -> Command:
    from isingviz.views.lesson_texts import LESSONS

    parser.add_argument("name", metavar="NAME", type=str.lower, choices=list(LESSONS), help=", ".join(LESSONS))
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, required=True, help="write the lesson here")

    def run(args: argparse.Namespace) -> None:
        from isingviz.io.files import atomic
        from isingviz.views.lessons import lesson_html

        with atomic(args.output) as temporary:
            temporary.write_text(lesson_html(args.name), "utf-8")
        _say(f"Wrote {args.output}.")

    return run


def _declare_calibrate(parser: argparse.ArgumentParser) -> Command:
    parser.add_argument(
        "files",
        metavar="FILE",
        type=Path,
        nargs="+",
        help="each programmed problem (dimod JSON or bqpjson), followed by its reads (dimod JSON or dwisc JSON)",
    )
    parser.add_argument(
        "-o", "--output", metavar="FILE", type=Path, help="write the next input, in the problems' format"
    )
    parser.add_argument("--target", metavar="FILE", type=Path, help="the problem to get right (default: the first)")
    parser.add_argument("--beta", type=float, help="assume this where the runs cannot tell it, as after a single input")
    parser.add_argument("--save", metavar="FILE", type=Path, help="write the calibration, as JSON")

    def run(args: argparse.Namespace) -> None:
        from isingviz.io.annealer_files import pair_runs, write_problem

        _check_outputs([args.output, args.save], [*args.files, args.target])
        runs = pair_runs(args.files)
        calibration = iv.annealer.Calibration.from_files(runs, args.target)
        _say(*calibration.summary(), *(f"Caveat: {caveat}" for caveat in calibration.caveats))
        if args.save:
            calibration.save(args.save)
            _say(f"Wrote {args.save}.")
        if args.output:
            write_problem(calibration.corrected(beta=args.beta), args.output, like=runs[0][0])
            _say(f"Wrote the next input to {args.output}; submit it with auto_scale off.")

    return run


def _check_outputs(outputs: Sequence[Path | None], inputs: Sequence[Path | None] = ()) -> None:
    from isingviz.io.files import check_writable

    targets = [check_writable(output) for output in outputs if output]
    if len(set(targets)) < len(targets):
        raise InputError("The outputs need different files.")
    for target in targets:
        if any(source and target.exists() and source.exists() and target.samefile(source) for source in inputs):
            raise InputError(f"Writing {target.name} would overwrite an input.")


def _declare_output(parser: argparse.ArgumentParser, what: str, formats: Sequence[str], *, required: bool) -> None:
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, required=required, help=f"write {what}")
    parser.add_argument("--format", type=str.lower, choices=formats, help="lanl is the bare matrix or histogram")
    parser.add_argument("--threads", type=int, help="default: all cores")


def _declare_options(parser: argparse.ArgumentParser, title: str, owners: Iterable[type["Options"]]) -> list[str]:
    """A flag for each option of any of the classes; returns their names."""
    from isingviz.core.options import expected

    group = parser.add_argument_group(title)
    described = [owner.described() for owner in owners]
    options = {name: option for each in described for name, option in each.items()}
    for name, option in options.items():
        defaults = {each[name].default for each in described if name in each}
        default = option.default if len(defaults) == 1 else "the method's own"
        switch: dict[str, Any] = {"nargs": "?", "const": "true"} if isinstance(option.default, bool) else {}
        text = f"{option.doc} ({expected(option)}; default: {default})".replace("%", "%%")
        group.add_argument("--" + name.replace("_", "-"), help=text, **switch)
    return list(options)


def _given_options(args: argparse.Namespace, flags: list[str], owner: type["Options"]) -> dict[str, Any]:
    given = {name: getattr(args, name) for name in flags if getattr(args, name) is not None}
    for name in given.keys() - owner.described().keys():
        raise InputError(f"The method {args.method} has no option --{name.replace('_', '-')}.")
    return {name: owner.parse(name, text) for name, text in given.items()}


@contextmanager
def _progress_bar(label: str) -> Iterator[Callable[[float], object]]:
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}% |{bar}| {elapsed}"
    with tqdm(desc=label, total=100, bar_format=layout, leave=False, disable=None) as bar:
        yield lambda done: bar.update(int(100 * done) - bar.n)


def _strongest(fit: "iv.Fit", most: int = 5) -> list[str]:
    couplings = fit.model.with_terms(fit.model.orders > 1)
    lines = []
    for term, value in couplings.with_terms((-abs(couplings.values)).argsort()[:most]).terms.items():
        error = "" if fit.stderr is None else f" +- {fit.stderr[term]:.3f}"
        lines.append(f"  {value:+.3f}{error}  {' - '.join(str(couplings.names[spin]) for spin in term)}")
    return lines


def _with_flags(message: str) -> str:
    return re.sub(r"`(\w+)`", lambda name: "--" + name[1].replace("_", "-"), message)


def _say(*lines: str, file: Any = None) -> None:
    """Names come from files, and must not steer the terminal."""
    for line in lines:
        print("".join(char if char.isprintable() else " " for char in line), file=file)


def _fail(message: str, status: int = 1) -> int:
    _say(f"isingviz: {message}", file=sys.stderr)
    return status
