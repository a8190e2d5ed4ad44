"""A whole fit as versioned JSON."""

from typing import Any

import numpy as np
from scipy import sparse

from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.io.saved.documents import Source, as_label, save_document, saved_document

VERSION = 1


def save_fit(fit: Fit, path: Source) -> None:
    model = fit.model
    content = {
        "coding": "P(s) ~ exp(sum of value * product of the term's spins), s = -1 or +1",
        **{
            name: getattr(fit, name)
            for name in ("method", "n_samples", "options", "caveats", "entropy", "unreliable")
        },
        **{name: getattr(model, name) for name in ("names", "values", "ties", "layout")},
        "terms": list(model.terms),
        "stderr": fit.stderr and fit.stderr.values,
        "nodewise": _packed(fit.nodewise),
        "inverse_fisher": _packed(fit.inverse_fisher),
    }
    save_document("fit", VERSION, content, path)


def load_fit(path: Source) -> Fit:
    with saved_document("fit", VERSION, path) as saved:
        names, layout = (
            list(map(as_label, saved["names"])),
            saved["layout"] and np.array(saved["layout"], float),
        )
        members = Model(dict.fromkeys(map(tuple, saved["terms"]), 0.0), names=names).members
        ties = np.array(saved["ties"], np.int64).reshape(len(members))
        model = Model.from_members(
            members, saved["values"], len(names), names=names, ties=ties, layout=layout
        )
        nodewise = _unpacked(saved["nodewise"], model.n_spins)
        return Fit(
            model,
            str(saved["method"]),
            int(saved["n_samples"]),
            dict(saved["options"]),
            None if saved["stderr"] is None else model.with_values(saved["stderr"]),
            list(map(str, saved["caveats"])),
            None if nodewise is None else nodewise.toarray(),
            saved["entropy"],
            _unpacked(saved["inverse_fisher"], len(np.unique(ties))),
            list(map(tuple, saved["unreliable"])),
        )


def _packed(matrix: Any) -> dict[str, np.ndarray] | None:
    if matrix is None:
        return None
    entries = sparse.coo_array(matrix)
    return {"rows": entries.row, "columns": entries.col, "values": entries.data}


def _unpacked(packed: dict[str, list[float]] | None, size: int) -> sparse.csr_array | None:
    if packed is None:
        return None
    places = (np.array(packed[axis], np.int64) for axis in ("rows", "columns"))
    return sparse.coo_array(
        (np.array(packed["values"], float), tuple(places)), (size, size)
    ).tocsr()
