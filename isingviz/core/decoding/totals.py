"""Columns that only add up the variables, as the sum score of a questionnaire does."""

import numpy as np
import pandas as pd

# Limits on the work.
_ROWS_COMPARED = 2000
_MOST_SPINS_SOLVED = 200


def is_total(cells: pd.Series, spins: np.ndarray) -> bool:
    """Whether a column counts each row's +1 in all or some variables, some perhaps reversed."""
    step = -(-len(cells) // _ROWS_COMPARED)
    totals = pd.to_numeric(cells.iloc[::step], errors="coerce").to_numpy(float, na_value=np.nan)
    is_known = np.isfinite(totals)
    totals = totals[is_known]
    is_up = spins[::step][is_known] > 0
    # Any numbers fit so few rows.
    if len(totals) <= 2 * min(spins.shape[1] + 1, _MOST_SPINS_SOLVED) or not np.ptp(totals):
        return False
    if not np.ptp(totals - is_up.sum(axis=1)):
        return True
    if spins.shape[1] > _MOST_SPINS_SOLVED or np.ptp(totals) > spins.shape[1]:
        return False
    design = np.column_stack([is_up, np.ones(len(totals))])
    return bool(np.allclose(design @ np.linalg.lstsq(design, totals)[0], totals, rtol=0))
