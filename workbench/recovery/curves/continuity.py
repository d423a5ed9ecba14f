"""The odds that neighbouring points are linked because the process is continuous there.

The graph of a continuous process holds the diagonal. Yet a link between neighbours can be faint given all
other points: in a smooth process the points on either side predict almost as well without it. So each pair of
neighbours is tested from one side at a time, leaving out the points just beyond it, and the weaker side
counts. A third point that explains the pair away is still held fixed on one of the two sides.

The tests are pooled: if most pairs of neighbours are clearly dependent, the process is taken to be continuous,
and each pair is then judged against the typical one rather than against the sparse prior of other links.
"""

import numpy as np
from scipy.special import expit, logit

from workbench.recovery.arrays import Floats, Mask
from workbench.recovery.curves.regressions import Regressions, regress_terms, weaker
from workbench.recovery.curves.sample import Sample

# The prior chance of continuity. It is small so that white noise on a few points is not taken for it.
_PRIOR_CONTINUITY = 1e-3
# If the median z-score is under this, most neighbours are unrelated, however strong the other links are.
_LEAST_MEDIAN_Z = 1.5
# Under continuity a typical z-score is at least this, and z-scores vary about it by this share of it.
_LEAST_TYPICAL_Z = 3.0
_RELATIVE_SPREAD = 1 / 3
# Odds beyond e to this power are certainty in floating point.
_CERTAIN = 30.0


def neighbour_log_odds(sample: Sample, fit: Regressions, order: int, inflation: float) -> Floats:
    """The log odds of the link between each point and the next, from continuity alone."""
    lag = fit.predictors - fit.targets
    from_left = _neighbour_z(sample, fit, kept=(lag < 0) | (lag > order), lag=-1)
    from_right = _neighbour_z(sample, fit, kept=(lag > 0) | (lag < -order), lag=1)
    return _pooled_log_odds(weaker(from_left, from_right) / np.sqrt(inflation))


def dependence_log_odds(sample: Sample, fit: Regressions, inflation: float) -> Floats:
    """The log odds that each point is correlated with the next at all, with nothing held fixed."""
    z = _neighbour_z(sample, fit, kept=fit.predictors - fit.targets == 1, lag=1)
    return _pooled_log_odds(z / np.sqrt(inflation))


def _pooled_log_odds(z: Floats) -> Floats:
    """Posterior log odds from the z-scores of all pairs of neighbours; a z-score of 0 is a pair not tested."""
    is_tested = z != 0
    if not is_tested.any():
        return np.full(len(z), -np.inf)

    median = float(np.median(z[is_tested]))
    if abs(median) < _LEAST_MEDIAN_Z:
        return np.full(len(z), -np.inf)
    typical = np.copysign(max(abs(median), _LEAST_TYPICAL_Z), median)
    variance = 1 + (_RELATIVE_SPREAD * typical) ** 2
    log_factor = z**2 / 2 - (z - typical) ** 2 / (2 * variance) - np.log(variance) / 2

    # In a continuous process each pair is linked with even odds, which leaves room for breaks.
    log_evidence = np.sum(np.logaddexp(0, log_factor[is_tested]) - np.log(2))
    is_continuous = expit(logit(_PRIOR_CONTINUITY) + log_evidence)
    chance = is_continuous * expit(log_factor.clip(-_CERTAIN, _CERTAIN))
    return np.where(is_tested, logit(chance), -np.inf)


def _neighbour_z(sample: Sample, fit: Regressions, kept: Mask, lag: int) -> Floats:
    """The z-score of the predictor at `lag` in each point's regression on the `kept` terms alone."""
    one_sided = regress_terms(sample, fit.targets[kept], fit.predictors[kept])
    return one_sided.z[one_sided.predictors - one_sided.targets == lag]
