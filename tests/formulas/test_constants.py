import pickle

import pytest
import sympy

from workbench.formulas.constants import Constant, constants_in
from workbench.formulas.evaluation import to_digits


def nested(depth, start):
    constant = Constant(sympy.Integer(start), 0)
    for index in range(1, depth):
        constant = Constant(constant + sympy.Rational(1, 2), index)
    return constant


def test_constants_nest_deeper_than_python_recurses():
    constant = nested(600, 1)
    copy = pickle.loads(pickle.dumps(2 * constant))
    assert copy == 2 * constant == 2 * nested(600, 1) != 2 * nested(600, 2)
    assert [x.index for x in constants_in(copy)] == list(range(600))
    assert float(to_digits(copy, 20)) == pytest.approx(601)
