"""Models and samples as files."""

import json
import os
from collections.abc import Hashable
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

from isingviz.base.errors import InputError
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.names import Names
from isingviz.core.samples import Samples
from isingviz.io.files import atomic
from isingviz.io.saved.fits import save_fit
from isingviz.io.write.tables import edge_table, term_table, to_networkx

FORMATS = ("table", "edges", "lanl", "graphml", "bqm", "json")
_BY_SUFFIX = {".graphml": "graphml", ".json": "json"}


def write_model(
    result: Fit | Model, path: str | os.PathLike[str], format: str | None = None
) -> None:
    """Write any of `FORMATS`: by default json or graphml if the name ends so, and otherwise a table of terms."""
    format = format or _BY_SUFFIX.get(Path(path).suffix.lower(), "table")
    fit = result if isinstance(result, Fit) else Fit(result, "given", 0)
    model = fit.model
    if format not in FORMATS:
        raise InputError(f"format must be one of {', '.join(FORMATS)}, not {format!r}.")
    if model.order > 2 and format not in ("table", "json"):
        raise InputError(
            f"The {format} format holds pairs only, and this model has larger terms; write a table."
        )
    if format == "json":
        return save_fit(fit, path)
    with atomic(path) as temporary:
        if format == "graphml":
            nx.write_graphml(nx.relabel_nodes(to_networkx(fit), _xml_names(model.names)), temporary)
        elif format == "bqm":
            from isingviz.io.bqm import to_bqm  # dimod is slow to import

            temporary.write_text(json.dumps(to_bqm(model).to_serializable()))
        elif format == "lanl":
            pd.DataFrame(model.J + np.diag(model.h)).to_csv(temporary, index=False, header=False)
        else:
            write_table(edge_table(fit) if format == "edges" else term_table(fit), temporary)


def write_table(table: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """As CSV, compressed if the name ends so, with names that a spreadsheet will not run."""
    check_text_name(path)
    names = {column: table[column].map(as_text) for column in table if column.startswith("spin_")}
    with atomic(path) as temporary:
        table.assign(**names).to_csv(temporary, index=False)


def check_text_name(path: str | os.PathLike[str]) -> None:
    if (suffix := Path(path).suffix.lower()) in (
        ".xlsx",
        ".xls",
        ".parquet",
        ".npy",
        ".npz",
        ".mat",
    ):
        raise InputError(f"{suffix} files cannot be written; choose a name that ends in .csv.")


def _xml_names(names: Names) -> dict[Hashable, str]:
    texts = {
        name: "".join(char if char.isprintable() else " " for char in str(name)) for name in names
    }
    if len(set(texts.values())) < len(names):
        raise InputError("GraphML needs names that differ as text.")
    return texts


def write_samples(samples: Samples, path: str | os.PathLike[str], format: str = "table") -> None:
    """Write a header and a row of +-1 for each sample, or with format="lanl" the bare histogram."""
    if format not in ("table", "lanl") or (format == "lanl" and samples.n_missing):
        raise InputError(
            f"Samples are written as a table, or without missing cells as lanl; not as {format}."
        )
    if format == "lanl":
        samples = samples.pooled().merged()
        # Counts of 1, 2, 3... would read back as a running index.
        order = np.argsort(-samples.counts, kind="stable")
        samples = samples.take(order)
    check_text_name(path)
    names = text_names(samples.names)
    table = pd.DataFrame(samples.spins, columns=names, copy=False)
    if samples.n_missing:
        table = table.astype("Int8").mask(table == 0)
    if format == "lanl" or samples.n_samples > len(table):
        table.insert(0, "count", samples.counts, allow_duplicates=True)
    with atomic(path) as temporary:
        table.to_csv(temporary, index=False, header=format != "lanl")


def text_names(names: Names) -> list[str]:
    """For a header. Unnamed spins become s0, s1, ..., since other tools would take 0, 1, ... for data."""
    unnamed = names == tuple(range(len(names)))
    return [f"s{name}" if unnamed else as_text(name) for name in names]


def as_text(name: Hashable) -> str:
    """A name that a spreadsheet will not run as a formula."""
    text = str(name)
    return (
        f"'{text}"
        if isinstance(name, str) and text.startswith(("=", "+", "-", "@", "\t", "\r"))
        else text
    )
