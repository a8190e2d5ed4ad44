"""R's saved objects, through rdata: data frames and matrices, also within lists.

Only the chosen table is converted, a column at a time, since rdata's own conversion drops a
column's label and merges columns of the same name. Nothing in a file is ever run.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from isingviz.io.read import limits
from isingviz.io.read.formats.arrays import StoredArray, table_of_arrays
from isingviz.io.read.formats.parts import chosen_part
from isingviz.io.read.formats.stored_tables import stored_table, with_value_labels
from isingviz.io.read.options import ReadOptions
from isingviz.io.read.table import RawTable

RObject = Any  # a node of rdata's parsed tree
_VECTORS = ("LGL", "INT", "REAL", "STR")
_TIME_UNITS = {"Date": "D", "POSIXct": "s"}  # of the numbers in R's classes, since 1970


def read_r(path: Path, options: ReadOptions) -> RawTable:
    """A table within a list is named as in R, such as study$items."""
    import rdata

    parsed = rdata.parser.parse_file(path, extension=path.suffix.lower())
    reader = _Reader(options, options.encoding or parsed.extra.encoding or "utf-8")
    tables = dict(reader.tables_in(parsed.object, path.stem))
    node = chosen_part(tables, options.array, "data frame or matrix")
    return reader.frame(node) if _kind(node) == "VEC" else reader.matrix(node)


class _Reader:
    def __init__(self, options: ReadOptions, encoding: str) -> None:
        self._options = options
        self._encoding = encoding

    def tables_in(self, node: RObject, name: str) -> Iterator[tuple[str, RObject]]:
        if _kind(node) == "LIST":  # the named objects of a workspace
            for own_name, member in self._pairs(node):
                yield from self.tables_in(member, own_name)
        elif _kind(node) == "VEC" and "data.frame" in self._attribute(node, "class"):
            yield name, node
        elif _kind(node) == "VEC":
            names = self._attribute(node, "names")
            for place, member in enumerate(node.value):
                step = f"${names[place]}" if names and names[place] else f"[[{place + 1}]]"
                yield from self.tables_in(member, name + step)
        elif _kind(node) in _VECTORS and len(self._attribute(node, "dim")) == 2:
            yield name, node

    def frame(self, node: RObject) -> RawTable:
        columns = []
        labels = {}
        for name, column in zip(self._attribute(node, "names"), node.value, strict=True):
            if _kind(column) not in _VECTORS:  # a column of lists is no variable
                continue
            shape = self._attribute(column, "dim")
            if len(shape) == 2 and shape[1] != 1:
                columns.append(self._matrix_cells(column).add_prefix(f"{name}."))
                continue
            columns.append(self._column(column).rename(name))
            if label := self._attribute(column, "label"):
                labels[name] = str(label[0])
        cells = pd.concat(columns, axis=1) if columns else pd.DataFrame()
        row_names = self._attribute(node, "row.names")
        if row_names and isinstance(row_names[0], str):
            cells.index = row_names
        return stored_table(cells, self._options, labels)

    def matrix(self, node: RObject) -> RawTable:
        cells = self._matrix_cells(node)
        if isinstance(cells.columns, pd.RangeIndex) and isinstance(cells.index, pd.RangeIndex):
            stored = StoredArray(cells.shape, itemsize=1, load=cells.to_numpy)
            return table_of_arrays({"": stored}, ReadOptions(variables=self._options.variables))
        return stored_table(cells, self._options)

    def _matrix_cells(self, node: RObject) -> pd.DataFrame:
        shape = self._attribute(node, "dim")
        limits.check(n_rows=max(shape))
        dimnames = dict(self._pairs(node.attributes)).get("dimnames")
        row_names, names = (None, None) if dimnames is None else map(self._list, dimnames.value)
        values = self._values(node).reshape(shape, order="F")
        return pd.DataFrame(values, row_names or None, names or None)

    def _column(self, node: RObject) -> pd.Series:
        values = pd.Series(self._values(node))
        classes = self._attribute(node, "class")
        if "factor" in classes:
            levels = pd.Series(self._attribute(node, "levels"), dtype=object)
            words = levels.reindex(values - 1).reset_index(drop=True)
            return words.astype(pd.CategoricalDtype(levels.dropna(), "ordered" in classes))
        for name, unit in _TIME_UNITS.items():
            if name in classes:
                return pd.to_datetime(values, unit=unit, errors="coerce")
        if "integer64" in classes:  # whose bits R keeps in doubles, with the least for NA
            integers = pd.Series(values.to_numpy().view(np.int64))
            return integers.mask(integers == np.iinfo(np.int64).min)
        return self._as_labelled(values, node)

    def _as_labelled(self, values: pd.Series, node: RObject) -> pd.Series:
        """With the missing values and value labels that the package haven keeps."""
        if gap_codes := self._attribute(node, "na_values"):
            values = values.mask(values.isin(gap_codes))
        if gap_range := self._attribute(node, "na_range"):
            values = values.mask(values.between(*gap_range))
        codes = dict(self._pairs(node.attributes)).get("labels")
        if codes is None or not (words := self._attribute(codes, "names")):
            return values
        labels = dict(zip(self._list(codes), words, strict=True))
        return with_value_labels(values, labels, self._options)

    def _values(self, node: RObject) -> np.ndarray:
        """A vector, with NaN or None for NA."""
        if _kind(node) == "STR":
            return np.array([self._text(text) for text in node.value], object)
        if np.ma.is_masked(node.value):
            return node.value.astype(float).filled(np.nan)
        return np.asarray(node.value)

    def _list(self, node: RObject | None) -> list[Any]:
        is_vector = node is not None and _kind(node) in _VECTORS
        return self._values(node).tolist() if is_vector else []

    def _attribute(self, node: RObject, name: str) -> list[Any]:
        return self._list(dict(self._pairs(node.attributes)).get(name))

    def _pairs(self, node: RObject | None) -> Iterator[tuple[str, RObject]]:
        """The names and values in one of R's linked lists."""
        while node is not None and _kind(node) == "LIST":
            symbol = node.tag.referenced_object or node.tag
            value, node = node.value
            yield self._text(symbol.value), value

    def _text(self, node: RObject) -> Any:
        import rdata

        text = rdata.conversion.convert_char(node, default_encoding=self._encoding)
        if isinstance(text, bytes):
            raise UnicodeError(f"a text is not {self._encoding}")
        return text


def _kind(node: RObject) -> str:
    return str(node.info.type.name)
