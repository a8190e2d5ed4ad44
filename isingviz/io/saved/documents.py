"""JSON documents, and the envelope of those that isingviz saves."""

import json
import os
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from isingviz.base.errors import InputError
from isingviz.io.files import atomic

Source = str | os.PathLike[str]
MAX_JSON_BYTES = 2**29


def read_json(source: Source) -> dict[str, Any]:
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
    """JSON turns tuples into lists."""
    return tuple(map(as_label, value)) if isinstance(value, list) else value


def save_document(kind: str, version: int, content: dict[str, Any], path: Source) -> None:
    document = {"format": f"isingviz-{kind}", "version": version, **content}
    with atomic(path) as temporary:
        temporary.write_text(json.dumps(document, allow_nan=False, default=_plain))


@contextmanager
def saved_document(kind: str, version: int, source: Source) -> Iterator[dict[str, Any]]:
    """The content of a file from `save_document`. Whatever is amiss with it becomes one clear error."""
    document, name = read_json(source), Path(source).name
    if document.get("format") != f"isingviz-{kind}":
        raise InputError(f"{name} is not a saved {kind}.")
    if document.get("version") != version:
        raise InputError(
            f"{name} has format version {document.get('version')!r}; upgrade isingviz to open it."
        )
    try:
        yield document
    except (KeyError, TypeError, ValueError, IndexError, AttributeError) as error:
        raise InputError(f"{name} is damaged: {error!r}") from None


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
