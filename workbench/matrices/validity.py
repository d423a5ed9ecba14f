"""Which matrices are accepted, by every function that takes one.

`input` checks the form. The entries are then valid if some covariance has them. That shows as a by-product of
factoring the blocks, so the work is tried first. If it refutes the entries and they are floats, `repair` looks
for a valid matrix that rounding could have turned into them, and the work is done on that. Exact entries never
move.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from workbench.arithmetic.floating import Floating, is_semidefinite
from workbench.arithmetic.protocol import Arithmetic
from workbench.errors import InputError
from workbench.matrices.evaluation import rigorous
from workbench.matrices.input.partial import Partial, read_whole
from workbench.matrices.input.refusals import NoCovariance, refusing_indefinite
from workbench.matrices.notes import warn

MAX_REPAIRED_ROWS = 5_000

Result = TypeVar("Result")


def read_covariance(matrix: Any, **options: Any) -> Partial:
    """A whole covariance matrix, checked. Its `notes` say if rounded floats had to move.

    `options` choose the arithmetic, as for `read_entries`.

    >>> rounded = read_covariance([[1, 0.71, 0], [0.71, 1, 0.71], [0, 0.71, 1]])
    >>> rounded.values[0].round(3), len(rounded.notes)
    (array([1.   , 0.707, 0.002]), 1)
    """

    def check(whole: Partial) -> Partial:
        if whole.mode.kind != "float":
            rigorous(whole.mode, lambda arithmetic: (arithmetic.zeros(0), covariance_rank(arithmetic, whole)))
            return whole
        floating = Floating(whole.mode.tolerance)
        if whole.values.diagonal().min() <= 0 or not is_semidefinite(
            whole.values, floating.slack(len(whole))
        ):
            covariance_rank(floating, whole)
        return whole

    return on_valid_entries(read_whole(matrix, **options), check)


def covariance_rank(arithmetic: Arithmetic, whole: Partial) -> int:
    """The rank of a whole matrix, which is refuted unless it is semidefinite."""
    with refusing_indefinite(np.arange(len(whole))):
        return len(arithmetic.basis(whole.values))


def on_valid_entries(
    partial: Partial,
    work: Callable[[Partial], Result],
    *,
    strictly: bool = False,
    nearest: bool = False,
    decimals: int | None = None,
) -> Result:
    """`work(partial)` or, if that raises `NoCovariance`, the work on a valid matrix close by.

    A tolerance lets slightly indefinite blocks through. Work that builds a completion asks for entries that are
    valid `strictly`, since its result would otherwise be indefinite too.
    """
    try:
        if strictly and partial.mode.tolerance is not None:
            partial = _repaired(partial, nearest, decimals) or partial
        try:
            return work(partial)
        except NoCovariance:
            repaired = _repaired(partial, nearest, decimals) if partial.mode.kind == "float" else None
            if repaired is None or repaired is partial:
                raise
        return work(repaired)
    except NoCovariance as refusal:
        raise InputError(f"{refusal}{_remedy(partial, nearest)}", refusal.witness) from None


def answer(partial: Partial, work: Callable[[Partial], Result], *, strictly: bool = False) -> Result:
    """`on_valid_entries`, with a warning of anything that moved."""

    def noted(valid: Partial) -> Result:
        result = work(valid)
        warn(valid.notes)
        return result

    return on_valid_entries(partial, noted, strictly=strictly)


def _repaired(partial: Partial, nearest: bool, decimals: int | None) -> Partial | None:
    """The floats themselves if they are valid, or else the result of the first move that makes them so."""
    from workbench.matrices.repair import moves

    if len(partial) > MAX_REPAIRED_ROWS:
        return None
    partial = moves.without_noise_in_constants(partial)
    if moves.is_valid(partial):
        return partial
    repaired = moves.within_rounding(partial, decimals) or moves.within_noise(partial)
    return moves.to_nearest(partial) if repaired is None and nearest else repaired


def _remedy(partial: Partial, nearest: bool) -> str:
    if partial.mode.kind != "float":
        return "; exact entries are never moved, so ask for floating point" if nearest else ""
    if len(partial) > MAX_REPAIRED_ROWS:
        return f"; a matrix of more than {MAX_REPAIRED_ROWS} rows is not searched for a valid one close by"
    return "; rounding does not explain it (complete with --nearest, or nearest=True, for the nearest valid matrix)"
