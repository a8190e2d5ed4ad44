"""What it costs that rows come in clusters."""

import numpy as np

from isingviz.core.rows import Dependence, Rows

_MOST_MEASURED = 64  # variables; a limit on the work


def cluster_dependence(spins: np.ndarray, rows: Rows, cluster: np.ndarray) -> Dependence:
    """The design effects of a typical pair and a typical spin. A fit measures each term's own."""
    masses = rows.masses
    centred = spins[:, :_MOST_MEASURED].T.astype(float)
    centred -= np.average(centred, axis=1, weights=masses)[:, None]

    def typical_design_effect(statistics: np.ndarray) -> float:
        effects = [1.0] if not len(statistics) else []
        for values in statistics:
            deviations = masses * (values - np.average(values, weights=masses))
            by_cluster = np.bincount(cluster, deviations)
            effects.append(by_cluster @ by_cluster / (deviations**2 @ (1 / rows.counts) + 1e-12))
        return max(1.0, float(np.median(effects)))

    return Dependence(
        inflation=typical_design_effect(centred[1:] * centred[:-1]),
        field_inflation=typical_design_effect(centred),
    )
