import numpy as np
import pytest

from workbench.arithmetic import regression_weights


@pytest.mark.parametrize("rank", [2, 9])
def test_a_stack_of_regressions_agrees_with_the_pseudoinverse(rank):
    factors = np.random.default_rng(rank).standard_normal((3, 7, rank))
    joint = factors @ factors.mT
    given, cross = joint[:, :4, :4], joint[:, :4, 4:]
    weights = regression_weights(given, cross)
    np.testing.assert_allclose(
        cross.mT @ weights, cross.mT @ np.linalg.pinv(given, 1e-12) @ cross, atol=1e-10
    )
    assert (weights.any(axis=2).sum(axis=1) == min(rank, 4)).all()
