"""Why a matrix is refused. Each refusal has a witness, and is worded once."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import numpy as np

from workbench.arithmetic.protocol import Indefinite, Indices, Matrix
from workbench.domains.elimination import CliqueSequence
from workbench.errors import InputError
from workbench.matrices.blocks import listed

_LONGEST_WHOLE_NUMBER = 10**9  # in a message; longer fractions are shown as decimals
_LONGEST_FORMULA = 20  # operations, in a message


class NoCovariance(InputError):
    """No covariance has these entries. `matrices.validity` catches this, to see whether rounding explains it."""


@contextmanager
def refusing_indefinite(rows: Indices) -> Iterator[None]:
    """Turn the failure of the block on these rows, or on the first few, into a refusal with a witness."""
    try:
        yield
    except Indefinite as failure:
        order = np.argsort(rows[: len(failure.vector)])
        names, vector = rows[order].tolist(), failure.vector[order].tolist()
        message = (
            f"not a covariance: the block on rows {listed(names)} is not positive semidefinite: "
            f"v = ({listed(map(short, vector))}) has the negative variance v'Kv = {short(failure.value)}"
        )
        raise NoCovariance(message, {"rows": names, "vector": vector, "value": failure.value}) from None


def short(number: Any) -> str:
    """A float, fraction or formula, at a length that suits a message."""
    if isinstance(number, float):
        return f"{number:.4g}"
    if getattr(number, "is_Rational", False) and max(abs(number.p), number.q) < _LONGEST_WHOLE_NUMBER:
        return str(number)
    if getattr(number, "free_symbols", False):
        return str(number) if number.count_ops() < _LONGEST_FORMULA else "a long formula"
    import sympy

    return str(sympy.N(number, 4))


def _in_full(entry: Any) -> str:
    """Enough of an entry to tell it from a close one. Python refuses to print very long integers."""
    try:
        return f"{entry!s:.60}"
    except ValueError:
        return short(entry)


def require_chordal(structure: CliqueSequence | list[int], purpose: str) -> CliqueSequence:
    """The cliques of a pattern; a chordless cycle in their place is refused, naming what needs them."""
    if isinstance(structure, list):
        message = (
            f"{purpose} needs a chordal pattern, but rows {listed(structure)} form a cycle with no chord"
        )
        raise InputError(message, witness={"cycle": structure})
    return structure


def require_square(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or shape[0] != shape[1] or not shape[0]:
        raise InputError(f"the matrix must be square and not empty, but has shape {shape}")


def require_variances(known_on_diagonal: Matrix) -> None:
    if not known_on_diagonal.all():
        row = int(known_on_diagonal.argmin())
        message = f"the diagonal entry ({row}, {row}) is unknown; every variance must be given"
        raise InputError(message, witness={"rows": [row]})


def refuse_infinite(i: int, j: int) -> NoReturn:
    raise InputError(f"entry ({i}, {j}) is infinite", witness={"rows": sorted({int(i), int(j)})})


def refuse_asymmetry(i: int, j: int, lower: Any, upper: Any) -> NoReturn:
    message = (
        "the matrix is not symmetric; the triangles disagree: "
        f"entry ({i}, {j}) is {_in_full(lower)} but entry ({j}, {i}) is {_in_full(upper)}"
    )
    raise InputError(message, witness={"rows": sorted([int(i), int(j)])})
