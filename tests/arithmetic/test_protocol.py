"""One contract for every arithmetic."""

import flint
import mpmath
import numpy as np
import pytest
import sympy

from workbench.arithmetic import Ball, Floating, Indefinite, Rational, working_precision
from workbench.matrices import Symbolic

pytestmark = pytest.mark.parametrize("make", [Floating, Rational, Ball, lambda: Symbolic([])])


def entries(arithmetic, integers):
    return np.array(integers).astype(float if isinstance(arithmetic, Floating) else object)


@pytest.mark.parametrize("given", [0, 1, 3, 5])
@pytest.mark.parametrize("rank", [1, 2, 6])
def test_regress_gives_the_schur_complement(make, rank, given):
    factor = np.random.default_rng(rank).integers(-3, 4, (5, rank))
    arithmetic, matrix = make(), factor @ factor.T
    with working_precision(80):
        fit = arithmetic.regress(entries(arithmetic, matrix), given)
        residual = arithmetic.export(fit.residual).astype(float)
    cross = matrix[:given, given:]
    np.testing.assert_allclose(
        residual,
        matrix[given:, given:] - cross.T @ np.linalg.pinv(matrix[:given, :given]) @ cross,
        atol=1e-10,
    )
    assert len(fit.basis) == sympy.Matrix(matrix)[:given, :given].rank()


@pytest.mark.parametrize("matrix", [[[0, 1], [1, 0]], [[1, 1, 0], [1, 1, 1], [0, 1, 9]], [[0, 0], [0, -1]]])
def test_an_indefinite_block_has_a_witness(make, matrix):
    arithmetic = make()
    with pytest.raises(Indefinite) as failure:
        arithmetic.basis(entries(arithmetic, matrix))
    vector = failure.value.vector.astype(float)
    assert vector @ matrix @ vector == pytest.approx(float(failure.value.value)) and failure.value.value < 0


def test_the_precision_is_restored_after_a_failure(make):
    before, arithmetic = (flint.ctx.prec, mpmath.mp.prec), make()
    with pytest.raises(Indefinite), working_precision(999):
        arithmetic.basis(entries(arithmetic, [[-1]]))
    assert (flint.ctx.prec, mpmath.mp.prec) == before
