"""Finished trials on disk, each under a digest of everything that decides its outcome.

`store` is the file, and `digest` says what a trial's key covers. For the user's own method that
takes a `fingerprint` of live objects, which follows what their `bytecode` refers to for as long as
its `origin` is the user's.
"""

from isingviz.studies.checkpoint.store import Checkpoint

__all__ = ["Checkpoint"]
