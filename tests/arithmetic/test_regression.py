import numpy as np

from workbench.arithmetic import regression_weights


def test_the_regression_does_not_depend_on_units():
    random = np.random.default_rng(0)
    factor = random.normal(size=(200, 8, 12))
    covariance, weights = factor @ factor.mT, random.normal(size=(200, 8, 1))
    units = 2.0 ** random.integers(-30, 31, size=(200, 8, 1))
    found = regression_weights(covariance * units * units.mT, covariance @ weights * units)
    assert np.abs(found * units - weights).max() < 1e-11
