"""The inverse methods.

`method.py` says what a method is, and `learning.py` has `learn`. `methods/` holds the methods,
which choose what to fit and word the caveats. `engines/` does their numerical work.
"""

from isingviz.inference import methods  # noqa: F401  (importing them fills METHODS)
from isingviz.inference.learning import learn
from isingviz.inference.method import METHODS, Method

__all__ = ["METHODS", "Method", "learn"]
