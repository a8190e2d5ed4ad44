"""The columns that describe the rows, written so that `read_samples` gives the same rows back."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from isingviz.base.errors import InputError
from isingviz.core.decoding.cells import meaning
from isingviz.core.rows import Rows
from isingviz.io.write.cells import spreadsheet_text

_LABELLING_ROLES = ("cluster", "series")  # of which only the sameness of rows matters


def with_role_columns(table: pd.DataFrame, rows: Rows) -> pd.DataFrame:
    """The table, and then those columns. One that has several roles is written once."""
    columns: dict[str, pd.Series] = {}
    for role, name, column in _role_columns(rows):
        heading = spreadsheet_text(name)
        if heading in columns and _serves_as(columns[heading], role, column):
            continue
        if heading in columns or heading in table:
            raise InputError(
                f"Two columns would be named {name}. Give the `{role}` another name, as that of a "
                "pandas Series or of a table's column."
            )
        columns[heading] = column
    return pd.concat([table, pd.DataFrame(columns)], axis=1) if columns else table


def _role_columns(rows: Rows) -> Iterator[tuple[str, str, pd.Series]]:
    """Each one's role, name and cells. Clusters and series are known only by their numbers."""
    if rows.group is not None:
        labels = pd.Categorical.from_codes(rows.group.codes, pd.Index(rows.group.labels))
        yield "group", rows.group.column, pd.Series(labels).map(_label_text, na_action="ignore")
    if rows.covariates is not None:
        for name, column in rows.covariates.reset_index(drop=True).items():
            is_categorical = hasattr(column, "cat")
            yield "covariates", str(name), _as_categories(column) if is_categorical else column
    for role in ("weights", *_LABELLING_ROLES):
        values = getattr(rows, role)
        if values is not None:
            yield role, rows.column_names.get(role, role), pd.Series(values)


def _as_categories(column: pd.Series) -> pd.Series:
    """Over two numbers would read back as a numeric covariate, so they become words: "dose 5"."""
    labels = column.cat.categories
    if len(labels) > 2 and any(map(_is_number, labels)):
        column = column.cat.rename_categories([f"{column.name} {label}" for label in labels])
    return column.map(_label_text, na_action="ignore")


def _label_text(label: str) -> str:
    return label if _is_number(label) else spreadsheet_text(label)


def _is_number(label: str) -> bool:
    return isinstance(meaning(label), float)


def _serves_as(written: pd.Series, role: str, wanted: pd.Series) -> bool:
    """Whether a column that is written already would read back as `wanted`."""
    if role in _LABELLING_ROLES:
        return np.array_equal(written.factorize()[0], wanted.factorize()[0])
    return role == "weights" and pd.to_numeric(written.astype(object), "coerce").eq(wanted).all()
