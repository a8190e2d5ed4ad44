"""One file for each family of methods. A new file here is found without being listed."""

from importlib import import_module
from pkgutil import iter_modules

# Importing a file registers its methods. Menus and help show these first, in this order.
_LISTED_FIRST = [
    "auto",
    "predictive",
    "screening",
    "closed_form",
    "chow_liu",
    "likelihood",
    "mean_field",
]

for _name in [*_LISTED_FIRST, *(module.name for module in iter_modules(__path__))]:
    import_module(f"{__name__}.{_name}")
