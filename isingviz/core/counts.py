"""How often each state of small clusters occurs: all that a closed form needs of the samples."""

from dataclasses import dataclass, field

import numpy as np

from isingviz.core.model import Model
from isingviz.core.names import Names
from isingviz.core.rows import Dependence
from isingviz.core.variable import Variables


@dataclass(frozen=True, eq=False)
class Counts:
    """`tables[cluster, state]` counts the states of the spins in `clusters[cluster]`.

    Bit k of a state is set where the cluster's k-th spin is -1. A cluster may be padded with -1, a
    spin that is always +1. A periodic chain has one table, pooled over all of its cells.
    """

    structure: Model
    clusters: np.ndarray
    tables: np.ndarray
    n_samples: int
    caveats: list[str] = field(default_factory=list)
    dependence: Dependence = field(default_factory=Dependence)

    @property
    def names(self) -> Names:
        return self.structure.names

    @property
    def variables(self) -> Variables:
        return self.structure.variables

    def __repr__(self) -> str:
        return (
            f"<Counts: {self.n_samples:,} samples of {len(self.names):,} spins, "
            f"in {len(self.tables):,} tables>"
        )
