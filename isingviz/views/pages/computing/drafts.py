"""Fitting for a page, which draws a method's quick answer first if it has one."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from isingviz.base.job import Job
from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.inference.learning import learn, learn_in_stages
from isingviz.inference.method import Stage, method_named
from isingviz.views.framework.request import Request, Worker


def attempts(
    request: Request[Any],
    worker: Worker,
    samples: Samples,
    options: Mapping[str, Any],
    *,
    structure: Model | None = None,
    done: float = 0.0,
) -> Iterator[Stage]:
    """The fit by the request's method, after a draft if that is not yet the answer.

    A script gets no draft, since nobody would see it. While a slider moves, only drafts follow it.

    Args:
        options, structure: as for `learn`.
        done: the share of the progress bar that earlier work has filled.
    """
    method = method_named(request.settings["method"])(**options)
    key = (samples, method.key, dict(options))

    def progress(share: float) -> None:
        worker.progress(done + (1 - done) * share)

    fit = partial(
        learn,
        samples,
        method.key,
        structure=structure,
        progress=progress,
        cancel=worker.cancel,
        **options,
    )
    if not request.is_live or worker.cache.has("fit", key):
        yield Stage(worker.cache.get("fit", key, fit), is_draft=False)
        return

    job = Job(progress=progress, cancel=worker.cancel)
    stages = learn_in_stages(samples, method, structure=structure, job=job)
    stage = next(stages)
    while stage.is_draft:
        yield stage
        if not worker.wait_until_settled(request):
            return
        stage = next(stages)
    yield Stage(worker.cache.get("fit", key, lambda: stage.fit), is_draft=False)
