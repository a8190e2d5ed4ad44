"""Checks of a fit of real data: the bootstrap, the model check and the comparison of groups."""
