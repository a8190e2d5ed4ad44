"""For the Sample size page: a study's standing, as the lines and points of two plots."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import param

from isingviz.base.options import Options
from isingviz.studies import EXPERIMENTS
from isingviz.studies.complexity import MStarSearch
from isingviz.studies.experiments import BOUNDS, Case, Experiment, Standing
from isingviz.views.framework.request import Request, Worker
from isingviz.views.pages.computing.shared import seed_option

_LINE_COLUMNS = ["series", "curve", "x", "y"]
_POINT_COLUMNS = ["series", "x", "y", "low", "high", "link"]
# A curve of success is drawn at this many sizes, which span this ratio up to the largest tried.
_CURVE_POINTS = 30
_CURVE_REACH = 20


class StudySettings(Options):
    study = param.Selector(
        objects={experiment.title: name for name, experiment in EXPERIMENTS.items()},
        doc="The first takes seconds, and the others up to a few minutes.",
    )
    seed = seed_option("The same seed gives the same models and data.")


class Chart(NamedTuple):
    """As `CurvePlot` takes them. Each point has a link that opens its trial."""

    lines: pd.DataFrame
    points: pd.DataFrame


@dataclass(frozen=True)
class Charts:
    """A search has its share of successes on the left, and M* on the right.

    A study of errors has those of the couplings on the left, and of the fields on the right.
    """

    experiment: Experiment
    table: pd.DataFrame
    left: Chart
    right: Chart


def compute(request: Request[None], worker: Worker) -> Iterator[Charts]:
    experiment = EXPERIMENTS[request.settings["study"]]
    seed = request.settings["seed"]
    for standing in experiment.stream(seed=seed, progress=worker.progress, cancel=worker.cancel):
        yield charts_of(experiment, standing, seed)


def charts_of(experiment: Experiment, standing: Standing, seed: int) -> Charts:
    """What to draw of an experiment that was run with this seed."""
    if standing.searches:
        left = _success_chart(experiment, standing, seed)
        right = _m_star_chart(experiment, standing, seed)
    else:
        left = _error_chart(experiment, standing.table, seed, "couplings")
        right = _error_chart(experiment, standing.table, seed, "fields")
    return Charts(experiment, standing.table, left, right)


def _success_chart(experiment: Experiment, standing: Standing, seed: int) -> Chart:
    lines = []
    points = []
    for number, search in enumerate(standing.searches):
        method = search.trial.method
        for size, share in _success_curve(search):
            lines.append((method, number, size, share))
        for size, (successes, trials) in search.tally.items():
            share = successes / trials
            link = _link_to_last_trial(experiment.cases[number], search, seed, size)
            points.append((method, size, share, share, share, link))
    return Chart(
        pd.DataFrame(lines, columns=_LINE_COLUMNS).astype({"y": float}),
        pd.DataFrame(points, columns=_POINT_COLUMNS),
    )


def _success_curve(search: MStarSearch) -> list[tuple[float, float]]:
    """The fitted share of successes at each size. There is none before the first success."""
    if not any(successes for successes, _ in search.tally.values()):
        return []
    largest = max(search.tally)
    sizes = np.geomspace(largest / _CURVE_REACH, largest, _CURVE_POINTS)
    return list(zip(sizes, search.curve(sizes), strict=True))


def _m_star_chart(experiment: Experiment, standing: Standing, seed: int) -> Chart:
    found = standing.table[np.isfinite(standing.table.m_star)]
    links = [
        _link_to_last_trial(experiment.cases[number], standing.searches[number], seed, int(m_star))
        for number, m_star in found.m_star.items()
    ]
    points = found.assign(
        series=found.method,
        curve=0,
        x=found[experiment.varies].astype(float),
        y=found.m_star,
        link=links,
    )
    lines = [points[_LINE_COLUMNS]]
    if experiment.varies == "beta" and len(found):
        lines.extend(_bound_lines(experiment, found))
    return Chart(pd.concat(lines), points[_POINT_COLUMNS])


def _bound_lines(experiment: Experiment, found: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """A line for each exponent of the theory, through the best M* at the lowest beta."""
    anchor = found.sort_values(["beta", "m_star"]).iloc[0]
    betas = np.unique([case.beta for case in experiment.cases])
    for exponent in BOUNDS.values():
        sizes = anchor.m_star * np.exp(exponent * anchor.degree * (betas - anchor.beta))
        yield pd.DataFrame({"series": "guide", "curve": exponent, "x": betas, "y": sizes})


def _error_chart(experiment: Experiment, table: pd.DataFrame, seed: int, terms: str) -> Chart:
    case_of_method = {case.method: case for case in experiment.cases}
    rows = table[table.terms == terms]
    links = [
        _link(case_of_method[row.method], seed=seed, n_samples=int(row.n_samples), draw=1)
        for row in rows.itertuples()
    ]
    points = rows.assign(
        series=rows.method,
        x=rows.n_samples,
        y=rows.error,
        low=rows.error,
        high=rows.error,
        link=links,
    )
    best_possible = points.assign(series="guide", y=rows.best_possible)
    return Chart(pd.concat([points, best_possible]), points)


def _link_to_last_trial(case: Case, search: MStarSearch, seed: int, n_samples: int) -> str:
    """To the last data set of that size: the one that failed, if any did."""
    _, n_trials = search.tally[n_samples]
    threshold = search.trial.options.get("threshold", 0)
    return _link(case, seed=seed, n_samples=n_samples, draw=n_trials, threshold=threshold)


def _link(case: Case, *, seed: int, n_samples: int, draw: int, threshold: float = 0) -> str:
    """To the Reconstruct page, on one data set of the case."""
    model = {name: value for name, value in case._asdict().items() if value is not None}
    trial = {"seed": seed, "n_samples": n_samples, "draw": draw, "threshold": threshold}
    return f"reconstruct?{urlencode(model | trial)}"
