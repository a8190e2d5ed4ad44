"""Where the search starts: the couplings that stand out in a rough RPLE fit.

Starting from no couplings needs up to 1.6 times more samples, since early false ones are hard to
undo. The start may hold too many, because pruning comes first.
"""

import numpy as np

from isingviz.base.job import Job
from isingviz.inference.engines.design import PSEUDO_LIKELIHOOD
from isingviz.inference.engines.features import Features
from isingviz.inference.engines.nodewise import Regression, penalty_level, regress

_RPLE_PENALTY = 0.2  # RPLE's default
_LEAST_Z = 3  # standard errors of an uncoupled pair, by which a coupling must stand out; tuned
# Among many spins, the time goes into couplings that are mere noise. A higher penalty keeps them
# out, and the bar falls by the shrinkage that it causes. Both were tuned for speed.
_MANY_SPINS = 200
_EXTRA_PENALTY_Z = 1.0


def starting_terms(
    features: Features, n_effective: float, job: Job
) -> tuple[np.ndarray, np.ndarray]:
    """The `members` of the couplings, and the values of all fields and then of those couplings."""
    n_spins = features.n_spins
    noise = 1 / np.sqrt(n_effective)
    extra_z = _EXTRA_PENALTY_Z if n_spins > _MANY_SPINS else 0.0
    rough_rple = Regression(
        design=features.design,
        targets=np.arange(n_spins),
        allowed=features.candidates(),
        loss=PSEUDO_LIKELIHOOD,
        penalty=penalty_level(_RPLE_PENALTY, n_spins, n_effective) + extra_z * noise,
        tolerance=noise,
        rough=True,
    )
    members, values = features.averaged(regress(rough_rple, job).nodewise)

    # The last entry serves the -1 that pads `members`.
    spin_variances = np.append(1 - features.design.means(n_spins) ** 2, 1)
    z = np.abs(values) * np.sqrt(n_effective * spin_variances[members].prod(axis=1))
    kept = z > _LEAST_Z - extra_z
    kept[:n_spins] = True  # the fields
    return members[kept][n_spins:], values[kept]
