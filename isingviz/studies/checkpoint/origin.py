"""Whose code an object is: the user's, which is looked into, or a library's, which is named."""

import builtins
import hashlib
import site
import sys
import sysconfig
from collections.abc import Mapping
from functools import reduce
from pathlib import Path
from typing import Any

PACKAGE = "isingviz"
_PACKAGE_FOLDER = Path(__file__).parents[2]
_LIBRARY_FOLDERS = [
    Path(folder).resolve()
    for folder in (
        *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")),
        *site.getsitepackages(),
        site.getusersitepackages(),
    )
]
_HEAP_TYPE = 1 << 9  # CPython's flag for a class that was made at run time


class Origins:
    """Tells the user's code from a library's.

    Code is the user's unless it is Python's, installed, or this package's. So that includes
    notebooks and `exec`. Where a method is defined counts as the user's, even if it is installed.
    """

    def __init__(self) -> None:
        self._homes: set[str] = set()
        self._releases: dict[str, str] = {}

    def adopt(self, method: type) -> None:
        """Count the method's package as the user's; within this package, only its module."""
        if _is_importable(method):
            package = _top_level(method.__module__)
            self._homes.add(method.__module__ if package == PACKAGE else package)

    def owns_namespace(self, namespace: Mapping[str, Any]) -> bool:
        """Whether a module's variables, or a function's globals, are the user's."""
        name = str(namespace.get("__name__"))
        if name in self._homes or _top_level(name) in self._homes:
            return True
        if _top_level(name) == PACKAGE or name in sys.builtin_module_names:
            return False
        file = namespace.get("__file__")
        if file is None:
            return getattr(namespace.get("__spec__"), "origin", None) != "frozen"
        path = Path(file).resolve()
        return not any(path.is_relative_to(folder) for folder in _LIBRARY_FOLDERS)

    def owns_class(self, cls: type) -> bool:
        if not cls.__flags__ & _HEAP_TYPE:
            return False
        # A class from `exec` claims to be of "builtins", where it cannot be found.
        return not _is_importable(cls) or self.owns_namespace(vars(sys.modules[cls.__module__]))

    def release_of(self, module: str) -> str:
        """What stands for a library module's code: a version, or here its folder's source."""
        package, *inner = module.split(".")
        if package != PACKAGE:
            return str(getattr(sys.modules.get(package), "__version__", ""))
        if not inner:
            return ""
        folder = inner[0]
        if folder not in self._releases:
            self._releases[folder] = source_digest(folder).hex()
        return self._releases[folder]


def source_digest(*parts: str) -> bytes:
    """Of these folders and files within the package, as they are on disk."""
    digest = hashlib.sha256()
    for part in parts:
        path = _PACKAGE_FOLDER / part
        for file in [path] if path.is_file() else sorted(path.rglob("*.py")):
            # An editor may leave a dangling link beside the file that it has open.
            if file.is_file():
                digest.update(hashlib.sha256(file.read_bytes()).digest())
    return digest.digest()


def name_in_library(value: object) -> str | None:
    """The name of an object that a library made itself, and keeps in the module of its class."""
    module = sys.modules.get(type(value).__module__)
    if module is None or module is builtins:
        return None
    return next((name for name, each in vars(module).items() if each is value), None)


def is_in_package(module: str) -> bool:
    return _top_level(module) == PACKAGE


def _top_level(module: str) -> str:
    return module.partition(".")[0]


def _is_importable(cls: type) -> bool:
    """Whether the class is found where it says that it is."""
    try:
        found = reduce(getattr, cls.__qualname__.split("."), sys.modules[cls.__module__])
    except (KeyError, AttributeError):
        return False
    return found is cls
