"""Q for weighted rows whose fields are shifted by predictors.

For any `theta`, each spin's effects are a small logistic regression of their own. They are solved
for inside `evaluate`, so the dense engine sees a function of `theta` alone (a profile likelihood).
"""

from collections.abc import Sequence

import numpy as np
from scipy import special

from isingviz.base.job import Job
from isingviz.core.samples import Samples
from isingviz.core.shifts import PER_UNIT, Predictors, Shifts
from isingviz.inference.engines.dense.conditionals import Evaluation
from isingviz.inference.engines.dense.quadratic import off_diagonal, summed_ends
from isingviz.inference.engines.sparse import PRIOR_PRECISION

# Of the weak prior on an effect. Q has half of each conditional, and an effect is in only one.
_EFFECT_PRECISION = PRIOR_PRECISION / 2
_MAX_EFFECT_STEPS = 40
_LONGEST_EFFECT_STEP = 0.5  # within which Newton's method does not overshoot a logistic loss
_SETTLED_GAIN = 1e-5  # in 2Q


class ShiftedConditionals:
    """Each spin given the others and the predictors.

    Args:
        completions: the same rows, once for each draw of their gaps. Together they count once.
        means: about which to centre the spins.
        start: the effects to start from.
    """

    def __init__(
        self, completions: Sequence[Samples], means: np.ndarray, start: Shifts | None, job: Job
    ) -> None:
        rows = completions[0].rows
        n_stacked = len(completions)
        self._job = job
        self._spins = np.concatenate([samples.spins for samples in completions])
        self._centred = self._spins - means
        # They add up to Kish's effective sample size, whatever the scale of the weights.
        self._weights = np.tile(rows.masses / rows.weighting_inflation / n_stacked, n_stacked)

        self._predictors = Predictors.of(rows)
        # Two standard deviations of a number are like the two values of a level (Gelman 2008).
        is_numeric = [label.level == PER_UNIT for label in self._predictors.labels]
        self._scales = np.where(is_numeric, 2 * self._predictors.centred.std(axis=0), 1)
        self._scaled = np.tile(self._predictors.centred / self._scales, (n_stacked, 1))
        self._effects = np.zeros((len(self._scales), len(means)))
        if start is not None:
            self._effects = start.values * self._scales[:, None]
        self._slopes: np.ndarray  # of Q in each row's fields, for the weight 1
        self._whole_blocks: np.ndarray

    def evaluate(self, theta: np.ndarray) -> Evaluation:
        """At the best effects, where Q's gradient in them vanishes."""
        unshifted = self._centred @ off_diagonal(theta) + theta.diagonal()
        weights = self._weights[:, None]
        for _ in range(_MAX_EFFECT_STEPS):
            self._job.check()
            fields = unshifted + self._scaled @ self._effects
            expected = np.tanh(fields)
            self._slopes = (expected - self._spins) / 2
            curvatures = weights * (1 - expected**2) / 2
            if not self._improve_effects(weights * self._slopes, curvatures):
                break
        losses = -special.log_expit(2 * self._spins * fields).sum(axis=1)
        loss = (self._weights @ losses + _EFFECT_PRECISION * np.sum(self._effects**2)) / 2
        by_star = (weights * self._slopes).T @ self._centred
        np.fill_diagonal(by_star, self._weights @ self._slopes)
        return Evaluation(float(loss), summed_ends(by_star), curvatures)

    def _improve_effects(self, slopes: np.ndarray, curvatures: np.ndarray) -> bool:
        """Take a Newton step in each spin's effects, and say so, unless they have settled."""
        if not self._effects.size:
            return False
        scaled = self._scaled
        gradients = (scaled.T @ slopes + _EFFECT_PRECISION * self._effects).T
        hessians = np.stack([curvatures.T @ (scaled * column[:, None]) for column in scaled.T], 1)
        hessians += _EFFECT_PRECISION * np.eye(scaled.shape[1])
        steps = np.linalg.solve(hessians, gradients[:, :, None])[:, :, 0]
        if np.sum(steps * gradients) < _SETTLED_GAIN:
            return False
        lengths = np.abs(steps).max(axis=1) / _LONGEST_EFFECT_STEP
        self._effects = self._effects - steps.T / np.maximum(lengths, 1)
        return True

    def hessian_blocks(self, curvatures: np.ndarray) -> np.ndarray:
        """As in the dense engine, once the effects have adjusted (a Schur complement)."""
        n_spins = self._spins.shape[1]
        columns = np.hstack([self._centred, self._scaled])

        def of_star(spin: int) -> np.ndarray:
            root = np.sqrt(curvatures[:, spin])
            weighted = columns * root[:, None]
            weighted[:, spin] = root
            return weighted.T @ weighted

        blocks = np.array(self._job.map(of_star, range(n_spins)))
        blocks[:, n_spins:, n_spins:] += _EFFECT_PRECISION * np.eye(len(self._scales))
        self._whole_blocks = blocks
        _, responses = self._effect_responses()
        return blocks[:, :n_spins, :n_spins] + blocks[:, :n_spins, n_spins:] @ responses

    def _effect_responses(self) -> tuple[np.ndarray, np.ndarray]:
        """For each star: its effects' inverse Hessian, and how they move with its other terms."""
        n_spins = self._spins.shape[1]
        inverses = np.linalg.inv(self._whole_blocks[:, n_spins:, n_spins:])
        return inverses, -inverses @ self._whole_blocks[:, n_spins:, :n_spins]

    def star_covariances(self, inverse_blocks: np.ndarray) -> np.ndarray:
        """The inverse blocks of the dense engine, with each star's effects after its spins."""
        inverses, responses = self._effect_responses()
        mixed = responses @ inverse_blocks
        return np.block([[inverse_blocks, mixed.mT], [mixed, inverses + mixed @ responses.mT]])

    def effect_variances(self, covariances: np.ndarray) -> np.ndarray:
        """`[spin, predictor]`, for independent rows, from `star_covariances`."""
        inverses, _ = self._effect_responses()
        # Q has half of each conditional. A coupling is in two of them, but an effect only in one.
        whole = np.einsum("iaa->ia", covariances)[:, len(covariances) :]
        return whole - np.einsum("iaa->ia", inverses) / 2

    def influences(self, covariances: np.ndarray, rows: slice) -> np.ndarray:
        """`[row, spin, parameter]`: how a sample of weight 1 moves each star, at the last `theta`.

        Args:
            covariances: from `star_covariances`.
            rows: of the first completion.
        """
        spins = np.arange(len(covariances))
        centred = self._centred[rows]
        moves = np.hstack([centred, self._scaled[rows]]) @ covariances
        # In a spin's own star, its column holds the 1 that its field multiplies.
        moves += (1 - centred.T)[:, :, None] * covariances[spins, spins][:, None]
        return moves.transpose(1, 0, 2) * self._slopes[rows, :, None]

    def shifts(self, variances: np.ndarray | None = None) -> Shifts | None:
        """The last effects, in the predictors' own units. `variances` is `[spin, predictor]`."""
        if not self._effects.size:
            return None
        stderr = np.zeros(self._effects.shape) if variances is None else np.sqrt(variances).T
        scales = self._scales[:, None]
        labels, centres, _ = self._predictors
        return Shifts(labels, centres, self._effects / scales, stderr / scales)
