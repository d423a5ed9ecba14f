"""Cross-validation by subject: each one's last visit is forecast from its earlier ones, by a fit to others."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from workbench.arguments import generator, whole_number
from workbench.errors import InputError
from workbench.estimation.data.arrays import Floats, normal_reach
from workbench.estimation.data.fragments import Fragments, check_estimable
from workbench.estimation.inference.combination import Predict
from workbench.estimation.inference.mixed_model import fit_mixed_model

MOST_TESTED = 400  # subjects in a fold; five folds then give a coverage to within 1%
METHODS = ("fit", "mean", "last value", "mixed model")

Trainer = Callable[[Fragments], Predict]  # fits these fragments


def cross_validate(
    fragments: Fragments,
    train: Trainer,
    folds: int,
    level: float,
    seed: Any,
    progress: Callable[[int, int], None] | None,
) -> pd.DataFrame:
    """The table of `Fit.validate`."""
    whole_number(folds, "folds", 2, len(fragments.ids))
    reach, fold = normal_reach(level), generator(seed).permutation(len(fragments.ids)) % folds
    truths, forecasts = [], []
    for index in range(folds):
        tested = fragments.take(np.flatnonzero((fold == index) & (fragments.follow_ups > 0))).thinned(
            MOST_TESTED
        )
        if len(tested.ids):
            training = fragments.take(np.flatnonzero(fold != index))
            try:
                check_estimable(training)
                forecasts.append(_forecasts(training, tested, train, level, reach))
            except InputError as error:
                raise InputError(f"without fold {index + 1} of {folds}: {error}") from error
            truths.append(tested.values[tested.starts + tested.sizes - 1])
        if progress:
            progress(index + 1, folds)
    truth = np.concatenate(truths)
    centres, lows, highs = np.concatenate(forecasts, axis=2).swapaxes(0, 1)
    columns = {
        "rmse": np.sqrt(np.mean((centres - truth) ** 2, axis=1)),
        "coverage": np.mean((lows <= truth) & (truth <= highs), axis=1),
        "width": np.mean(highs - lows, axis=1),
        "forecasts": len(truth),
    }
    return pd.DataFrame(columns, index=pd.Index(METHODS, name="method"))


def _forecasts(training: Fragments, tested: Fragments, train: Trainer, level: float, reach: float) -> Floats:
    """Method × (forecast, its band's low end, its high end) × subject."""
    earlier, last = tested.before_last_visit(), tested.starts + tested.sizes - 1
    at, terms, predict = tested.times[last], tested.covariates[last], train(training)

    def by_the_fit(subject: int, informed: bool) -> list[float]:
        own = earlier.take(np.array([subject]))
        seen = own if informed else own.regrouped(np.arange(0), own.ids, own.subject[:0])
        found = predict(seen, at[subject, None], terms[subject, None, None])
        return [part.item() for part in (found.mean, *found.band(level, measurement=True))]

    fit, mean = (
        np.transpose([by_the_fit(each, informed) for each in range(len(at))]) for informed in (True, False)
    )
    # The band of the last value comes from how far off it is among the training subjects.
    followed = training.take(np.flatnonzero(training.follow_ups > 0))
    steps = _last_values(followed) - _last_values(followed.before_last_visit())
    centres, variances = np.squeeze(
        fit_mixed_model(training).forecast(earlier, at[:, None], terms[:, None]), axis=2
    )
    ends = np.array([[0], [-reach], [reach]])
    return np.array(
        [
            fit,
            mean,
            _last_values(earlier) + ends * np.sqrt(np.mean(steps**2)),
            centres + ends * np.sqrt(variances),
        ]
    )


def _last_values(fragments: Fragments) -> Floats:
    return fragments.values[fragments.starts + fragments.sizes - 1]
