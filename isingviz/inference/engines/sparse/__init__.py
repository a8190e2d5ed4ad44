"""The joint pseudo-likelihood of a sparse model."""
