"""Files that hold no table that can be read, and what to do with each."""

from pathlib import Path

from isingviz.base.errors import InputError

_NO_TABLE = "Give the samples themselves, as CSV, xlsx or the file of a statistics program."
_SAVE_AGAIN = "Save the table as CSV or xlsx."
_IMAGE = f"is an image, not a table. {_NO_TABLE}"
_DOCUMENT = f"is a document, not a table. {_NO_TABLE}"
_PICKLE = "is a pickle, which is never opened since it can run code. Save it as Parquet or npy."
_BY_SUFFIX = {
    **dict.fromkeys((".bmp", ".gif", ".heic", ".jpeg", ".jpg", ".png", ".svg"), _IMAGE),
    **dict.fromkeys((".tif", ".tiff", ".webp"), _IMAGE),
    **dict.fromkeys((".doc", ".docx", ".htm", ".html", ".odt", ".pdf", ".pptx", ".rtf"), _DOCUMENT),
    **dict.fromkeys((".pickle", ".pkl"), _PICKLE),
    **dict.fromkeys(
        (".numbers", ".ods", ".xls", ".xlsb"),
        f"is a kind of spreadsheet that cannot be read. {_SAVE_AGAIN}",
    ),
    ".sas7bcat": "holds only SAS's labels. Give the .sas7bdat file that they belong to.",
}
# By their first bytes, for files that have been given another name.
_BY_SIGNATURE = {
    b"\x89PNG": _IMAGE,
    b"\xff\xd8\xff": _IMAGE,
    b"GIF87a": _IMAGE,
    b"GIF89a": _IMAGE,
    b"%PDF-": _DOCUMENT,
    b"\xd0\xcf\x11\xe0": f"is an old or password-protected Office file. {_SAVE_AGAIN}",
}
_SUFFIXES_OF_SIGNATURE = {
    b"PK\x03\x04": (".xlsx", ".zip", ".npz", ".xlsm"),
    b"\x1f\x8b": (".gz", ".rds", ".rda", ".rdata"),
    b"$FL2": (".sav", ".zsav"),
    b"<stata_dta>": (".dta",),
    b"\x93NUMPY": (".npy",),
}
_SIGNATURE_BYTES = 16


def refuse_foreign(path: Path) -> None:
    """Refuse a file that is empty, is known to be no table, or has the wrong suffix."""
    with path.open("rb") as file:
        start = file.read(_SIGNATURE_BYTES)
    suffix = path.suffix.lower()
    if not start:
        raise InputError(f"{path.name} is empty: it has 0 bytes. Save or export the table again.")
    if suffix in _BY_SUFFIX:
        raise InputError(f"{path.name} {_BY_SUFFIX[suffix]}")
    for signature, verdict in _BY_SIGNATURE.items():
        if start.startswith(signature):
            raise InputError(f"{path.name} {verdict}")
    for signature, suffixes in _SUFFIXES_OF_SIGNATURE.items():
        if start.startswith(signature) and suffix not in suffixes:
            raise InputError(
                f"{path.name} is not what its name says. Give it its true ending, which may be "
                f"{' or '.join(suffixes[:2])}."
            )
