"""A whole fit as versioned JSON."""

from string import Formatter

import numpy as np
from scipy import sparse

from isingviz.base.wording import LeadingCaveat, MixingCaveat, TermCaveat, UnmeasuredCaveat
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.shifts import Predictor, Shifts
from isingviz.core.variable import Variable
from isingviz.io.files import FilePath
from isingviz.io.saved.documents import JsonObject, SavedFormat, as_label
from isingviz.io.saved.fit_upgrades import fit_1_to_2

_FORMAT = SavedFormat("fit", upgrades=(fit_1_to_2,))
# For whoever reads the file with another program.
_CODING = "P(s) ~ exp(sum of value * product of the term's spins), s = -1 or +1"
# A file has these keys only if the fit has such caveats.
_OPTIONAL_CAVEATS = {"unmeasured_caveats": UnmeasuredCaveat, "mixing_caveats": MixingCaveat}


def save_fit(fit: Fit, path: FilePath) -> None:
    """Write all of a fit as JSON, for `load_fit`.

    Args:
        fit: any fit. Names that are not text, numbers or tuples of those are saved as their text.
        path: the file to write or replace.
    """
    content = {
        "coding": _CODING,
        "method": fit.method,
        "n_samples": fit.n_samples,
        "options": fit.options,
        "caveats": fit.caveats,
        "term_caveats": _pack_term_caveats(fit.caveats),
        "leading_caveats": [text for text in fit.caveats if isinstance(text, LeadingCaveat)],
        "notes": fit.notes,
        "established": fit.established,
        "smallest_cells": fit.smallest_cells,
        "shifts": None if fit.shifts is None else fit.shifts._asdict(),
        "entropy": fit.entropy,
        "unreliable": fit.unreliable,
        "variables": list(map(_pack_variable, fit.variables)),
        **_pack_model(fit.model),
        "stderr": None if fit.stderr is None else fit.stderr.values,
        "nodewise": _pack_matrix(fit.nodewise),
        "inverse_fisher": _pack_matrix(fit.inverse_fisher),
        "structure": None if fit.structure is None else _pack_model(fit.structure),
    }
    for key, kind in _OPTIONAL_CAVEATS.items():
        caveats = [text for text in fit.caveats if isinstance(text, kind)]
        if caveats:
            content[key] = caveats
    _FORMAT.save(content, path)


def load_fit(path: FilePath) -> Fit:
    """The fit in a file that `save_fit` wrote, in this or any earlier release."""
    with _FORMAT.opened(path) as saved:
        model = _unpack_model(saved)
        variables = tuple(map(_unpack_variable, saved["variables"]))
        if len(variables) != model.n_spins:
            raise ValueError(f"it has {len(variables)} variables for {model.n_spins} spins")
        nodewise = _unpack_matrix(saved["nodewise"], model.n_spins)
        n_parameters = len(np.unique(model.ties))
        return Fit(
            model=model,
            method=str(saved["method"]),
            n_samples=int(saved["n_samples"]),
            options=dict(saved["options"]),
            stderr=None if saved["stderr"] is None else model.with_values(saved["stderr"]),
            caveats=_unpack_caveats(saved),
            nodewise=None if nodewise is None else nodewise.toarray(),
            entropy=None if saved["entropy"] is None else float(saved["entropy"]),
            inverse_fisher=_unpack_matrix(saved["inverse_fisher"], n_parameters),
            unreliable=list(map(tuple, saved["unreliable"])),
            structure=None if saved["structure"] is None else _unpack_model(saved["structure"]),
            variables=variables,
            notes=list(map(str, saved["notes"])),
            established=_unpack_by_term(saved["established"], bool, model),
            smallest_cells=_unpack_by_term(saved["smallest_cells"], np.int64, model),
            shifts=_unpack_shifts(saved["shifts"], model.n_spins),
        )


def _pack_model(model: Model) -> JsonObject:
    return {
        "names": model.names,
        "terms": list(model.terms),
        "values": model.values,
        "ties": model.ties,
        "layout": model.layout,
    }


def _unpack_model(packed: JsonObject) -> Model:
    names = list(map(as_label, packed["names"]))
    # Through the constructor, which checks each term.
    members = Model(dict.fromkeys(map(tuple, packed["terms"]), 0.0), names=names).members
    ties = np.array(packed["ties"], np.int64).reshape(len(members))
    layout = None
    if packed["layout"] is not None:
        layout = np.array(packed["layout"], float).reshape(len(names), 2)
    return Model.from_members(
        members, packed["values"], len(names), names=names, ties=ties, layout=layout
    )


def _unpack_by_term(packed: list | None, dtype: type, model: Model) -> np.ndarray | None:
    return None if packed is None else np.array(packed, dtype).reshape(len(model.values))


def _unpack_shifts(packed: JsonObject | None, n_spins: int) -> Shifts | None:
    if packed is None:
        return None
    predictors = _unpack_predictors(packed["predictors"])
    shape = (len(predictors), n_spins)
    reliable = packed.get("reliable")
    return Shifts(
        predictors,
        centres=np.array(packed["centres"], float).reshape(len(predictors)),
        values=np.array(packed["values"], float).reshape(shape),
        stderr=np.array(packed["stderr"], float).reshape(shape),
        reliable=None if reliable is None else np.array(reliable, bool).reshape(shape),
        references=_unpack_predictors(packed.get("references", ())),
    )


def _unpack_predictors(packed: list) -> tuple[Predictor, ...]:
    return tuple(Predictor(str(name), str(level)) for name, level in packed)


def _pack_variable(variable: Variable) -> JsonObject:
    packed = variable._asdict()
    if not variable.label:
        del packed["label"]
    return packed


def _unpack_variable(packed: JsonObject) -> Variable:
    return Variable(
        name=as_label(packed["name"]),
        kind=str(packed["kind"]),
        levels=tuple(packed["levels"]),
        label=str(packed.get("label", "")),
    )


def _pack_term_caveats(caveats: list[str]) -> list[JsonObject]:
    """What a later threshold needs to write again the caveats that list terms."""
    return [
        {"template": caveat.template, "terms": caveat.terms}
        for caveat in caveats
        if isinstance(caveat, TermCaveat)
    ]


def _unpack_caveats(saved: JsonObject) -> list[str]:
    sentences = saved["caveats"]
    special = [
        *map(_unpack_term_caveat, saved["term_caveats"]),
        *map(LeadingCaveat, saved["leading_caveats"]),
        *(kind(text) for key, kind in _OPTIONAL_CAVEATS.items() for text in saved.get(key, ())),
    ]
    by_text = {str(caveat): caveat for caveat in special}
    return [by_text.get(sentence, sentence) for sentence in map(str, sentences)]


def _unpack_term_caveat(packed: JsonObject) -> TermCaveat:
    template = packed["template"]
    # A file may come from anyone, and `str.format` can read attributes and pad to any width.
    for _, field, format_spec, _ in Formatter().parse(template):
        if format_spec or field not in (None, "terms", "count"):
            raise ValueError("a caveat's template holds more than {terms} and {count}")
    return TermCaveat(template, (tuple(map(as_label, term)) for term in packed["terms"]))


def _pack_matrix(matrix: np.ndarray | sparse.csr_array | None) -> JsonObject | None:
    if matrix is None:
        return None
    entries = sparse.coo_array(matrix)
    return {"rows": entries.row, "columns": entries.col, "values": entries.data}


def _unpack_matrix(packed: JsonObject | None, size: int) -> sparse.csr_array | None:
    if packed is None:
        return None
    rows = np.array(packed["rows"], np.int64)
    columns = np.array(packed["columns"], np.int64)
    values = np.array(packed["values"], float)
    return sparse.coo_array((values, (rows, columns)), shape=(size, size)).tocsr()
