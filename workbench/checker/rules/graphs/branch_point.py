"""A second way to see that a kernel is antilocal: from its series at the diagonal.

Theorem. Let a covariance be R(s, t) + S(|s - t|) + f(s) + f(t) off the diagonal, with R analytic near the square,
f as in `antilocality`, and S analytic at positive lags. Suppose that near 0, S is a convergent series of powers and of
powers times a logarithm, and that a logarithm or a power that is not whole occurs. Then every closed graph is the whole
square. That covers the Matérn kernels whose order is not half an odd number, and their sums with any others.

Proof. As in `antilocality`. The jump across the cut is now the convolution of μ with S(h e^{iπ}) - S(h e^{-iπ}), which
is not 0 near h = 0, and Titchmarsh's theorem takes the place of Abel's equation. The values on the diagonal do not
matter: a nugget is averaged out on every interval, and adds nothing to the covariance of two different times.
"""

from typing import Any

import flint

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.pieces import S, T, at, branch, require_equal
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Segment, is_regular
from workbench.checker.algebra.terms import ZERO, require, substitute
from workbench.checker.rules.graphs.antilocality import part_in_one_time
from workbench.checker.rules.rough.series import Expansion
from workbench.checker.rules.rough.splitting import LAG, above_diagonal, split

# Only the first terms of the series matter, so it is taken on a tiny range, where it converges quickly.
_BITS, _RANGE, _CUT = 512, 2.0**-60, 20


def require_branch_point(side: Segment, proof: dict[str, Any], scope: Scope) -> None:
    require(
        not scope.region and not side.is_point, "a series needs an interval, and values for the parameters"
    )
    single, above = part_in_one_time(proof["single"], side, scope), above_diagonal(side)
    joint = branch(scope.kernel, above) - single - at(single, T, T)
    smooth, rough = split(joint, side)
    require_equal(joint, smooth + substitute(rough, (LAG, T - S)), [above], "the kernel is not of that form")
    lags = Segment(ZERO, side.high - side.low, has_high=True)
    is_analytic = is_regular(smooth, ((S, side), (T, side)), S, T) and is_regular(rough, ((LAG, lags),), LAG)
    require(is_analytic, "the kernel is not analytic off the diagonal")
    with working_precision(_BITS):
        expansion = Expansion(flint.arb(_RANGE), _CUT)
        series = expansion.of(rough)
        # Two exponents that are written differently could be equal, and their terms could cancel.
        require(all(power.exponent.op == "number" for power in series.terms), "an exponent is not rational")
        is_branched = any(
            (power.logarithmic or power.exponent.whole is None)
            and expansion.ball(power.exponent) < series.order
            and not coefficient.contains(0)
            for power, coefficient in series.terms.items()
        )
    require(is_branched, "the series at the diagonal has only whole powers")
