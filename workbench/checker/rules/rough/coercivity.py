"""A lower bound θ on the variance of Σ x_n ℓ_n(X) over all x of norm 1, from a finite section of its matrix.

Scale the modes so that the leading power is the identity. Part x into the low modes (those before N), the middle
ones (the others in the section, which holds at least 2N) and the far ones. Suppose that

- from N on, the sum of powers lies between 1 - `below` and 1 + `above`;
- the block that joins low modes to far ones has a norm of at most `far`;
- all else lies in the section, but for an operator whose norm is at most `error`.

Theorem. Let g = 1 - below - error - 2θ > 0 and κ = (below + above)/2. If the section stays positive definite when
θ + error is taken from its whole diagonal, and also far²/θ from the low modes and κ²/g from the middle ones, then
θ is a lower bound.

Proof. An off-diagonal block of an operator whose spectrum lies in an interval of length 2κ has a norm of at most κ.
So the cross terms with the far part y are at most far² |low|²/θ + θ |y|² and κ² |middle|²/g + g |y|². What is left
of the far block is (1 - below - error - θ - g) |y|² = θ |y|².
"""

from typing import NamedTuple

from flint import arb, arb_mat

from workbench.checker.algebra.definite import NotDefinite, least_eigenvalue_bound
from workbench.checker.algebra.terms import Rejected

# θ is sought among these powers of 1/2. A small one costs few digits, as it multiplies the square of a residual.
_FLOOR_BITS = (2, 4, 6, 10, 16, 32, 64, 128)


class Tail(NamedTuple):
    """What is known of one interval's modes beyond the section. Its own stand at the rows `low` and `middle`."""

    low: range
    middle: range
    below: arb
    above: arb
    far: arb


def variance_floor(section: arb_mat, error: arb, tails: list[Tail]) -> arb:
    for bits in _FLOOR_BITS:
        floor = arb(2) ** -bits
        gaps = [1 - tail.below - error - 2 * floor for tail in tails]
        if not all(gap > 0 for gap in gaps):
            continue
        rows = section.tolist()
        for n, row in enumerate(rows):
            row[n] -= floor + error
        for tail, gap in zip(tails, gaps, strict=True):
            for n in tail.low:
                rows[n][n] -= tail.far**2 / floor
            for n in tail.middle:
                rows[n][n] -= ((tail.below + tail.above) / 2) ** 2 / gap
        try:
            least_eigenvalue_bound(arb_mat(rows))
        except NotDefinite:
            continue
        return floor
    raise Rejected("the kernel is not proved to be strictly positive definite on a given set")
