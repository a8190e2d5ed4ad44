"""SPSS, Stata and SAS files, through pyreadstat. Values declared missing come as gaps."""

from pathlib import Path

from isingviz.io.read import limits
from isingviz.io.read.formats.stored_tables import stored_table, with_value_labels
from isingviz.io.read.options import ReadOptions
from isingviz.io.read.table import RawTable

# pyreadstat's function for each suffix.
STATISTICS_FORMATS = {
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".por": "read_por",
    ".dta": "read_dta",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}
_BYTES_OF_CELL = 8
_TRANSPORT_RECORD_BYTES = 80  # SAS pads its transport files to whole records


def read_statistics(path: Path, options: ReadOptions) -> RawTable:
    import pyreadstat

    suffix = path.suffix.lower()
    read = getattr(pyreadstat, STATISTICS_FORMATS[suffix])
    arguments = {}
    if options.encoding is not None and suffix != ".por":
        arguments["encoding"] = options.encoding
    catalogue = path.with_suffix(".sas7bcat")  # in which SAS keeps the value labels
    _, stated = read(path, metadataonly=True, **arguments)
    n_rows = stated.number_rows or 0  # which some formats do not state
    limits.check(n_rows=n_rows, n_bytes=n_rows * stated.number_columns * _BYTES_OF_CELL)

    cells, metadata = read(path, **arguments)
    if suffix == ".xpt" and path.stat().st_size % _TRANSPORT_RECORD_BYTES:
        raise ValueError("it ends in the middle of a record")
    value_labels = metadata.variable_value_labels
    if suffix == ".sas7bdat" and catalogue.exists():
        formats = pyreadstat.read_sas7bcat(catalogue, **arguments)[1].value_labels
        used = metadata.variable_to_label.items()
        value_labels = {name: formats[own] for name, own in used if own in formats}
    for name, labels in value_labels.items():
        cells[name] = with_value_labels(cells[name], labels, options)
    labels = {name: label for name, label in metadata.column_names_to_labels.items() if label}
    return stored_table(cells, options, labels)
