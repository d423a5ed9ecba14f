"""Pólya's criterion, and its extension to smoother kernels by Askey (1973) and Matheron's montée.

Let φ be continuous on [0, R], and constant from R on. If it is convex and decreasing, and φ(R) ≥ 0, then it is a
mixture of tents and a constant. So φ(|f(s) - f(t)|) is a covariance.

For k ≥ 1, apply g ↦ -g′/h to φ k times, and then g ↦ -g′ k times. Suppose that φ and all these are continuous on
[0, R] and vanish at R, and that the last is convex and decreasing. Then the k-th is a mixture of the functions
(1 - h/r)₊^(k+1), which are positive definite in 2k + 1 dimensions. Undoing one step of the first kind keeps a
function positive definite, in two dimensions fewer. So φ is positive definite on the line. Wendland's kernels
are of this kind.
"""

from workbench.checker.algebra.scope import whole
from workbench.checker.algebra.signs import NOT_NEGATIVE, POSITIVE, Segment, is_regular, point
from workbench.checker.algebra.terms import ZERO, Term, derivative, require, substitute
from workbench.checker.rules.covariance.identities import require_same, require_sign
from workbench.checker.rules.covariance.square import LAG, Square, Step, minimum

MAX_ORDER = 6


def polya(step: Step, square: Square) -> Term:
    """The `chain` holds φ, its 2k images, and two more images under g ↦ -g′, which must not be negative."""
    k, reach = whole(step["order"], range(MAX_ORDER + 1)), square.constant(step["reach"], POSITIVE)
    chain = [square.scope.formula(text, LAG.value) for text in step["chain"]]
    require(len(chain) == 2 * k + 3, "Pólya's criterion of order k needs 2k + 3 functions")
    inside, closed, end = (
        (*square.scope.region, (LAG, lags))
        for lags in (Segment(ZERO, reach), Segment(ZERO, reach, True, True), point(reach))
    )
    for index, function in enumerate(chain[:-1]):
        require(is_regular(function, inside, LAG), "a profile is not smooth")
        image = chain[index + 1] * LAG if index < k else chain[index + 1]
        require_same(-derivative(function, LAG), image, [inside])
    for function in chain[:-2]:
        require(is_regular(function, closed), "a profile is not continuous")
        if k:
            require_same(function, ZERO, [end])
    for function in chain[-2:]:
        require_sign(function, NOT_NEGATIVE, [inside])
    require_sign(chain[0], NOT_NEGATIVE, [end])
    at_s, at_t = square.function(step["clock"])
    return substitute(chain[0], (LAG, minimum(abs(at_t - at_s), reach)))
