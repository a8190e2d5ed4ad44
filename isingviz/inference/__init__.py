"""The inverse methods, and the engines that they share."""

from importlib import import_module
from pkgutil import iter_modules

from isingviz.inference.method import METHODS, Method, learn

__all__ = ["METHODS", "Method", "learn"]

# Importing a method's file registers it. Menus and help list these first, in this order.
_FIRST = ["auto", "predictive", "screening", "closed_form", "chow_liu", "likelihood", "mean_field"]
for _file in [*_FIRST, *(module.name for module in iter_modules(__path__))]:
    import_module(f"isingviz.inference.{_file}")
