"""What the Fisher information predicts for a model, with no simulation."""

import threading
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from isingviz.base.errors import InputError
from isingviz.base.job import Job, Progress
from isingviz.core.model import Model
from isingviz.core.subsets import find_terms
from isingviz.exact.elimination import Elimination
from isingviz.exact.ring import Ring
from isingviz.inference.engines.regions import Clusters
from isingviz.studies.parameters import Parameters, with_terms_added

MAX_PREDICTED_TERMS = 2000  # a limit on the time to find and invert a dense Fisher matrix
_LEAST_PROBABILITY = 1e-13  # smaller ones drown in rounding
_ALMOST_ONE = 1 - 1e-16  # keeps log(1 - p) finite
_COLUMNS = ["beta", "n_samples", "terms", "predicted", "unobserved"]


class Prediction(NamedTuple):
    """The theory at one beta.

    Attributes:
        unit_variances: of each parameter, from one sample. Infinite if the model is all but frozen.
        state_probabilities: of each state of each largest cluster. Empty without clusters.
    """

    unit_variances: np.ndarray
    state_probabilities: np.ndarray


class Theory:
    """The Cramér-Rao variance of a model's parameters, when all of them are multiplied by beta.

    It keeps each prediction, so asking again costs nothing.

    Args:
        model: the truth at beta = 1.
    """

    def __init__(self, model: Model) -> None:
        self.parameters = Parameters(model)
        model = self.parameters.model
        ring = self.parameters.ring
        clusters = _clusters_of(model)
        self._copies = 1 if clusters is None else clusters.copies
        self._predictions: dict[float, Prediction] = {}
        self._predictor: _ByTransferMatrix | _ByClosedForm | _ByElimination
        if ring is not None:
            self._predictor = _ByTransferMatrix(ring, self.parameters.true)
        elif clusters is not None and clusters.exact and clusters.size == len(model.values):
            self._predictor = _ByClosedForm(model, clusters)
        else:
            self._predictor = _ByElimination(model, clusters)

    def table(
        self,
        beta: ArrayLike,
        n_samples: ArrayLike,
        cancel: threading.Event | None = None,
        *,
        progress: Progress | None = None,
    ) -> pd.DataFrame:
        """A row for each point and each kind of `terms`.

        `predicted` is their mean variance, and `unobserved` the expected number of cluster states
        that never occur (NaN if the structure has no clusters).

        Args:
            beta, n_samples: numbers or arrays, which broadcast against each other into points.
            cancel, progress: as for `learn`.
        """
        job = Job(progress=progress)
        points = np.broadcast(beta, n_samples)
        rows = []
        for done, (one_beta, size) in enumerate(points, start=1):
            prediction = self.at(float(one_beta), cancel)
            unobserved = _expected_unobserved(prediction.state_probabilities, size * self._copies)
            for kind, marked in self.parameters.kinds.items():
                variance = prediction.unit_variances[marked].mean() / size
                rows.append((one_beta, size, kind, variance, unobserved))
            job.report(done / points.size)
        return pd.DataFrame(rows, columns=_COLUMNS)

    def at(self, beta: float, cancel: threading.Event | None = None) -> Prediction:
        """The prediction for each parameter at one `beta`. `cancel` is as for `learn`."""
        if beta not in self._predictions:
            job = Job(cancel=cancel)
            job.check()
            self._predictions[beta] = self._predictor.predict(beta, job)
        return self._predictions[beta]


class _ByTransferMatrix:
    """For a periodic chain."""

    def __init__(self, ring: Ring, true: np.ndarray) -> None:
        self._ring = ring
        self._true = true

    def predict(self, beta: float, job: Job) -> Prediction:
        values = beta * self._true
        variances = _inverse_diagonal(self._ring.fisher(values))
        _, probabilities = self._ring.distribution(values)
        return Prediction(variances, probabilities)


class _ByClosedForm:
    """For a junction tree with all its terms, whose inverse Fisher matrix sums over clusters."""

    def __init__(self, model: Model, clusters: Clusters) -> None:
        self._clusters = clusters
        self._marginals = _ClusterMarginals(model, clusters)

    def predict(self, beta: float, job: Job) -> Prediction:
        tables = self._marginals.tables(beta)
        probabilities = self._marginals.of_largest_clusters(tables)
        variances = np.full(self._clusters.size, np.inf)
        if probabilities.min() > _LEAST_PROBABILITY:
            variances[self._marginals.positions] = self._clusters.inverse_fisher_diagonal(tables)
        return Prediction(variances, probabilities)


class _ByElimination:
    """For any other model, from its dense Fisher matrix."""

    def __init__(self, model: Model, clusters: Clusters | None) -> None:
        if len(model.values) > MAX_PREDICTED_TERMS:
            raise InputError(
                f"Without a closed form, predictions are limited to {MAX_PREDICTED_TERMS:,} terms."
            )
        self._true = model.values
        self._elimination = Elimination(model)
        self._marginals = None if clusters is None else _ClusterMarginals(model, clusters)

    def predict(self, beta: float, job: Job) -> Prediction:
        probabilities = np.empty(0)
        if self._marginals is not None:
            probabilities = self._marginals.of_largest_clusters(self._marginals.tables(beta))
        self._elimination.solve(beta * self._true)
        return Prediction(_inverse_diagonal(self._elimination.fisher(job)), probabilities)


class _ClusterMarginals:
    """The exact distribution of each cluster, from the means of all the terms within it."""

    def __init__(self, model: Model, clusters: Clusters) -> None:
        completed = with_terms_added(model, clusters.members)
        self.positions = find_terms(clusters.members, completed.members)
        self._clusters = clusters
        self._true = completed.values
        self._elimination = Elimination(completed)

    def tables(self, beta: float) -> list[np.ndarray]:
        """For each region, the probability of each state of each of its clusters."""
        self._elimination.solve(beta * self._true)
        means = self._elimination.means()[self.positions]
        mean_of_empty_term = 1
        return self._clusters.frequencies(np.append(means, mean_of_empty_term))

    def of_largest_clusters(self, tables: list[np.ndarray]) -> np.ndarray:
        """The probabilities in one row, without those of the overlaps between clusters."""
        by_region = zip(tables, self._clusters.regions, strict=True)
        return np.concatenate([table[region.counting > 0].ravel() for table, region in by_region])


def _clusters_of(model: Model) -> Clusters | None:
    try:
        return Clusters(model)
    except InputError:
        return None


def _expected_unobserved(probabilities: np.ndarray, n_draws: float) -> float:
    """The sum over states of (1 - p) ** n_draws."""
    if not len(probabilities):
        return np.nan
    log_chance_of_miss = np.log1p(-np.clip(probabilities, 0, _ALMOST_ONE))
    return np.exp(n_draws * log_chance_of_miss).sum()


def _inverse_diagonal(fisher: np.ndarray) -> np.ndarray:
    eigenvalues, vectors = np.linalg.eigh(fisher)
    if eigenvalues[0] < _LEAST_PROBABILITY * max(1, eigenvalues[-1]):
        return np.full(len(fisher), np.inf)
    return vectors**2 @ (1 / eigenvalues)
