"""Fitting for a page, which draws a method's quick answer first if it has one."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from isingviz.base.errors import Cancelled, ConvergenceError
from isingviz.base.job import Job
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.inference.method import learn, method_named
from isingviz.views.framework.request import Request, Worker

_DRAFT_SHARE = 0.3  # of the progress bar
# A limit on the time that a draft may cost. On a dense table, a sparse search to the end can take
# forty times as long as the fit of every pair.
_DRAFT_SECONDS = 0.5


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
    fit = partial(learn, samples, method.key, structure=structure)

    draft = None
    draft_options = method.draft_options()
    if draft_options is not None and request.is_live and not worker.cache.has("fit", key):
        fit_draft = partial(fit, progress=job.part(_DRAFT_SHARE).report, **draft_options)
        draft = worker.cache.get("draft", key, lambda: _in_time(fit_draft, worker, samples))
    if draft is not None and not method.improves_on(draft):
        final = replace(draft, options=method.values())
        yield Attempt(worker.cache.get("fit", key, lambda: final), is_draft=False)
        return
    if draft is not None and draft.edges:
        yield Attempt(draft, is_draft=True)
        if not worker.wait_until_settled(request):
            return
    rest = job.part(1 if draft is None else 1 - _DRAFT_SHARE)
    fit_fully = partial(fit, cancel=worker.cancel, progress=rest.report, **options)
    yield Attempt(worker.cache.get("fit", key, fit_fully), is_draft=False)


def _in_time(fit_draft: Callable[..., Fit], worker: Worker, samples: Samples) -> Fit | None:
    """The draft, unless it fails or is slow. After a slow one, tables of that size get none."""
    size = (samples.n_samples, samples.n_spins)
    if worker.cache.has("slow draft", size):
        return None
    try:
        return fit_draft(cancel=_Deadline(worker.cancel, _DRAFT_SECONDS))
    except ConvergenceError:
        return None  # the method's own options may still succeed
    except Cancelled:
        if worker.cancel.is_set():
            raise
        return worker.cache.get("slow draft", size, lambda: None)


class _Deadline(threading.Event):
    """Set when `cancel` is, or once the time is up."""

    def __init__(self, cancel: threading.Event, seconds: float) -> None:
        super().__init__()
        self._cancel = cancel
        self._end = time.monotonic() + seconds

    def is_set(self) -> bool:
        return self._cancel.is_set() or time.monotonic() >= self._end
