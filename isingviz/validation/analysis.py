"""Everything that is said about one fit of real data, for the page, the command and the report alike."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from isingviz.base.errors import Cancelled, IsingError
from isingviz.base.job import Job, Progress
from isingviz.core.fit import Fit
from isingviz.core.samples import Samples
from isingviz.io.write.tables import edge_table
from isingviz.models.layouts import layout_of_strongest
from isingviz.validation.bootstrap import bootstrap
from isingviz.validation.checks import ModelCheck, check_model
from isingviz.validation.groups import Comparison, compare_groups

STABLE = 0.8


@dataclass(frozen=True)
class Analysis:
    """`edges` has the bootstrap's columns once `repeats` is above 0. `problems` say which steps could not be done."""

    fit: Fit
    samples: Samples
    layout: np.ndarray
    edges: pd.DataFrame
    repeats: int = 0
    check: ModelCheck | None = None
    comparison: Comparison | None = None
    problems: tuple[str, ...] = ()

    @cached_property
    def findings(self) -> list[str]:
        sentences = [str(part) for part in (self.check, self.comparison) if part]
        if self.repeats and len(self.edges):
            stable = f"{(self.edges.stability >= STABLE).sum():,} of the {len(self.edges):,} edges"
            sentences.append(
                f"{stable} come back in at least {STABLE:.0%} of {self.repeats:,} resamples."
            )
        return [*sentences, *self.problems]


def analyse(fit: Fit, samples: Any, **arguments: Any) -> Analysis:
    """The last of `analysis_steps`, which describes the arguments."""
    return deque(analysis_steps(fit, samples, **arguments), maxlen=1)[0]


def analysis_steps(
    fit: Fit,
    samples: Any,
    *,
    repeats: int = 200,
    check: bool = True,
    structure: Any = None,
    progress: Progress | None = None,
    cancel: threading.Event | None = None,
) -> Iterator[Analysis]:
    """The fit, then its model `check`, the comparison of the samples' groups, and `repeats` bootstrap fits."""
    samples, job = (
        samples if isinstance(samples, Samples) else Samples(samples),
        Job(progress=progress),
    )
    layout = layout_of_strongest(fit.network)
    analysis = Analysis(fit, samples, layout, edge_table(fit))
    yield analysis
    steps: dict[str, Callable[..., dict[str, Any]]] = {}
    if check:
        steps["model check"] = lambda **run: {
            "check": check_model(fit, samples, structure=structure, **run)
        }
    if len(samples.groups) > 2:
        analysis = replace(
            analysis,
            problems=(f"Only two groups can be compared, and there are {len(samples.groups)}.",),
        )
        yield analysis
    elif samples.groups:
        first, second = samples.groups.values()
        steps["comparison"] = lambda **run: {"comparison": compare_groups(first, second, **run)}
    if repeats and fit.edges:
        steps["bootstrap"] = lambda **run: {
            "edges": bootstrap(fit, samples, repeats, structure=structure, **run),
            "repeats": repeats,
        }
    for name, step in steps.items():
        try:
            analysis = replace(
                analysis, **step(progress=job.part(1 / len(steps)).report, cancel=cancel)
            )
        except Cancelled:
            raise
        except IsingError as error:
            analysis = replace(
                analysis, problems=(*analysis.problems, f"The {name} could not be done. {error}")
            )
        yield analysis
