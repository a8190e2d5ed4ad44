"""The columns that describe the rows: their group, covariates, weight, cluster and series."""

from typing import Any

import pandas as pd

from isingviz.base.errors import InputError
from isingviz.io.read.options import ReadOptions
from isingviz.io.read.table import RawTable

_COVARIATE = "covariate"  # each is set aside as a role of its own, with its number


def set_roles_aside(table: RawTable, options: ReadOptions) -> RawTable:
    """One column may have several roles, as a person may be both a cluster and a series."""
    names = {role: table.column_named(column) for role, column in options.role_columns.items()}
    for place, name in enumerate(table.columns_named(options.covariates)):
        names[f"{_COVARIATE} {place}"] = name
    shifting = [name for role, name in names.items() if role.startswith(("group", _COVARIATE))]
    if len(set(shifting)) < len(shifting):
        raise InputError("A column is named twice. Keep it in `group` or in `covariates`, once.")
    return table.set_all_aside(names) if names else table


def roles_of(table: RawTable, options: ReadOptions) -> dict[str, Any]:
    """What was set aside, as `Samples` takes it."""
    roles: dict[str, Any] = {role: table.column_for(role) for role in options.role_columns}
    if options.covariates:
        covariates = [role for role in table.aside if role.startswith(_COVARIATE)]
        columns: list[Any] = [table.column_for(role) for role in covariates]
        roles["covariates"] = pd.concat(columns, axis=1)
    return roles
