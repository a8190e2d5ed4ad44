"""The checkpoint's file."""

import io
import os
import sqlite3
from pathlib import Path

import numpy as np

from isingviz.base.errors import InputError
from isingviz.studies.checkpoint.digest import TrialDigests
from isingviz.studies.trial import Outcome, Trial

_LOCK_WAIT_SECONDS = 60  # for another study that writes to the same file
_CREATE = "CREATE TABLE IF NOT EXISTS isingviz_trials (digest BLOB PRIMARY KEY, outcome BLOB)"
_SELECT = "SELECT outcome FROM isingviz_trials WHERE digest = ?"
_REPLACE = "REPLACE INTO isingviz_trials VALUES (?, ?)"


class Checkpoint:
    """An SQLite file, so that a killed study loses at most the trial being written.

    With no path, it keeps nothing and costs nothing.
    """

    def __init__(self, path: str | os.PathLike[str] | None) -> None:
        self._digests = TrialDigests()
        self._database = None if path is None else _open(path)

    def get(self, trial: Trial) -> Outcome | None:
        if self._database is None:
            return None
        row = self._database.execute(_SELECT, [self._digests.of(trial)]).fetchone()
        if row is None:
            return None
        arrays = np.load(io.BytesIO(row[0]), allow_pickle=False)
        return Outcome(**arrays)

    def put(self, trial: Trial, outcome: Outcome) -> None:
        if self._database is None:
            return
        content = io.BytesIO()
        np.savez(content, **outcome._asdict())
        self._database.execute(_REPLACE, [self._digests.of(trial), content.getvalue()])

    def close(self) -> None:
        if self._database is not None:
            self._database.close()


def _open(path: str | os.PathLike[str]) -> sqlite3.Connection:
    database = None
    try:
        # Without an isolation level, each statement is committed at once.
        database = sqlite3.connect(
            Path(path).expanduser(), timeout=_LOCK_WAIT_SECONDS, isolation_level=None
        )
        database.execute("PRAGMA synchronous = NORMAL")
        database.execute(_CREATE)
    except sqlite3.Error as error:
        if database is not None:
            database.close()
        raise InputError(f"{path} cannot serve as a checkpoint: {error}.") from None
    return database
