"""How coarsely floats were rounded before they came here, judged by the digits that they show."""

import numpy as np

from workbench.arithmetic.floating import EPSILON
from workbench.arithmetic.protocol import Matrix

NOISE = 1e-9  # in correlation: what computing a covariance in double precision may leave behind
SINGLE_NOISE = 2.0**-21  # the same in single precision: four units in its last place

_LEAST_DECIMALS = 2  # 0.9 is more likely meant as it stands than rounded
_LEAST_DIGITS = 6  # with fewer decimals than that, it takes this many digits to look rounded, as by %g
_MOST_DIGITS = 13  # more are as good as a float
_SHORT_MANTISSA = (
    2.0**16
)  # binary fractions this short, such as 5/8, are exact and no sign of single precision
_SAMPLE_SIZE = 1_009


def last_place(values: Matrix, decimals: int | None = None) -> Matrix | None:
    """The unit in the last printed place of each float, or None unless they look rounded.

    They do if all have a fixed number of decimals, two or more, or a fixed number of significant digits.
    `decimals` is the number that a file showed, trailing zeros included.

    >>> last_place(np.array([1.0, 0.71, 0.3])), last_place(np.array([123.0, 4.56, 0.0789]))
    (array([0.01, 0.01, 0.01]), array([1.e+00, 1.e-02, 1.e-04]))
    >>> last_place(np.array([12.5, 20.5, 3.16, 0.71]))
    array([0.01, 0.01, 0.01, 0.01])
    >>> last_place(np.array([1.0, 0.9])), last_place(np.array([1.0, 1 / 3]))
    (None, None)
    """
    if not _are_short(_sizes(_sample(values))):  # one long entry settles it, and saves a pass over all
        return None
    sizes = np.unique(_sizes(values))
    if not sizes.size or not _are_short(sizes):
        return None
    exponents, digits = _exponents(sizes), np.full(len(sizes), _MOST_DIGITS)
    for count in reversed(range(1, _MOST_DIGITS)):
        digits[_are_multiples(sizes, 10.0 ** (exponents + 1 - count))] = count
    places, most_digits = digits - 1 - exponents, digits.max()
    most_places = max(places.max(), decimals or 0)
    if most_places < _LEAST_DECIMALS and most_digits < _LEAST_DIGITS:
        return None
    # With fixed decimals the longest numbers also have the most decimals, unless one happens to end in 0.
    long_but_coarse = np.count_nonzero((digits == most_digits) & (places < places.max()))
    zeros_explained = np.sum(most_places - (most_digits - 1 - exponents))  # trailing ones, by fixed digits
    if most_digits >= 3 and long_but_coarse >= 2 and zeros_explained >= 3:
        nonzero = np.where(np.isfinite(values) & (values != 0), np.abs(values), sizes[0])
        return 10.0 ** (_exponents(nonzero) + 1 - most_digits)
    return np.full(values.shape, 10.0**-most_places)


def is_single_precision(values: Matrix) -> bool:
    """Whether the floats all fit single precision, and need most of it.

    >>> is_single_precision(np.float32([1, 1 / 3]).astype(float)), is_single_precision(np.array([1, 0.625]))
    (True, False)
    """
    for some in (_sample(values), values):
        sizes = _sizes(some)
        with np.errstate(over="ignore"):
            if (sizes.astype(np.float32) != sizes).any():
                return False
    return bool((sizes % 1).any() and (np.frexp(sizes)[0] * _SHORT_MANTISSA % 1).any())


def noise_level(values: Matrix) -> float:
    """How far a correlation may be off through the arithmetic that computed these floats."""
    return SINGLE_NOISE if is_single_precision(values) else NOISE


def _sample(values: Matrix) -> Matrix:
    return values.flat[:: values.size // _SAMPLE_SIZE + 1]


def _sizes(values: Matrix) -> Matrix:
    """The absolute values of the known entries that are not zero."""
    return np.abs(values[np.isfinite(values) & (values != 0)])


def _are_short(sizes: Matrix) -> bool:
    """Whether all have fewer digits than a float holds, and powers of ten that can be computed with."""
    if not ((sizes > 1e-200) & (sizes < 1e200)).all():
        return False
    return bool(_are_multiples(sizes, 10.0 ** (_exponents(sizes) + 1 - _MOST_DIGITS)).all())


def _exponents(sizes: Matrix) -> Matrix:
    """The power of ten of each leading digit."""
    return np.floor(np.log10(sizes * (1 + 8 * EPSILON)))


def _are_multiples(sizes: Matrix, steps: Matrix) -> Matrix:
    units = sizes / steps
    return np.abs(units - np.round(units)) <= 4 * EPSILON * units
