"""Fitting for a page, which draws a method's quick answer first if it has one."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from isingviz.base.errors import ConvergenceError
from isingviz.base.job import Job
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.inference.method import learn, method_named
from isingviz.views.framework.request import Request, Worker

_DRAFT_SHARE = 0.3  # of the progress bar


class Attempt(NamedTuple):
    """A fit, and whether a better one is to follow."""

    fit: Fit
    is_draft: bool


def attempts(
    request: Request[Any],
    worker: Worker,
    samples: Samples,
    options: Mapping[str, Any],
    *,
    structure: Model | None = None,
    done: float = 0.0,
) -> Iterator[Attempt]:
    """The fit by the request's method, after a draft if that is not yet the answer.

    A script gets no draft, since nobody would see it. While a slider moves, only drafts follow it.

    Args:
        options, structure: as for `learn`.
        done: the share of the progress bar that earlier work has filled.
    """
    method = method_named(request.settings["method"])(**options)
    key = (samples, method.key, dict(options))
    job = Job(progress=lambda share: worker.progress(done + (1 - done) * share))

    def fitted(chosen: Mapping[str, Any], part: Job) -> Fit:
        return learn(
            samples,
            method.key,
            structure=structure,
            cancel=worker.cancel,
            progress=part.report,
            **chosen,
        )

    def drafted(chosen: Mapping[str, Any]) -> Fit | None:
        try:
            return fitted(chosen, job.part(_DRAFT_SHARE))
        except ConvergenceError:
            return None  # the method's own options may still succeed

    draft = None
    draft_options = method.draft_options()
    if draft_options is not None and request.is_live and not worker.cache.has("fit", key):
        draft = worker.cache.get("draft", key, lambda: drafted(draft_options))
    if draft is not None and not method.improves_on(draft):
        final = replace(draft, options=method.values())
        yield Attempt(worker.cache.get("fit", key, lambda: final), is_draft=False)
        return
    if draft is not None:
        yield Attempt(draft, is_draft=True)
        if not worker.wait_until_settled(request):
            return
    rest = job.part(1 if draft is None else 1 - _DRAFT_SHARE)
    yield Attempt(worker.cache.get("fit", key, lambda: fitted(options, rest)), is_draft=False)
