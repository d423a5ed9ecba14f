"""The pilot: a quick fit of one model, by which outliers, scales, covariates and groups are judged."""

import numpy as np

from workbench.estimation.data.fragments import Fragments
from workbench.estimation.data.grids import choose_grid
from workbench.estimation.data.noise import LONGEST_RUN
from workbench.estimation.likelihood import tuning
from workbench.estimation.likelihood.stages import Stages
from workbench.estimation.likelihood.units import Units
from workbench.estimation.moments import Moments


def fit_pilot(fragments: Fragments) -> Moments:
    """A Matérn 3/2 covariance with a free scale and clock, on a coarse grid. Covariates are ignored."""
    units = Units.of(fragments)
    data = units.standardised()
    grid = choose_grid(data.times, tuning.PILOT_NODES, 2 * tuning.PILOT_NODES)
    state = Stages(data.thinned(tuning.PILOT_SUBJECTS).shortened(tuning.PILOT_VISITS), grid)
    if state.scale > tuning.NO_VARIATION:
        state.fit_pilot()
    return units.moments(state)


def log_likelihood(moments: Moments, fragments: Fragments) -> float:
    """The Gaussian log likelihood of the measurements at their own times, up to a constant."""
    residuals, total = moments.residuals(fragments), 0.0
    for rows in fragments.runs(LONGEST_RUN):
        matrices = moments.measurement_covariance(fragments.times[rows], tuning.SLIGHT_BLUR)
        solved = np.linalg.solve(matrices, residuals[rows][:, :, None])[:, :, 0]
        total -= (np.linalg.slogdet(matrices)[1].sum() + np.sum(residuals[rows] * solved)) / 2
    return total
