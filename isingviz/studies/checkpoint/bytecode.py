"""What a function does and refers to, read from its bytecode, which needs no source file."""

import dis
import inspect
from collections.abc import Iterator
from itertools import takewhile
from types import CodeType
from typing import NamedTuple

_GLOBAL_LOADS = {"LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS"}
_CLOSURE_LOADS = {"LOAD_DEREF", "LOAD_CLASSDEREF", "LOAD_FROM_DICT_OR_DEREF"}
_ATTRIBUTE_LOADS = {"LOAD_ATTR", "LOAD_METHOD"}
_FILLERS = {"EXTENDED_ARG", "NOP"}
_SIGNATURE_FLAGS = inspect.CO_VARARGS | inspect.CO_VARKEYWORDS


class Reference(NamedTuple):
    """A variable from outside a function, and the attributes taken of it: `np.linalg.inv`.

    Attributes:
        is_global: whether it is a global, and not a variable of an enclosing function.
        is_increment: whether this is only `name += constant`, which does not use the value.
    """

    name: str
    attributes: tuple[str, ...]
    is_global: bool
    is_increment: bool


class Import(NamedTuple):
    """An import within a function, as the arguments of `__import__`."""

    module: str
    names: tuple[str, ...]
    level: int


def behaviour(code: CodeType) -> list[object]:
    """The signature and instructions, without the file, the line numbers or the docstring.

    A nested function is among them as its own code.
    """
    parts: list[object] = [
        code.co_argcount,
        code.co_posonlyargcount,
        code.co_kwonlyargcount,
        code.co_varnames,
        code.co_exceptiontable,
        code.co_flags & _SIGNATURE_FLAGS,
    ]
    for instruction in _instructions(code):
        parts.append(instruction.opname)
        # A constant's index would shift with the docstring, so its value stands for it.
        if instruction.opcode in dis.hasconst and instruction.arg is not None:
            parts.append(code.co_consts[instruction.arg])
        else:
            parts.append(f"{instruction.arg} {instruction.argrepr}")
    return parts


def references(code: CodeType) -> Iterator[Reference]:
    """Those of the code and of all that is nested in it. `self.model` is none to `model`."""
    for instructions in map(_instructions, _with_nested(code)):
        for position, load in enumerate(instructions):
            if load.opname in _GLOBAL_LOADS or load.opname in _CLOSURE_LOADS:
                following = instructions[position + 1 :]
                attributes = takewhile(lambda each: each.opname in _ATTRIBUTE_LOADS, following)
                yield Reference(
                    name=load.argval,
                    attributes=tuple(each.argval for each in attributes),
                    is_global=load.opname in _GLOBAL_LOADS,
                    is_increment=_is_increment(load.argval, following),
                )


def imports(code: CodeType) -> Iterator[Import]:
    """Those within the code and all that is nested in it."""
    for instructions in map(_instructions, _with_nested(code)):
        for position, instruction in enumerate(instructions):
            if instruction.opname == "IMPORT_NAME":
                level, names = instructions[position - 2 : position]
                yield Import(instruction.argval, names.argval or (), level.argval)


def _is_increment(name: str, following: list[dis.Instruction]) -> bool:
    if len(following) < 3:
        return False
    operand, operation, store = following[:3]
    return (
        operand.opname in ("LOAD_CONST", "LOAD_SMALL_INT")
        and operation.argrepr == "+="
        and store.opname in ("STORE_GLOBAL", "STORE_DEREF")
        and store.argval == name
    )


def _instructions(code: CodeType) -> list[dis.Instruction]:
    return [each for each in dis.get_instructions(code) if each.opname not in _FILLERS]


def _with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_nested(constant)
