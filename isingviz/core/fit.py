"""The result of an inverse method."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from isingviz.core import display
from isingviz.core.model import Model, Term

if TYPE_CHECKING:
    from scipy import sparse


@dataclass(frozen=True, eq=False)
class Fit:
    """A learned model, with what a reader needs to judge it.

    Attributes:
        stderr: standard errors on the same terms as `model`, where the method gives them.
        caveats: sentences for the user.
        nodewise: for node-wise methods, row i is spin i's own fit, with its field on the diagonal, before
            symmetrising and thresholding.
        entropy: of the fitted distribution, in nats, where the method gives it.
        inverse_fisher: n_samples times the covariance of the parameters, numbered as in `model.ties`.
        unreliable: the terms whose intervals cannot be trusted; a caveat says why.
        n_samples: how many the method used.
    """

    model: Model
    method: str
    n_samples: int
    options: dict[str, Any] = field(default_factory=dict)
    stderr: Model | None = None
    caveats: list[str] = field(default_factory=list)
    nodewise: np.ndarray | None = None
    entropy: float | None = None
    inverse_fisher: "sparse.csr_array | None" = None
    unreliable: list[Term] = field(default_factory=list)

    @property
    def edges(self) -> list[tuple[int, int]]:
        """The index pairs i < j with a non-zero coupling."""
        return self.model.edges

    def thresholded(self, threshold: float) -> "Fit":
        """The fit without the couplings of size `threshold` or less; fields always stay."""
        if not threshold:
            return self
        kept = (self.model.orders == 1) | (np.abs(self.model.values) > threshold)
        stderr = None if self.stderr is None else self.stderr.with_terms(kept)
        options = {**self.options, "threshold": threshold}
        return replace(self, model=self.model.with_terms(kept), stderr=stderr, options=options)

    def __repr__(self) -> str:
        size = (
            f"{self.model.n_spins:,} spins, {self.n_samples:,} samples, {len(self.edges):,} edges"
        )
        return "\n".join([f"<Fit by {self.method}: {size}>", *self.caveats])

    def _repr_html_(self) -> str:
        heading = repr(self).partition("\n")[0]
        return display.summary(
            [heading.strip("<>"), *self.caveats], display.strongest_terms(self.model, self.stderr)
        )
