"""Score tests of the terms that no coupler carries.

Given all other spins, two that share no coupler are independent, unless such a term joins them. So
the product of their residuals r = s - <s> has the mean v v' (pair term + triple term * third spin),
where v = 1 - <s>^2 is a spin's conditional variance.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from isingviz.annealer.pooling import ratio
from isingviz.annealer.runs import Run
from isingviz.annealer.wiring import Wiring
from isingviz.base.errors import InputError
from isingviz.base.job import Job
from isingviz.core.samples import Samples
from isingviz.io.bqm import DIMOD_SIGN

# A limit on time and memory: of the products of a pair with a spin near its first, in one call.
_MAX_PRODUCTS = 20_000_000


class TermScores(NamedTuple):
    """Each candidate's score, and the variance of that. Their ratio estimates the term."""

    score: np.ndarray
    variance: np.ndarray


class _Neighbourhood(NamedTuple):
    """The candidates that are scored from one spin.

    Attributes:
        partners: the later spins that are two steps away and not coupled to it.
        thirds: all spins within two steps of it.
        partner_rows, third_columns: for each triple, its places in those two.
    """

    spin: int
    partners: np.ndarray
    thirds: np.ndarray
    partner_rows: np.ndarray
    third_columns: np.ndarray

    def pairs(self) -> np.ndarray:
        return np.column_stack([np.full(len(self.partners), self.spin), self.partners])

    def triples(self) -> np.ndarray:
        return np.column_stack([self.pairs()[self.partner_rows], self.thirds[self.third_columns]])


class _Conditionals(NamedTuple):
    """A call's reads under its fit. All but `counts` have a row for each spin."""

    spins: np.ndarray
    residuals: np.ndarray
    variances: np.ndarray
    counts: np.ndarray


class OffGraphTerms:
    """The candidates for spurious terms, as rows of positions in the wiring's qubits.

    Attributes:
        pairs: those that are two steps apart, and not coupled.
        triples: such a pair, with a spin that is within two steps of both.
    """

    def __init__(self, wiring: Wiring) -> None:
        self._wiring = wiring
        self._neighbourhoods = _neighbourhoods_of(wiring)
        if not self._neighbourhoods:
            raise InputError("These qubits have no neighbours of neighbours.")
        self.pairs = np.concatenate([each.pairs() for each in self._neighbourhoods])
        # A triple is found once from each uncoupled pair in it, and is scored from the first.
        triples = np.concatenate([each.triples() for each in self._neighbourhoods])
        self.triples, self._first_found = np.unique(
            np.sort(triples, axis=1), axis=0, return_index=True
        )

    def scores(self, samples: Samples, run: Run, job: Job) -> tuple[TermScores, TermScores]:
        """Those of the pairs and of the triples, from one call's reads and their fit."""
        conditionals = _conditionals(self._wiring, samples, run)
        found = job.map(lambda each: _score(each, conditionals), self._neighbourhoods)
        pairs = np.hstack([of_pairs for of_pairs, _ in found])
        triples = np.hstack([of_triples for _, of_triples in found])
        return TermScores(*pairs), TermScores(*triples[:, self._first_found])


def _neighbourhoods_of(wiring: Wiring) -> list[_Neighbourhood]:
    coupled = wiring.matrix(np.ones(len(wiring.pairs)))
    near = ((coupled @ coupled + coupled) > 0).astype(np.int8)
    near.setdiag(0)
    near.eliminate_zeros()
    two_apart = sparse.triu(near - coupled, 1, "csr")
    two_apart.eliminate_zeros()

    n_partners = np.diff(two_apart.indptr).astype(np.int64)
    n_thirds = np.diff(near.indptr)
    if n_partners @ n_thirds > _MAX_PRODUCTS:
        raise InputError(
            "This chip has too many triples to try at once; give a problem on a part of it."
        )
    neighbourhoods = []
    for spin in np.flatnonzero(n_partners).tolist():
        partners = _columns_in_row(two_apart, spin)
        thirds = _columns_in_row(near, spin)
        rows, columns = np.nonzero(near[partners][:, thirds].toarray())
        neighbourhoods.append(
            _Neighbourhood(spin, partners, thirds, partner_rows=rows, third_columns=columns)
        )
    return neighbourhoods


def _columns_in_row(matrix: sparse.csr_array, row: int) -> np.ndarray:
    return matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]


def _conditionals(wiring: Wiring, samples: Samples, run: Run) -> _Conditionals:
    spins = samples.spins.T.astype(np.float32, order="C")
    fields, couplings = wiring.split((DIMOD_SIGN * run.estimate).astype(np.float32))
    means = np.tanh(wiring.matrix(couplings) @ spins + fields[:, None])
    residuals = spins - means
    variances = 1 - means**2
    # The fit says nothing of a frozen qubit, so that takes no part.
    field_weights, _ = wiring.split(run.weight)
    is_frozen = field_weights == 0
    residuals[is_frozen] = 0
    variances[is_frozen] = 0
    return _Conditionals(spins, residuals, variances, samples.counts.astype(np.float32))


def _score(near: _Neighbourhood, reads: _Conditionals) -> tuple[TermScores, TermScores]:
    """The scores of one neighbourhood's pairs and triples."""
    products = reads.residuals[near.partners] * (reads.residuals[near.spin] * reads.counts)
    weights = reads.variances[near.partners] * (reads.variances[near.spin] * reads.counts)
    pairs = TermScores(score=products.sum(axis=1), variance=weights.sum(axis=1))

    # The third spin is centred on its weighted mean, so that a pair term cannot pass for a triple.
    rows = near.partner_rows
    columns = near.third_columns
    thirds = reads.spins[near.thirds].T
    third_means = ratio((weights @ thirds)[rows, columns], pairs.variance[rows])
    triples = TermScores(
        score=(products @ thirds)[rows, columns] - third_means * pairs.score[rows],
        variance=np.maximum(pairs.variance[rows] * (1 - third_means**2), 0),
    )
    return pairs, triples
