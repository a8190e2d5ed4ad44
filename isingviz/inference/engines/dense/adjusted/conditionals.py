"""Q for weighted rows whose fields are shifted by predictors.

For any `theta`, each spin's effects are a small logistic regression of their own. They are solved
for inside `evaluate`, so the dense engine sees a function of `theta` alone (a profile likelihood).
"""

from collections.abc import Callable, Sequence

import numpy as np

from isingviz.base.job import Job
from isingviz.core.samples import Samples
from isingviz.core.shifts import PER_UNIT, Predictors, Shifts
from isingviz.inference.engines.dense.conditionals import Conditionals, Evaluation
from isingviz.inference.engines.dense.quadratic import off_diagonal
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

        self._predictors = Predictors.of(rows)
        # Two standard deviations of a number are like the two values of a level (Gelman 2008).
        is_numeric = [label.level == PER_UNIT for label in self._predictors.labels]
        self._scales = np.where(is_numeric, 2 * self._predictors.centred.std(axis=0), 1)
        self._effects = np.zeros((len(self._scales), len(means)))
        if start is not None:
            self._effects = start.values * self._scales[:, None]

        self._given_effects = Conditionals(
            self._spins,
            # They add up to Kish's effective sample size, whatever the scale of the weights.
            weights=np.tile(rows.masses / rows.weighting_inflation / n_stacked, n_stacked),
            means=means,
            predictors=np.tile(self._predictors.centred / self._scales, (n_stacked, 1)),
            job=job,
        )
        self._theta: np.ndarray
        # For each star: its effects' inverse Hessian, and how they move with its other terms.
        self._effect_inverses: np.ndarray
        self._responses: np.ndarray

    def evaluate(self, theta: np.ndarray) -> Evaluation:
        """At the best effects, where Q's gradient in them vanishes."""
        self._theta = theta
        for _ in range(_MAX_EFFECT_STEPS):
            evaluation = self._given_effects.evaluate(theta, self._effects)
            if not self._improve_effects(evaluation):
                break
        prior_loss = _EFFECT_PRECISION * np.sum(self._effects**2) / 2
        return evaluation._replace(loss=evaluation.loss + prior_loss)

    def _improve_effects(self, evaluation: Evaluation) -> bool:
        """Take a Newton step in each spin's effects, and say so, unless they have settled."""
        if not self._effects.size:
            return False
        gradients = (evaluation.effect_gradient + _EFFECT_PRECISION * self._effects).T
        hessians = self._effect_hessians(evaluation.curvatures)
        steps = np.linalg.solve(hessians, gradients[:, :, None])[:, :, 0]
        if np.sum(steps * gradients) < _SETTLED_GAIN:
            return False
        lengths = np.abs(steps).max(axis=1) / _LONGEST_EFFECT_STEP
        self._effects = self._effects - steps.T / np.maximum(lengths, 1)
        return True

    def _effect_hessians(self, curvatures: np.ndarray) -> np.ndarray:
        """`[spin, predictor, predictor]`, with the prior."""
        predictors = self._given_effects.predictors
        products = self._times_predictors(curvatures, lambda rows: predictors[rows])
        return products + _EFFECT_PRECISION * np.eye(len(self._scales))

    def _times_predictors(
        self, curvatures: np.ndarray, columns_of: Callable[[slice], np.ndarray]
    ) -> np.ndarray:
        """`[spin, predictor, column]`: the sums of curvature * predictor * column over the rows."""
        predictors = self._given_effects.predictors
        n_columns = columns_of(slice(0)).shape[1]
        sums = np.zeros((curvatures.shape[1], predictors.shape[1], n_columns))
        for rows in self._given_effects.row_blocks:
            self._job.check()
            columns = columns_of(rows)
            for index, predictor in enumerate(predictors[rows].T):
                sums[:, index] += curvatures[rows].T @ (columns * predictor[:, None])
        return sums

    def _centred(self, rows: slice) -> np.ndarray:
        return self._spins[rows] - self._given_effects.means.astype(np.float32)

    def hessian_blocks(self, curvatures: np.ndarray) -> np.ndarray:
        """As in the dense engine, once the effects have adjusted (a Schur complement)."""
        mixed = self._times_predictors(curvatures, self._centred)
        # In a spin's own star, its column holds the 1 that its field multiplies.
        spins = np.arange(len(mixed))
        mixed[spins, :, spins] = curvatures.T @ self._given_effects.predictors
        self._effect_inverses = np.linalg.inv(self._effect_hessians(curvatures))
        self._responses = -self._effect_inverses @ mixed
        return self._given_effects.hessian_blocks(curvatures) + mixed.mT @ self._responses

    def star_covariances(self, inverse_blocks: np.ndarray) -> np.ndarray:
        """The inverse blocks of the dense engine, with each star's effects after its spins."""
        mixed = self._responses @ inverse_blocks
        of_effects = self._effect_inverses + mixed @ self._responses.mT
        return np.block([[inverse_blocks, mixed.mT], [mixed, of_effects]])

    def effect_variances(self, covariances: np.ndarray) -> np.ndarray:
        """`[spin, predictor]`, for independent rows, from `star_covariances`."""
        # Q has half of each conditional. A coupling is in two of them, but an effect only in one.
        whole = np.einsum("iaa->ia", covariances)[:, len(covariances) :]
        return whole - np.einsum("iaa->ia", self._effect_inverses) / 2

    def influences(self, covariances: np.ndarray, rows: slice) -> np.ndarray:
        """`[row, spin, parameter]`: how a sample of weight 1 moves each star, at the last `theta`.

        Args:
            covariances: from `star_covariances`.
            rows: of the first completion.
        """
        spins = np.arange(len(covariances))
        centred = self._centred(rows)
        predictors = self._given_effects.predictors[rows]
        fields = centred @ off_diagonal(self._theta) + self._theta.diagonal()
        slopes = (np.tanh(fields + predictors @ self._effects) - self._spins[rows]) / 2
        covariances = covariances.astype(np.float32)
        moves = np.hstack([centred, predictors]) @ covariances
        # In a spin's own star, its column holds the 1 that its field multiplies.
        moves += (1 - centred.T)[:, :, None] * covariances[spins, spins][:, None]
        return moves.transpose(1, 0, 2) * slopes[:, :, None].astype(np.float32)

    def shifts(self, variances: np.ndarray | None = None) -> Shifts | None:
        """The last effects, in the predictors' own units. `variances` is `[spin, predictor]`."""
        if not self._effects.size:
            return None
        stderr = np.zeros(self._effects.shape) if variances is None else np.sqrt(variances).T
        scales = self._scales[:, None]
        labels, centres, _ = self._predictors
        return Shifts(labels, centres, self._effects / scales, stderr / scales)
