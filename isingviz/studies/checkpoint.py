"""Finished trials on disk, each under a digest of everything that decides its outcome."""

import hashlib
import io
import os
import sqlite3
from functools import cache
from pathlib import Path

import numpy as np

from isingviz.base.errors import InputError
from isingviz.studies.trial import Outcome, Trial


class Checkpoint:
    """An SQLite file, so that a killed study loses at most the trial being written. With no path, it keeps nothing."""

    def __init__(self, path: str | os.PathLike[str] | None) -> None:
        self._database = None
        if path is None:
            return
        try:
            self._database = sqlite3.connect(
                Path(path).expanduser(), timeout=60, isolation_level=None
            )
            self._database.execute("PRAGMA synchronous = NORMAL")
            self._database.execute(
                "CREATE TABLE IF NOT EXISTS isingviz_trials (digest BLOB PRIMARY KEY, outcome BLOB)"
            )
        except sqlite3.Error as error:
            self.close()
            raise InputError(f"{path} cannot serve as a checkpoint: {error}.") from None

    def get(self, trial: Trial) -> Outcome | None:
        query = "SELECT outcome FROM isingviz_trials WHERE digest = ?"
        row = self._database and self._database.execute(query, [_digest(trial)]).fetchone()
        return Outcome(**np.load(io.BytesIO(row[0]), allow_pickle=False)) if row else None

    def put(self, trial: Trial, outcome: Outcome) -> Outcome:
        if self._database is not None:
            np.savez(content := io.BytesIO(), **outcome._asdict())
            self._database.execute(
                "REPLACE INTO isingviz_trials VALUES (?, ?)", [_digest(trial), content.getvalue()]
            )
        return outcome

    def close(self) -> None:
        if self._database is not None:
            self._database.close()


def _digest(trial: Trial) -> bytes:
    model = trial.model
    fields = vars(trial) | {
        "model": (model.n_spins, model.members.shape),
        "options": sorted(trial.options.items()),
    }
    arrays = (array.tobytes() for array in (model.members, model.values, model.ties))
    return hashlib.sha256(b"".join([_code_digest(), repr(fields).encode(), *arrays])).digest()


@cache
def _code_digest() -> bytes:
    """Another version of the methods, or of numpy's generators, gives other outcomes."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(
        b"".join([np.__version__.encode(), *map(Path.read_bytes, sources)])
    ).digest()
