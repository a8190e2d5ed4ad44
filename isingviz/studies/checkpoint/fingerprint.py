"""A digest of live objects that is the same in every process, until they are edited.

It follows a class to its bases and members, and a function to its bytecode, its defaults, and the
variables and imports that it uses. Comments, docstrings and a function's place in its file do not
count. A library's code counts by its name and version.

Nothing can follow what a method finds only as it runs: a file, an environment variable, or a name
that it puts together for `eval` or `globals()`.
"""

import copyreg
import hashlib
import importlib
import importlib.util
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

import numpy as np
import param

from isingviz.inference.method import METHODS, Method
from isingviz.studies.checkpoint import bytecode
from isingviz.studies.checkpoint.origin import Origins, is_in_package, name_in_library

_PLAIN_TYPES = (type(None), type(...), bool, int, float, complex, str, bytes)
_PICKLE_PROTOCOL = 4  # the last one that hands over data as plain bytes
_ADDRESS = re.compile(r"0x[0-9a-fA-F]+")
# What Python and param keep in a class for themselves. Some of it appears only with use.
_BOOKKEEPING = {
    "__annotate_func__",
    "__annotations__",
    "__annotations_cache__",
    "__dataclass_fields__",
    "__dict__",
    "__doc__",
    "__firstlineno__",
    "__module__",
    "__slotnames__",
    "__weakref__",
    "_abc_impl",
    "_param__parameters",
    "_param__private",
}
_METHOD_TEXTS = {"title", "summary", "fails_when", "citation"}
_ADDING_CALLS = {("append",), ("extend",), ("add",)}


def fingerprint(value: object) -> bytes:
    """A SHA-256 digest of the value and of all that it leads to."""
    walk = _Walk()
    digest = hashlib.sha256()
    pending = deque([value])
    while pending:
        item = pending.popleft()
        content = _content(item)
        parts = walk.parts_of(item)
        digest.update(f"{type(item).__name__} {len(content)} {len(parts)}:".encode())
        digest.update(content)
        pending.extend(parts)
    return digest.digest()


def _content(value: object) -> bytes:
    """The bytes of a plain value. Any other is made of its parts alone."""
    if type(value) is bytes:
        return value
    return ascii(value).encode() if type(value) in _PLAIN_TYPES else b""


class _Walk:
    """Takes objects apart, each only once, so that circles end."""

    def __init__(self) -> None:
        self._origins = Origins()
        self._number_of_id: dict[int, int] = {}
        self._visited: list[object] = []  # keeps each alive, or another object might get its id

    def parts_of(self, value: Any) -> list[object]:
        if type(value) is str and value.lower() in METHODS:
            return [METHODS[value.lower()]]  # as in learn(samples, "another-of-mine")
        if type(value) in _PLAIN_TYPES:
            return []
        # Whether two equal tuples are one object is up to the compiler, and so must not count.
        if type(value) not in (tuple, frozenset):
            if id(value) in self._number_of_id:
                return ["seen before", self._number_of_id[id(value)]]
            self._number_of_id[id(value)] = len(self._visited)
            self._visited.append(value)
        return list(self._new_parts(value))

    def _new_parts(self, value: Any) -> Iterable[object]:
        if isinstance(value, type):
            return self._of_class(value)
        if isinstance(value, FunctionType):
            return self._of_function(value)
        if isinstance(value, ModuleType):
            return self._of_module(value)
        if isinstance(value, CodeType):
            return bytecode.behaviour(value)
        if isinstance(value, MethodType):
            return [value.__func__, value.__self__]
        if isinstance(value, property):
            return [value.fget, value.fset, value.fdel]
        if isinstance(value, cached_property):
            return [value.func]
        if isinstance(value, param.Parameter):
            return [type(value), value.default]
        if isinstance(value, param.Parameterized):
            return _of_parameterized(value)
        if self._origins.owns_class(type(value)):
            return _of_data(value)
        return self._of_library_object(value)

    def _of_library_object(self, value: Any) -> Iterable[object]:
        is_wrapper = callable(value) or isinstance(value, classmethod)
        if is_wrapper and hasattr(value, "__wrapped__"):
            # Such as staticmethod, functools.cache and numba.njit, whose state is only a cache.
            return [type(value), value.__wrapped__]
        name = name_in_library(value)
        if name is not None:
            # Such as scipy.stats.norm, which holds a generator that each process seeds afresh.
            return [type(value), name]
        return _of_data(value)

    def _of_class(self, cls: type) -> Iterator[object]:
        ignored = _BOOKKEEPING
        if issubclass(cls, Method) and cls is not Method:
            self._origins.adopt(cls)
            ignored = _BOOKKEEPING | _METHOD_TEXTS
        elif not self._origins.owns_class(cls):
            yield self._library_name(cls.__module__, cls.__qualname__)
            return
        yield from (cls.__name__, type(cls), cls.__bases__)
        members = vars(cls)
        for name in sorted(members.keys() - ignored):
            yield name, members[name]

    def _of_function(self, function: FunctionType) -> Iterator[object]:
        if not self._origins.owns_namespace(function.__globals__):
            module = str(function.__globals__.get("__name__"))
            yield self._library_name(module, function.__code__.co_qualname)
            # A library's decorator holds the user's function, and its settings, in its closure.
            if hasattr(function, "registry"):
                yield function.registry  # of functools.singledispatch, whose closure has a cache
            elif not is_in_package(module):
                yield _closure_of(function)
            yield getattr(function, "__wrapped__", None)
            return
        yield from (function.__code__, function.__defaults__, function.__kwdefaults__)
        yield vars(function)
        closure = _closure_of(function)
        for reference in dict.fromkeys(bytecode.references(function.__code__)):
            variables = function.__globals__ if reference.is_global else closure
            if reference.name in variables:
                value = variables[reference.name]
                if not _is_only_written(value, reference):
                    yield reference.name, self._through_modules(value, reference.attributes)
        for statement in bytecode.imports(function.__code__):
            yield self._imported(statement, function.__globals__.get("__package__"))

    def _of_module(self, module: ModuleType) -> Iterator[object]:
        """A module that is used as a whole, so that any of its variables may matter."""
        variables = vars(module)
        if not self._origins.owns_namespace(variables):
            yield self._library_name(module.__name__, "")
            return
        for name in sorted(variables):
            if not name.startswith("__"):
                yield name, variables[name]

    def _through_modules(self, value: object, attributes: tuple[str, ...]) -> object:
        """For `helpers.shrink`, that function and not its whole module."""
        for attribute in attributes:
            if not self._is_open_module(value) or not hasattr(value, attribute):
                break
            value = getattr(value, attribute)
        return value

    def _is_open_module(self, value: object) -> bool:
        """The variables of other libraries, such as `sys.argv`, differ from process to process."""
        if not isinstance(value, ModuleType):
            return False
        return is_in_package(value.__name__) or self._origins.owns_namespace(vars(value))

    def _imported(self, statement: bytecode.Import, package: str | None) -> list[object]:
        """What an import within a function gives. It is run, as the function would run it."""
        try:
            name = importlib.util.resolve_name("." * statement.level + statement.module, package)
            module = importlib.import_module(name)
            importlib.__import__(name, fromlist=statement.names)  # loads any submodules among them
        except ImportError:
            return []
        if not statement.names:
            return [module]
        return [self._through_modules(module, (each,)) for each in statement.names]

    def _library_name(self, module: str, name: str) -> str:
        return f"{module} {name} {self._origins.release_of(module)}"


def _is_only_written(value: object, reference: bytecode.Reference) -> bool:
    """A log or a counter that the method keeps changes with every fit, but decides nothing."""
    is_log = type(value) in (list, set, deque) and reference.attributes in _ADDING_CALLS
    return is_log or reference.is_increment


def _closure_of(function: FunctionType) -> dict[str, object]:
    variables = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # the variable has no value yet
            variables[name] = cell.cell_contents
    return variables


def _of_parameterized(value: param.Parameterized) -> list[object]:
    """Without its `name`, in which param counts the instances made so far."""
    state = {**vars(value), **value.param.values()}
    kept = sorted(state.keys() - _BOOKKEEPING - {"name"})
    return [type(value), *((name, state[name]) for name in kept)]


def _of_data(value: Any) -> Iterable[object]:
    if type(value) in (tuple, list):
        return value
    if type(value) in (dict, MappingProxyType):
        return value.items()
    if isinstance(value, set | frozenset):
        # The order of a set differs from process to process.
        return [type(value), *sorted(value, key=lambda item: _ADDRESS.sub("", repr(item)))]
    if type(value) is np.ndarray and not value.dtype.hasobject:
        return [str(value.dtype), value.shape, value.tobytes()]
    return _as_pickled(value)


def _as_pickled(value: Any) -> list[object]:
    """What pickle would store: how to make the object, and its state."""
    registered = copyreg.dispatch_table.get(type(value))  # as for a ufunc or a compiled pattern
    try:
        recipe = registered(value) if registered else value.__reduce_ex__(_PICKLE_PROTOCOL)
    except Exception:  # a lock or an open file, and each refuses in its own way
        return [type(value), getattr(value, "__dict__", None)]
    if isinstance(recipe, str):
        return [type(value), getattr(value, "__module__", None), recipe]
    # The maker, its arguments and the state may be followed by iterators over items.
    items = [list(part) if isinstance(part, Iterator) else part for part in recipe[3:]]
    return [*recipe[:3], *items]
