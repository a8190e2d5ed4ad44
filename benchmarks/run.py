"""Run all the benchmarks, or those named: python benchmarks/run.py fitting pages"""

import importlib
import os
import sys

ALL = [
    "fitting",
    "auto",
    "dense",
    "many_groups",
    "centrality",
    "comparisons",
    "sampling",
    "annealer",
    "annealer_file",
    "closed_form",
    "own_data",
    "sample_size",
    "pages",
    "classroom",
    "wide",
]

# These would hold the peers' BLAS to an older processor's code.
for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(name, None)

for name in sys.argv[1:] or ALL:
    importlib.import_module(name).main()
