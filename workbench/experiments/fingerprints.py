"""Digests by which a resumed study knows that the user's estimators are the ones that began it.

Bytecode shows every change to a function, but differs between versions of Python. Across versions the syntax
tree of the source is compared instead or, where there is no source, the names that the code uses.
"""

import ast
import hashlib
import inspect
import json
from collections.abc import Callable
from functools import partial
from types import CodeType
from typing import Any, NamedTuple

import numpy as np

# Closures may refer to themselves, so the description has to stop somewhere.
_DEEPEST_NESTING = 8


class Fingerprint(NamedTuple):
    """Three digests of an estimator. Each covers the settings bound to it, and its code in one way."""

    bytecode: str
    names: str
    source: str | None

    def agrees_across_versions(self, other: "Fingerprint") -> bool:
        if self.source and other.source:
            return self.source == other.source
        return self.names == other.names


def fingerprint(estimator: Callable[..., Any]) -> Fingerprint:
    """The digests of a function, a `functools.partial`, a bound method or a callable object."""

    def digest_by(describe_code: Callable[[CodeType], object]) -> str:
        return digest(_description(estimator, describe_code))[:16]

    try:
        source = digest_by(_syntax)
    except (OSError, SyntaxError):
        source = None
    return Fingerprint(digest_by(_bytecode), digest_by(_names), source)


def digest(value: object) -> str:
    """The SHA-256 of a value that JSON can hold."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def _bytecode(code: CodeType) -> object:
    return code.co_code, code.co_consts, code.co_names


def _names(code: CodeType) -> str:
    """The globals and attributes that the code and the functions inside it use."""
    inner = [
        name for constant in code.co_consts if inspect.iscode(constant) for name in _names(constant).split()
    ]
    return " ".join(sorted({*code.co_names, *inner}))


def _syntax(code: CodeType) -> str:
    """The nodes of the function's syntax tree. `ast.dump` would differ between versions of Python."""
    lines, _ = inspect.findsource(code)
    functions = [
        node
        for node in ast.walk(ast.parse("".join(lines)))
        if isinstance(node, ast.FunctionDef | ast.Lambda) and _first_line(node) == code.co_firstlineno
    ]
    if not functions:
        raise OSError("the source no longer holds the function")
    return repr([_node_summary(node) for function in functions for node in ast.walk(function)])


def _first_line(function: ast.FunctionDef | ast.Lambda) -> int:
    return min(node.lineno for node in [function, *getattr(function, "decorator_list", [])])


def _node_summary(node: ast.AST) -> list[object]:
    values = [
        value for _, value in ast.iter_fields(node) if isinstance(value, str | bytes | int | float | complex)
    ]
    return [type(node).__name__, len(list(ast.iter_child_nodes(node))), *values]


def _description(value: Any, describe_code: Callable[[CodeType], object], depth: int = 0) -> object:
    """An estimator's code and the settings bound to it, without what varies from one process to the next.

    Stored studies hold digests of this description, so it must stay as it is.
    """
    inner: Callable[[Any], object] = partial(_description, describe_code=describe_code, depth=depth + 1)
    if value is None or isinstance(value, int | float | str | bytes | np.generic):
        return repr(value)
    if isinstance(value, np.ndarray) and value.dtype != object:
        return hashlib.sha256(value.tobytes()).hexdigest()
    if depth > _DEEPEST_NESTING:
        return None
    if isinstance(value, tuple):
        return list(map(inner, value))
    if isinstance(value, partial):
        return inner((value.func, value.args, tuple(value.keywords.items())))
    if inspect.iscode(value):
        return inner(describe_code(value))
    if inspect.ismethod(value):
        return inner((value.__func__, _settings(value.__self__)))
    if inspect.isfunction(value):
        enclosed = tuple(cell.cell_contents for cell in value.__closure__ or ())
        keywords = tuple((value.__kwdefaults__ or {}).items())
        return inner((value.__code__, value.__defaults__, keywords, enclosed))
    if depth == 0:
        return inner((type(value).__call__, _settings(value)))
    return type(value).__name__  # Lists and other objects may be state that the runs themselves change.


def _settings(instance: object) -> tuple[Any, ...]:
    return tuple(getattr(instance, "__dict__", {}).items())
