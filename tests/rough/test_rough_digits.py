"""The digits against values that were found by other methods."""

import pytest
import sympy
from flint import arb

import workbench as wb
from workbench.arithmetic.precision import working_precision
from workbench.continuum.problem import Problem
from workbench.continuum.solvers.fractional.projection import enclose_projection
from workbench.domains.covers import Span


@pytest.mark.parametrize(
    ("exponent", "value"),
    [("3/2", "0.179391382008752717815925095"), ("1/2", "0.260367600724848945471733708")],
)
def test_fractional_brownian_motion(exponent, value):
    kernel = wb.kernel(f"(s^({exponent}) + t^({exponent}) - abs(s-t)^({exponent}))/2")
    s, a, b, t = (sympy.Rational(k, 10) for k in (2, 4, 6, 9))
    with working_precision(256):
        ball = enclose_projection(
            Problem(kernel.expression, kernel.assumptions), s, t, [(Span(a, b),)], 25
        ).ball
        assert abs(ball - arb(value)) < 1e-25
