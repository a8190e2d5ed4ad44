"""The workbench for the inverse Ising problem.

Throughout, P(s) ~ exp(+sum g phi(s)) with s = +-1.
"""

import lazy_loader

# The public names are listed in __init__.pyi and load on first use, so the command starts at once.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
