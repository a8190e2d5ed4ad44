"""All numba code: arrays in, arrays out; serial, free of the GIL and cached on disk.

Nothing here imports the rest of the package, and nothing checks bounds. `compiling.py` has the
decorators with which to write a kernel, and `lanes` the vector type of the hot loops.
"""

from isingviz.kernels.compiling import is_compiling

__all__ = ["is_compiling"]
