import numpy as np
import pytest
import sympy

import workbench as wb
from workbench.experiments.true_graph import true_graph

LAGS = abs(np.subtract.outer(range(6), range(6)))


def graph(kernel, size=24, cells=6):
    return true_graph(wb.kernel(kernel).float_matrix, size, cells)


@pytest.mark.parametrize(
    "kernel", ["brownian", "exp(-|s-t|)", "integrated_brownian", "(1+|s-t|)*exp(-|s-t|)"]
)
@pytest.mark.parametrize("size", [24, 200])
def test_a_process_that_is_markov_with_its_derivatives_joins_only_neighbours(kernel, size):
    assert (graph(kernel, size) == (LAGS <= 1)).all()


def test_fractional_brownian_motion_joins_every_pair():
    assert graph("(s^1.4 + t^1.4 - |s-t|^1.4)/2").all()


def test_the_zeros_are_those_of_the_exact_inverse():
    inverse = sympy.Matrix(12, 12, lambda i, j: 1 - sympy.Rational(abs(i - j), 12)).inv()
    blocks = np.array(inverse.tolist(), dtype=bool).reshape(6, 2, 6, 2)
    assert (graph("1 - |s-t|", 12) == blocks.any(axis=(1, 3))).all()


def test_a_singular_matrix_has_no_graph():
    with pytest.raises(wb.InputError, match="no graph"):
        graph("exp(-(s-t)^2)")
