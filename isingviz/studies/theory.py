"""What the Fisher information predicts for a model, with no simulation."""

import threading
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from isingviz.base.errors import InputError
from isingviz.base.job import Job
from isingviz.core.model import Model
from isingviz.core.subsets import find, term_keys
from isingviz.core.terms import padded, pairwise_members
from isingviz.exact.elimination import Elimination
from isingviz.exact.ring import Ring
from isingviz.inference.engines.regions import Clusters

MAX_DENSE_TERMS = 2000
_LEAST_PROBABILITY = 1e-13  # smaller ones drown in rounding


class Parameters:
    """What a study estimates: each of a model's parameters, and a field on every spin unless they are tied."""

    def __init__(self, model: Model) -> None:
        self.ring = Ring.of(model)
        if self.ring is None:
            bare = np.setdiff1d(np.arange(model.n_spins), model.members[model.orders == 1, 0])
            model = with_terms_added(model, pairwise_members(bare, np.empty(0, np.int64)))
        self.model = model
        _, self.first_terms, self.ties = np.unique(
            model.ties, return_index=True, return_inverse=True
        )
        self.true = model.values[self.first_terms]
        is_field = model.orders[self.first_terms] == 1
        kinds = (
            {"all": np.ones_like(is_field)}
            if self.ring
            else {"fields": is_field, "couplings": ~is_field}
        )
        self.kinds = {kind: marked for kind, marked in kinds.items() if marked.any()}

    def of(self, fitted: Model) -> np.ndarray:
        """Each parameter as a fit has it: zero where it lacks the term, and the mean where it did not tie them."""
        values = np.append(fitted.values, 0)[
            find(term_keys(self.model.members), term_keys(fitted.members))
        ]
        return np.bincount(self.ties, values) / np.bincount(self.ties)


class Prediction(NamedTuple):
    unit_variances: (
        np.ndarray
    )  # of each parameter, from one sample; infinite where the model is all but frozen
    cells: np.ndarray  # the probability of each state of each largest cluster


class Theory:
    """The Cramér-Rao variance of a model's parameters, when all of them are multiplied by beta."""

    def __init__(self, model: Model) -> None:
        self.parameters = Parameters(model)
        model, self._clusters, self._known = self.parameters.model, None, dict[float, Prediction]()
        with suppress(InputError):
            self._clusters = Clusters(model)
        clusters = self._clusters
        self._closed = (
            clusters is not None and clusters.exact and clusters.size == len(model.values)
        )
        if self.parameters.ring is None:
            if not self._closed:
                if len(model.values) > MAX_DENSE_TERMS:
                    raise InputError(
                        f"Without a closed form, predictions are limited to {MAX_DENSE_TERMS:,} terms."
                    )
                self._own = Elimination(model)
            if clusters is not None:
                completed = with_terms_added(model, clusters.members)
                self._positions = find(term_keys(clusters.members), term_keys(completed.members))
                self._completed, self._completed_values = Elimination(completed), completed.values

    def table(
        self, beta: ArrayLike, n_samples: ArrayLike, cancel: threading.Event | None = None
    ) -> pd.DataFrame:
        """For each pair of `beta` and `n_samples`, the mean variance and the expected number of unobserved states."""
        rows = []
        copies = self._clusters.copies if self._clusters else 1
        for one_beta, size in np.broadcast(beta, n_samples):
            variances, cells = self.at(float(one_beta), cancel)
            unobserved = (
                np.exp(size * copies * np.log1p(-np.clip(cells, 0, 1 - 1e-16))).sum()
                if len(cells)
                else np.nan
            )
            rows += [
                (one_beta, size, kind, variances[marked].mean() / size, unobserved)
                for kind, marked in self.parameters.kinds.items()
            ]
        return pd.DataFrame(rows, columns=["beta", "n_samples", "terms", "predicted", "unobserved"])

    def at(self, beta: float, cancel: threading.Event | None = None) -> Prediction:
        if beta not in self._known:
            self._known[beta] = self._predict(beta, Job(cancel=cancel))
        return self._known[beta]

    def _predict(self, beta: float, job: Job) -> Prediction:
        ring, clusters, true = self.parameters.ring, self._clusters, beta * self.parameters.true
        if ring:
            return Prediction(_inverse_diagonal(ring.fisher(true)), ring.distribution(true)[1])
        cells = np.empty(0)
        if clusters is not None:
            self._completed.solve(beta * self._completed_values)
            tables = clusters.frequencies(np.append(self._completed.means()[self._positions], 1))
            cells = np.concatenate(
                [
                    table[region.counting > 0].ravel()
                    for table, region in zip(tables, clusters.regions, strict=True)
                ]
            )
            if self._closed:
                variances = np.full(len(true), np.inf)
                if cells.min() > _LEAST_PROBABILITY:
                    variances[self._positions] = clusters.inverse_fisher_diagonal(tables)
                return Prediction(variances, cells)
        self._own.solve(true)
        return Prediction(_inverse_diagonal(self._own.fisher(job)), cells)


def with_terms_added(model: Model, members: np.ndarray) -> Model:
    """The model with those of these terms that it lacks, at zero."""
    new = members[find(term_keys(members), term_keys(model.members)) < 0]
    width = max(model.members.shape[1], members.shape[1])
    joined = np.concatenate([padded(model.members, width), padded(new, width)])
    values = np.append(model.values, np.zeros(len(new)))
    return Model.from_members(joined, values, model.n_spins, names=model.names, layout=model.layout)


def _inverse_diagonal(fisher: np.ndarray) -> np.ndarray:
    eigenvalues, vectors = np.linalg.eigh(fisher)
    if eigenvalues[0] < _LEAST_PROBABILITY * max(1, eigenvalues[-1]):
        return np.full(len(fisher), np.inf)
    return vectors**2 @ (1 / eigenvalues)
