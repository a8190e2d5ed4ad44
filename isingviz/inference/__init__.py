"""The inverse methods, and the engines that they share."""

from importlib import import_module

from isingviz.inference.method import METHODS, Method, learn

__all__ = ["METHODS", "Method", "learn"]

# Importing a method's file registers it. Menus and help list the methods in this order.
for _file in (
    "auto",
    "predictive",
    "screening",
    "closed_form",
    "chow_liu",
    "likelihood",
    "mean_field",
    "expansion",
    "neighbourhoods",
):
    import_module(f"isingviz.inference.{_file}")
