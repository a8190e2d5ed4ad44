"""How well a model predicts samples."""

import numpy as np

from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.core.shifts import Shifts
from isingviz.inference.engines.dense import summed_dense_loss
from isingviz.inference.engines.sparse import summed_sparse_loss


def held_out_loss(model: Model, samples: Samples, shifts: Shifts | None = None) -> float:
    """The mean over samples and spins of -ln P(spin | the others)."""
    if shifts is not None or samples.rows.weights is not None:
        fields = samples.spins @ model.J + model.h
        if shifts is not None:
            fields += shifts.of_rows(samples.rows)
        losses = np.logaddexp(0, -2 * samples.spins * fields).mean(axis=1)
        return float(np.average(losses, weights=samples.rows.masses))
    summed_loss = summed_sparse_loss if model.order > 2 else summed_dense_loss
    return summed_loss(model, samples) / (samples.n_samples * samples.n_spins)
