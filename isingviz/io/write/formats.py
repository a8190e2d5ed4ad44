"""Models and samples as files. A new format for models is a writer here, in `MODEL_FORMATS`."""

import json
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import pandas as pd

from isingviz.base.errors import InputError
from isingviz.base.wording import listing
from isingviz.core.fit import Fit
from isingviz.core.model import Model
from isingviz.core.names import Names, is_unnamed
from isingviz.core.samples import Samples
from isingviz.io.files import FilePath, atomic
from isingviz.io.saved.fits import save_fit
from isingviz.io.suffixes import COMPRESSIONS, GRAPHML, JSON, TAB_SEPARATED, TABLE, FileKind
from isingviz.io.write.cells import spreadsheet_text
from isingviz.io.write.roles import with_role_columns
from isingviz.io.write.tables import edge_table, term_table, to_networkx

DEFAULT_FORMAT = "table"
SAMPLE_FORMATS = (DEFAULT_FORMAT, "lanl")


class ModelFormat(NamedTuple):
    """One way to write a model.

    Attributes:
        write: writes a fit to a path, whole or not at all.
        kind: the kind of file that it makes.
        suffixes: those, in lower case, that choose this format when none is named.
        pairs_only: whether it has no place for a term of three spins or more.
    """

    write: Callable[[Fit, FilePath], None]
    kind: FileKind = TABLE
    suffixes: tuple[str, ...] = ()
    pairs_only: bool = False


def write_model(result: Fit | Model, path: FilePath, format: str | None = None) -> None:
    """Write a model to a file, which is replaced only once it is complete.

    Args:
        result: a Fit or a Model.
        path: the file to write. A table is tab-separated if the name ends in .tsv, and compressed
            if .gz, .bz2, .xz or .zip follows. A name that promises another format is refused.
        format: table, edges, lanl, graphml, bqm or json. By default it is json or graphml if the
            name ends so, and otherwise a table of terms.
    """
    name = model_format(path, format)
    fit = Fit.of(result)
    if MODEL_FORMATS[name].pairs_only and fit.model.order > 2:
        raise InputError(
            f"The {name} format holds pairs only, and this model has larger terms; write a table."
        )
    MODEL_FORMATS[name].write(fit, path)


def model_format(path: FilePath, format: str | None) -> str:
    """The name of the format that `write_model` would write, if the file's name suits it."""
    name = format or format_of_suffix(path) or DEFAULT_FORMAT
    if name not in MODEL_FORMATS:
        raise InputError(f"format must be one of {', '.join(MODEL_FORMATS)}, not {name!r}.")
    MODEL_FORMATS[name].kind.check(path)
    return name


def format_of_suffix(path: FilePath) -> str | None:
    """The name of the format that a file's suffix stands for, if there is one."""
    suffix = Path(path).suffix.lower()
    return next((name for name, known in MODEL_FORMATS.items() if suffix in known.suffixes), None)


def _write_terms(fit: Fit, path: FilePath) -> None:
    write_table(term_table(fit), path)


def _write_edges(fit: Fit, path: FilePath) -> None:
    write_table(edge_table(fit), path)


def _write_matrix(fit: Fit, path: FilePath) -> None:
    """The couplings with the fields on the diagonal, as the LANL programs take them."""
    matrix = fit.model.J + np.diag(fit.model.h)
    _write_csv(pd.DataFrame(matrix), path, header=False)


def _write_graphml(fit: Fit, path: FilePath) -> None:
    graph = nx.relabel_nodes(to_networkx(fit), _xml_names(fit.model.names))
    with atomic(path) as temporary:
        nx.write_graphml(graph, temporary)


def _write_bqm(fit: Fit, path: FilePath) -> None:
    from isingviz.io.bqm import to_bqm  # dimod is slow to import

    with atomic(path) as temporary:
        temporary.write_text(json.dumps(to_bqm(fit.model).to_serializable()))


MODEL_FORMATS = {
    DEFAULT_FORMAT: ModelFormat(_write_terms),
    "edges": ModelFormat(_write_edges),
    "lanl": ModelFormat(_write_matrix, pairs_only=True),
    "graphml": ModelFormat(_write_graphml, GRAPHML, suffixes=(".graphml",), pairs_only=True),
    "bqm": ModelFormat(_write_bqm, JSON, pairs_only=True),
    "json": ModelFormat(save_fit, JSON, suffixes=(".json",)),
}


def write_samples(samples: Any, path: FilePath, format: str = DEFAULT_FORMAT) -> None:
    """Write samples in +-1 coding: as CSV, or tab-separated or compressed if the name ends so.

    Args:
        samples: `Samples`, or anything that they can be made from.
        path: the file to write.
        format: "table" is a header and the rows, with their counts if they have any. The group,
            covariates, weights, cluster and series are columns under their own names, for the same
            options of `read_samples`. "lanl" is the bare histogram, which has no place for those,
            or for a missing cell.
    """
    samples = Samples.of(samples)
    if format not in SAMPLE_FORMATS:
        raise InputError(f"The formats of samples are {listing(SAMPLE_FORMATS)}, not {format!r}.")
    is_histogram = format == "lanl"
    if is_histogram:
        samples = _histogram(samples)
    table = pd.DataFrame(samples.spins, columns=text_names(samples.names), copy=False)
    if samples.n_missing:
        table = table.astype("Int8").mask(table == 0)
    if is_histogram or samples.rows.is_counted:
        table.insert(0, "count", samples.counts, allow_duplicates=True)
    _write_csv(with_role_columns(table, samples.rows), path, header=not is_histogram)


def _histogram(samples: Samples) -> Samples:
    """The commonest row first, since counts of 1, 2, 3 would read back as a running index."""
    if samples.n_missing:
        raise InputError("The lanl format has no place for missing cells; write a table.")
    if samples.rows.roles:
        raise InputError(
            f"The lanl format has no place for the samples' {listing(samples.rows.roles)}; write a "
            "table."
        )
    merged = samples.merged()
    return merged.take(np.argsort(-merged.counts, kind="stable"))


def write_table(table: pd.DataFrame, path: FilePath) -> None:
    """Write a table without its index. Its texts stay text in a spreadsheet."""
    texts = table.select_dtypes(["object", "str"])
    as_text = table.copy()
    as_text[texts.columns] = texts.map(spreadsheet_text, na_action="ignore")
    _write_csv(as_text.rename(columns=spreadsheet_text), path, header=True)


def _write_csv(table: pd.DataFrame, path: FilePath, *, header: bool) -> None:
    """Separated and compressed as the name says."""
    separator = "\t" if TABLE.suffix_of(path) in TAB_SEPARATED else ","
    with atomic(path, TABLE) as temporary, temporary.open("wb") as file:
        table.to_csv(
            file, sep=separator, index=False, header=header, compression=_compression(Path(path))
        )


def _compression(path: Path) -> dict[str, Any] | None:
    """pandas's options. Two formats store the name, which must not be the temporary file's."""
    method = COMPRESSIONS.get(path.suffix.lower())
    stored_name = {"gzip": {"filename": path.stem}, "zip": {"archive_name": path.stem}}
    return None if method is None else {"method": method, **stored_name.get(method, {})}


def text_names(names: Names) -> list[str]:
    """For a header. Unnamed spins become s0, s1, ..., since other tools take 0, 1, ... for data."""
    if is_unnamed(names):
        return [f"s{position}" for position in names]
    return [spreadsheet_text(name) for name in names]


def _xml_names(names: Names) -> dict[Hashable, str]:
    """XML has no place for control characters."""
    texts = {}
    for name in names:
        texts[name] = "".join(char if char.isprintable() else " " for char in str(name))
    if len(set(texts.values())) < len(names):
        raise InputError("GraphML needs names that differ as text.")
    return texts
