"""JSON documents, and the envelope of those that isingviz saves.

A saved document names its `format` and `version`. Each kind has one reader, which knows only the
current version: an older document first passes through one upgrade for each version that it lacks.
To change a format, append an upgrade to its `SavedFormat`, which raises the version, and add a file
of the new version to tests/saved/.
"""

import json
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from isingviz.base.errors import InputError, require_count
from isingviz.io.files import FilePath, atomic
from isingviz.io.suffixes import JSON

JsonObject = dict[str, Any]
MAX_JSON_BYTES = 2**29  # a limit on memory, since a document is parsed whole
# What reading a document raises where an entry is missing, or of the wrong type or size.
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)


@dataclass(frozen=True)
class SavedFormat:
    """One kind of saved document.

    Attributes:
        kind: what it holds, such as "fit".
        upgrades: the first turns a document of version 1 into one of version 2, and so on.
    """

    kind: str
    upgrades: tuple[Callable[[JsonObject], JsonObject], ...] = ()

    @property
    def version(self) -> int:
        """The version that is written."""
        return len(self.upgrades) + 1

    @property
    def _tag(self) -> str:
        return f"isingviz-{self.kind}"

    def save(self, content: JsonObject, path: FilePath) -> None:
        document = {"format": self._tag, "version": self.version, **content}
        with atomic(path, JSON) as temporary:
            temporary.write_text(json.dumps(document, allow_nan=False, default=_plain))

    @contextmanager
    def opened(self, path: FilePath) -> Iterator[JsonObject]:
        """The file's document, in the current version.

        Whatever proves to be amiss with it within the `with` block becomes one clear error.
        """
        document = read_json(path)
        name = Path(path).name
        if document.get("format") != self._tag:
            raise InputError(f"{name} is not a saved {self.kind}.")
        with _malformed_as(f"{name} is damaged"):
            version = require_count("its version", document["version"])
        if version > self.version:
            raise InputError(f"{name} has format version {version}; upgrade isingviz to open it.")
        with _malformed_as(f"{name} is damaged"):
            for upgrade in self.upgrades[version - 1 :]:
                document = upgrade(document)
            yield document


@contextmanager
def foreign_document(source: FilePath, expected: str) -> Iterator[JsonObject]:
    """Another program's document, which should hold what `expected` says in words.

    Whatever proves to be amiss with it within the `with` block becomes one clear error.
    """
    document = read_json(source)
    with _malformed_as(f"{Path(source).name} does not hold {expected}"):
        yield document


def read_json(source: FilePath) -> JsonObject:
    """The object that a JSON file holds."""
    path = Path(source).expanduser()
    if path.stat().st_size > MAX_JSON_BYTES:
        raise InputError(
            f"JSON files are limited to {MAX_JSON_BYTES // 2**20} MiB, and {path.name} is larger."
        )
    try:
        document = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path.name} is not valid JSON: {error}") from None
    if not isinstance(document, dict):
        raise InputError(f"{path.name} is JSON, but not of a kind that isingviz reads.")
    return document


def as_label(value: Any) -> Hashable:
    """The name of a spin or qubit as it was written, since JSON turns tuples into lists."""
    return tuple(map(as_label, value)) if isinstance(value, list) else value


@contextmanager
def _malformed_as(complaint: str) -> Iterator[None]:
    """Turn the errors of reading a malformed document into `complaint`, followed by the cause."""
    try:
        yield
    except _MALFORMED as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise InputError(f"{complaint}: {cause}.") from None


def _plain(value: Any) -> Any:
    """NumPy's arrays and numbers as Python's, and whatever else JSON lacks as text."""
    return value.tolist() if hasattr(value, "tolist") else str(value)
