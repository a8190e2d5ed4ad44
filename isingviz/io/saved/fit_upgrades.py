"""The steps from each older version of a saved fit to the next.

A step works on the plain document, and calls none of the package's types or constants: those may
change, and what an old file means may not.
"""

from isingviz.io.saved.documents import JsonObject


def fit_1_to_2(old: JsonObject) -> JsonObject:
    """Version 2 adds the variables, the structure, notes, shifts, and more on terms and caveats."""
    if old["options"].get("threshold"):
        old = _finish_threshold(old)
    model = {key: old[key] for key in ("names", "terms", "values", "ties", "layout")}
    # Version 1 did not keep the values that became -1 and +1.
    variables = [{"name": name, "kind": "binary", "levels": [-1.0, 1.0]} for name in old["names"]]
    # Only the closed form is certain to have been told a structure.
    structure = model if old["method"] == "closed-form" else None
    return old | {
        "variables": variables,
        "structure": structure,
        "term_caveats": [],
        "leading_caveats": [],
        "notes": [],
        "established": None,
        "smallest_cells": None,
        "shifts": None,
    }


def _finish_threshold(fit: JsonObject) -> JsonObject:
    """In version 1 a threshold dropped terms from the model and its errors, and nowhere else."""
    kept_terms = set(map(tuple, fit["terms"]))
    unreliable = [term for term in fit["unreliable"] if tuple(term) in kept_terms]
    fit = fit | {"unreliable": unreliable}

    matrix = fit["inverse_fisher"]
    if matrix is None:
        return fit
    new_number = {old: new for new, old in enumerate(sorted(set(fit["ties"])))}
    if all(parameter in new_number for parameter in matrix["rows"]):
        return fit  # the threshold dropped nothing
    return fit | {
        "ties": [new_number[parameter] for parameter in fit["ties"]],
        "inverse_fisher": _renumbered(matrix, new_number),
        "entropy": None,  # it is that of the model before the threshold
    }


def _renumbered(matrix: JsonObject, new_number: dict[int, int]) -> JsonObject:
    """The part of a sparse matrix whose rows and columns have a new number."""
    kept: JsonObject = {"rows": [], "columns": [], "values": []}
    for row, column, value in zip(matrix["rows"], matrix["columns"], matrix["values"], strict=True):
        if row in new_number and column in new_number:
            kept["rows"].append(new_number[row])
            kept["columns"].append(new_number[column])
            kept["values"].append(value)
    return kept
