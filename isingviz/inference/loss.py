"""How well a model predicts samples."""

from isingviz.inference.methods.predictive import held_out_loss

__all__ = ["held_out_loss"]
