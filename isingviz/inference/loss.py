"""How well a model predicts samples."""

from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.inference.engines.dense import summed_dense_loss
from isingviz.inference.engines.sparse import summed_sparse_loss


def held_out_loss(model: Model, samples: Samples) -> float:
    """The mean over samples and spins of -ln P(spin | the others)."""
    summed_loss = summed_sparse_loss if model.order > 2 else summed_dense_loss
    return summed_loss(model, samples) / (samples.n_samples * samples.n_spins)
