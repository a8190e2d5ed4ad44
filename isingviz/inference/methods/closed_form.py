"""The closed-form method, for a known structure."""

from dataclasses import replace

import numpy as np
import param
from scipy import sparse

from isingviz.base.wording import TermCaveat, term_names
from isingviz.core.counts import Counts
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.inference.engines import regions
from isingviz.inference.engines.regions import ClosedEstimate, Clusters
from isingviz.inference.method import Method, Task


class ClosedForm(Method):
    key = "closed-form"
    title = "Closed form"
    summary = (
        "On a known tree, chain or junction tree, the couplings are a formula in the counts of "
        "small clusters."
    )
    fails_when = (
        "It needs the structure, and every state of each cluster must occur. On a lattice it is "
        "approximate."
    )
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
        return regions.has_closed_form(model)

    def estimate(self, clusters: Clusters, sums: np.ndarray) -> ClosedEstimate:
        """Fit a batch of data sets at once: one for each row of `sums`."""
        return regions.estimate(clusters, sums, newton=self.newton)

    def fit(self, task: Task) -> Fit:
        if task.structure is None:
            raise ValueError("The closed form needs a structure.")
        data = task.samples
        clusters = Clusters(task.structure)
        if isinstance(data, Counts):
            sums = clusters.sums_of_tables([(data.clusters, data.tables)], data.n_samples)
        else:
            sums = clusters.sums_of_samples(data, task.job)
        estimate = self.estimate(clusters, sums[None])

        terms = clusters.terms
        model = terms.with_values(estimate.values[0, terms.ties])
        stderr = terms.with_values(np.sqrt(estimate.variances[0, terms.ties]))
        smoothed = estimate.smoothed[0]
        caveats = self._caveats_on_the_formula(clusters, task.structure)
        if smoothed.any():
            caveats.append(_caveat_on_smoothing(clusters, smoothed, total=sums[-1]))
        return replace(
            self.fit_of(model, task, stderr=data.dependence.widen(stderr), caveats=caveats),
            unreliable=list(terms.with_terms(smoothed[terms.ties]).terms),
            entropy=float(estimate.entropy[0]),
            inverse_fisher=_inverse_fisher(clusters, estimate),
        )

    def _caveats_on_the_formula(self, clusters: Clusters, structure: Model) -> list[str]:
        if not clusters.exact:
            return [
                "Approximate: a lattice has no closed form, so this is the plaquette (Kikuchi) "
                "approximation. Its couplings are biased when they are strong, and its errors do "
                "not include that bias."
            ]
        if clusters.ring is not None and not self.newton:
            return [
                "The plain formula is biased on short or strongly coupled rings; its errors do not "
                "include that."
            ]
        n_added = (clusters.terms.orders > 1).sum() - (structure.orders > 1).sum()
        if n_added:
            return [
                f"The closed form fits every term inside a clique, which adds {n_added:,} "
                "couplings to the structure."
            ]
        return []


def _caveat_on_smoothing(clusters: Clusters, smoothed: np.ndarray, total: np.ndarray) -> str:
    """It names one term of each smoothed parameter, the largest first."""
    terms = clusters.terms
    _, first_terms = np.unique(terms.ties, return_index=True)
    named = terms.members[first_terms[smoothed][::-1]]
    n_uniform = regions.pseudocount(clusters, total)
    return TermCaveat(
        f"Some states never occur, so the counts were mixed with {n_uniform:.2g} uniform samples. "
        "That, not the data, sets the size and the error of the terms {terms}.",
        (term_names(term, terms.names) for term in named),
    )


def _inverse_fisher(clusters: Clusters, estimate: ClosedEstimate) -> sparse.csr_array:
    """Of the fitted parameters, for the first data set."""
    if estimate.ring_inverse_fisher is not None:
        return sparse.csr_array(estimate.ring_inverse_fisher[0])
    whole = clusters.inverse_fisher([table[0] for table in estimate.frequencies])
    return whole[clusters.fitted][:, clusters.fitted]
