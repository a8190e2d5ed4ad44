"""The closed-form method, for a known structure."""

from dataclasses import dataclass

import numpy as np
import param
from scipy import sparse

from isingviz.base.errors import ConvergenceError, InputError
from isingviz.base.wording import listing
from isingviz.core.counts import Counts
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.exact.ring import Ring
from isingviz.inference.engines.regions import Clusters
from isingviz.inference.engines.regions.clusters import Tables
from isingviz.inference.engines.regions.counting import untied_regions
from isingviz.inference.method import Method, Task

_MAX_NEWTON_STEPS = 100


@dataclass
class Estimate:
    """Of the fitted parameters, for each of a batch of data sets."""

    values: np.ndarray
    variances: np.ndarray
    smoothed: np.ndarray  # whether the smoothing, and not the data, sets a parameter
    entropy: np.ndarray
    frequencies: Tables
    ring_inverse_fisher: np.ndarray | None = None


class ClosedForm(Method):
    key = "closed-form"
    title = "Closed form"
    summary = "On a known tree, chain or junction tree, the couplings are a formula in the counts of small clusters."
    fails_when = "It needs the structure, and every state of each cluster must occur. On a lattice it is approximate."
    citation = "Mastromatteo, Journal of Statistical Physics 150, 658 (2013)"
    needs_structure = True
    needs_threshold = False
    takes_counts = True

    newton = param.Boolean(
        True,
        label="Finish rings exactly",
        doc="On a periodic chain, remove the bias of the plain formula by exact Newton steps.",
    )

    @classmethod
    def suits(cls, model: Model) -> bool:
        try:
            return bool(Ring.of(model) or untied_regions(model))
        except InputError:
            return False

    def fit(self, task: Task) -> Fit:
        assert task.structure is not None
        samples, clusters = task.samples, Clusters(task.structure)
        if isinstance(samples, Counts):
            sums = clusters.sums_of_tables([(samples.clusters, samples.tables)], samples.n_samples)
        else:
            sums = clusters.sums_of_samples(samples, task.job)
        estimate, terms = self.estimate(clusters, sums[None]), clusters.terms
        if estimate.ring_inverse_fisher is None:
            full = clusters.inverse_fisher([table[0] for table in estimate.frequencies])
            inverse_fisher = full[clusters.fitted][:, clusters.fitted]
        else:
            inverse_fisher = sparse.csr_array(estimate.ring_inverse_fisher[0])
        return Fit(
            terms.with_values(estimate.values[0, terms.ties]),
            self.key,
            samples.n_samples,
            self.values(),
            stderr=samples.dependence.widen(
                terms.with_values(np.sqrt(estimate.variances[0, terms.ties]))
            ),
            caveats=self._caveats(clusters, task.structure, estimate.smoothed[0], sums),
            unreliable=list(terms.with_terms(estimate.smoothed[0, terms.ties]).terms),
            entropy=float(estimate.entropy[0]),
            inverse_fisher=inverse_fisher,
        )

    def estimate(self, clusters: Clusters, sums: np.ndarray) -> Estimate:
        """Fit each row of `sums`."""
        n_samples, fitted = sums[:, -1:] / clusters.copies, clusters.fitted
        unobserved = clusters.unobserved(sums)
        # Mixing in a uniform distribution adds to the total alone, so all clusters stay consistent.
        mixed = sums.copy()
        mixed[:, -1] += pseudocount(clusters, sums[:, -1])
        usable = np.where(unobserved.any(axis=1, keepdims=True), mixed, sums)
        frequencies = clusters.frequencies(usable)
        values = clusters.parameters(frequencies)[:, fitted]
        ring, smoothed = clusters.ring, unobserved[:, fitted]
        if ring is None or not self.newton:
            variances = clusters.inverse_fisher_diagonal(frequencies)[:, fitted] / n_samples
            return Estimate(values, variances, smoothed, clusters.entropy(frequencies), frequencies)

        if (
            len(fitted) < clusters.size
        ):  # fewer terms may be finite although a window state is missing
            usable, smoothed = sums, np.zeros_like(smoothed)
        means = usable[:, fitted] / usable[:, -1:]
        values, failed = _newton(ring, means, values)
        if failed.any():  # no finite optimum, though each window state may have occurred
            means[failed], smoothed[failed] = (mixed[:, fitted] / mixed[:, -1:])[failed], True
            values[failed], failed = _newton(ring, means[failed], np.zeros_like(values[failed]))
        if failed.any():
            raise ConvergenceError(
                "The Newton steps on the ring did not converge; the data are too nearly frozen."
            )
        inverse_fisher = np.linalg.inv(ring.fisher(values))
        entropy = ring.distribution(values)[0] - ring.n_cells * (values * means).sum(axis=1)
        variances = inverse_fisher.diagonal(axis1=1, axis2=2) / n_samples
        return Estimate(values, variances, smoothed, entropy, frequencies, inverse_fisher)

    def _caveats(
        self, clusters: Clusters, structure: Model, smoothed: np.ndarray, sums: np.ndarray
    ) -> list[str]:
        caveats, terms = [], clusters.terms
        if not clusters.exact:
            caveats.append(
                "Approximate: a lattice has no closed form, so this is the plaquette (Kikuchi) approximation. Its "
                "couplings are biased when they are strong, and its errors do not include that bias."
            )
        elif clusters.ring and not self.newton:
            caveats.append(
                "The plain formula is biased on short or strongly coupled rings; its errors do not include that."
            )
        elif added := (terms.orders > 1).sum() - (structure.orders > 1).sum():
            caveats.append(
                f"The closed form fits every term inside a clique, which adds {added:,} couplings to the structure."
            )
        if smoothed.any():
            first_terms = np.unique(terms.ties, return_index=True)[1][smoothed]
            labels = (
                "(" + ", ".join(str(terms.names[spin]) for spin in row if spin >= 0) + ")"
                for row in terms.members[first_terms[::-1]]
            )
            caveats.append(
                f"Some states never occur, so the counts were mixed with {pseudocount(clusters, sums[-1]):.2g} "
                f"uniform samples. That, not the data, sets the size and the error of the terms {listing(labels)}."
            )
        return caveats


def pseudocount(clusters: Clusters, total: np.ndarray) -> np.ndarray:
    """Half a count for each state of the largest cluster, but never over 1% of the data."""
    return np.minimum(
        2.0 ** (max(region.spins.shape[1] for region in clusters.regions) - 1), 0.01 * total
    )


def _newton(ring: Ring, means: np.ndarray, start: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The exact maximum likelihood for each row of `means`, and which rows did not reach one."""

    def likelihood(values: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        log_z, probabilities = ring.distribution(values)
        return (values * means[rows]).sum(axis=1) - log_z / ring.n_cells, means[
            rows
        ] - probabilities @ ring.features

    values, failed = start.copy(), np.ones(len(means), bool)
    active = np.arange(len(means))
    score, gradient = likelihood(values, active)
    for _ in range(_MAX_NEWTON_STEPS):
        hessian = ring.fisher(values[active]) / ring.n_cells + 1e-14 * np.eye(means.shape[1])
        step = np.linalg.solve(hessian, gradient[..., None])[..., 0]
        size = np.abs(step).max(axis=1)
        step /= np.maximum(size, 1)[:, None]
        # Newton's error after a step is about the square of that step. A flat direction is a drift to infinity.
        done = size < 1e-6
        values[active[done]] += step[done]
        failed[active[done]] = np.linalg.eigvalsh(hessian[done])[:, 0] < 1e-12
        active, step, score = active[~done], step[~done], score[~done]
        if not len(active):
            break
        for _ in range(40):
            new_score, gradient = likelihood(values[active] + step, active)
            if not (worse := ~(new_score >= score - 1e-13)).any():
                break
            step[worse] /= 2
        values[active] += step
        score = new_score
    return values, failed
