"""Forecasts for data that are not Gaussian, combined with the mixed model's (Bates and Granger, 1969).

For Gaussian data the best linear prediction is the best of all, and nothing is combined. For skewed or heavy-tailed
data it has no such claim, and a few extreme subjects can mislead a flexible fit where a rigid one holds. The weight
of the mixed model is the one that would have forecast the fitted subjects' own last visits best.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from workbench.estimation.data.arrays import Floats
from workbench.estimation.data.fragments import Fragments
from workbench.estimation.inference.mixed_model import MixedModel, fit_mixed_model
from workbench.estimation.inference.prediction import Prediction

MOST_WEIGHT, LEAST_WEIGHT = (
    0.5,
    0.1,
)  # the mixed model never outweighs the fit, and a slight weight is not worth it
# A forecast with more than this times the fit's squared error gets a weight only if that is so many standard
# errors above zero: a few extreme subjects could have produced it. Both were set on the real studies.
COMPARABLE, CLEAR = 1.5, 2.5
FEWEST_SUBJECTS, MOST_SUBJECTS = 20, 400  # from whom the weight is found
MODEL_SUBJECTS = 2_000  # to whom the mixed model is fitted, which is plenty for its ten or so parameters

# From subjects' visits, the times to predict at, and the covariates' terms there (subject × time × term).
Predict = Callable[[Fragments, Floats, Floats], Prediction]


@dataclass(frozen=True, eq=False)
class Combination:
    """The mixed model has the `weight` from `lead` after a subject's last visit, and none up to that visit."""

    model: MixedModel
    weight: float
    lead: float  # the usual time from a subject's last visit but one to its last

    def applied(self, found: Prediction, seen: Fragments, terms: Floats) -> Prediction:
        """The prediction for these subjects with its mean moved, though never out of its own band."""
        present = np.flatnonzero(seen.sizes)
        if not len(present):
            return found
        visited, means = seen.take(present), found.mean.copy()
        at = np.broadcast_to(found.times, (len(present), len(found.times)))
        weights = self.weight * ((at - visited.spans[1][:, None]) / self.lead).clip(0, 1)
        low, high = (end[present] for end in found.band())
        other = self.model.forecast(visited, at, terms[present])[0].clip(low, high)
        means[present] += weights * (other - means[present])
        return replace(found, mean=means)


def fit_combination(fragments: Fragments, predict: Predict) -> Combination | None:
    """The least squares weight, unless it is slight or doubtful."""
    tested = fragments.take(np.flatnonzero(fragments.follow_ups > 0)).thinned(MOST_SUBJECTS)
    if len(tested.ids) < FEWEST_SUBJECTS:
        return None
    earlier, last = tested.before_last_visit(), tested.starts + tested.sizes - 1
    at, terms = tested.times[last], tested.covariates[last, None]
    distinct, position = np.unique(at, return_inverse=True)
    own = predict(earlier, distinct, terms).mean[np.arange(len(at)), position]
    model = fit_mixed_model(fragments.thinned(MODEL_SUBJECTS))
    gaps = model.forecast(earlier, at[:, None], terms)[0][:, 0] - own
    misses = tested.values[last] - own
    weight = float(gaps @ misses / (gaps @ gaps or 1))
    error = np.linalg.norm(gaps * (misses - weight * gaps)) / (gaps @ gaps or 1)
    comparable = np.sum((misses - gaps) ** 2) < COMPARABLE * np.sum(misses**2)
    if weight < LEAST_WEIGHT or not (comparable or weight > CLEAR * error):
        return None
    return Combination(model, round(min(weight, MOST_WEIGHT), 2), float(np.median(at - earlier.spans[1])))
