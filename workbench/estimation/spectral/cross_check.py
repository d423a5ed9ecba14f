"""The spectral estimator repeated in mpmath, and how closely floating point should agree with it."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.arguments import whole_number
from workbench.errors import InputError
from workbench.estimation.data.arrays import MAX_DIGITS, Floats, precision
from workbench.estimation.data.fragments import Fragments
from workbench.estimation.data.grids import nearest
from workbench.estimation.moments import Moments
from workbench.estimation.spectral.pairwise import padded_curves, pairwise_covariance
from workbench.estimation.spectral.truncation import cover_mask, quadrature_weights, truncated_completion

MAX_CHECKED_TIMES = 150
MAX_CHECKED_PRODUCTS = 20_000_000
FEWEST_DIGITS = 20  # fewer would be no better than floating point


@dataclass(frozen=True, eq=False)
class CrossCheck:
    """The mpmath `matrix`, its largest `difference` from the fit's, and the `tolerance` that rounding allows.

    The tolerance is infinite when a rank cuts between eigenvalues that floating point cannot tell apart.

    >>> from workbench.estimation import estimate, simulate
    >>> check = estimate(simulate(np.minimum, 60, grid=11), method="spectral").cross_check(digits=30)
    >>> check.agrees, check.tolerance < 1e-9
    (True, True)
    """

    matrix: NDArray[Any]
    difference: float
    tolerance: float
    digits: int
    start: str  # "measurements", or "estimate on Ω" when that was smoothed, given or loaded

    @property
    def agrees(self) -> bool:
        """Whether the difference is within a finite tolerance."""
        return self.difference <= self.tolerance < np.inf


def repeat_precisely(fit: Moments, fragments: Fragments | None, digits: int) -> CrossCheck:
    """The fit again, with its cover and ranks: from the measurements if it is pairwise, else from Ω."""
    if fit.method != "spectral":
        raise InputError('the cross-check repeats the published estimator: fit with method "spectral"')
    whole_number(digits, "digits", FEWEST_DIGITS, MAX_DIGITS)
    whole_number(len(fit.grid), "the number of times in a cross-check", 2, MAX_CHECKED_TIMES)
    cover = [(int(first), int(last)) for first, last in nearest(fit.grid, np.array(fit.choices["cover"]))]
    partial = np.where(cover_mask(cover, len(fit.grid)), fit.matrix, np.nan)
    entry_error, start = np.nanmax(abs(partial)), "estimate on Ω"
    if fit.choices["smoothing"] == "pairwise" and fragments is not None:
        products = int(np.sum(fragments.sizes**2))
        whole_number(products, "the number of products in a cross-check", 1, MAX_CHECKED_PRODUCTS)
        curves = padded_curves(fragments, fit.grid)
        partial, start = pairwise_covariance(curves, digits=digits)[0], "measurements"
        # Reading a value as a decimal moves it by its last bit, and summing the products rounds further.
        spread = np.nanmax(abs(curves - np.nanmean(curves, axis=0)))
        entry_error = spread * (4 * np.nanmax(abs(curves)) + np.sqrt(len(curves)) * spread)
    weights, ranks = quadrature_weights(fit.grid), fit.choices["ranks"]
    precise = truncated_completion(partial, cover, weights=weights, ranks=ranks, digits=digits).matrix
    with precision(digits):
        difference = float(abs(precise - fit.matrix).max())
    tolerance = _tolerance(fit.matrix, cover, weights, ranks, entry_error * np.finfo(float).eps)
    return CrossCheck(precise, difference, tolerance, digits, start)


def _tolerance(
    matrix: Floats, cover: list[tuple[int, int]], weights: Floats, ranks: list[int], entry_error: float
) -> float:
    """A first-order bound on the error of an entry, carried through the joins in operator norm.

    A join forms S P D, with P the truncated inverse of the overlap J. An error in S is multiplied by ‖P D‖
    and one in D by ‖S P‖. One in J is multiplied by both, and also turns the kept eigenvectors towards the
    dropped ones by an angle of its size over the gap between their eigenvalues.
    """
    operator = matrix * np.sqrt(np.outer(weights, weights))
    rounding = 4 * len(matrix) * np.finfo(float).eps * np.linalg.norm(operator, 2)
    fresh = total = entry_error * weights.sum() + rounding
    for ((_, end), (start, last)), rank in zip(pairwise(cover), ranks, strict=True):
        if rank == 0:
            continue
        overlap = slice(start, end + 1)
        values, vectors = (np.flip(part, -1) for part in np.linalg.eigh(operator[overlap, overlap]))
        gap = values[rank - 1] - max([0, *values[rank : rank + 1]])
        if gap <= 4 * fresh:
            return np.inf
        sides = [operator[:start, overlap] @ vectors, operator[end + 1 : last + 1, overlap] @ vectors]
        left, right = (np.linalg.norm(side[:, :rank] / values[:rank]) for side in sides)
        left_rest, right_rest = (np.linalg.norm(side[:, rank:]) for side in sides)
        turned = (left * right_rest + left_rest * right) / gap
        total += total * right + 2 * fresh * (left + left * right + turned)
    return float(total / weights.min())
