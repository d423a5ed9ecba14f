"""Do groups share a mean, and a covariance on Ω? Rao's score tests, with p-values by permutation.

Each subject gives a score, and an information, for a few smooth changes of a pooled fit. The statistic is what
the likelihood would gain if each group could make its own change. Only pairs of times at which a subject was
seen enter its likelihood, so nothing off Ω is compared. Permuting the groups' labels needs no Gaussian
assumption, and each permuted group is weighed by its own information, so groups may be seen at different times.
"""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from workbench.estimation.data.arrays import Floats, Indices
from workbench.estimation.data.fragments import STACK_ENTRIES, Fragments
from workbench.estimation.likelihood.effects import fit_effects, without_effects
from workbench.estimation.likelihood.pilot import fit_pilot
from workbench.estimation.moments import Moments

# Few directions keep the tests powerful against the broad differences that groups usually show.
MEAN_DEGREE, SCALE_DEGREE = (
    5,
    2,
)  # of the polynomials in time by which a mean and a standard deviation may differ
LAG_RATES = (1, 4)  # of exponential correlations that may be added, over the longest follow-up
RIDGE = 1.0  # a prior precision: a direction that a group has hardly seen counts for little
JITTER = 0.01  # of each variance, so that the finest detail of smooth curves decides nothing
MOST_VISITS = 32  # of one subject


@dataclass(frozen=True)
class GroupComparison:
    """The p-values of "the groups share a mean" and "they share a covariance on Ω", whatever their means.

    >>> print(GroupComparison({"f": 11, "m": 16}, 0.003, 0.41, 999))
    f (11), m (16): same mean, p = 0.003; same covariance on Ω, p = 0.41
    """

    subjects: dict[Hashable, int]
    mean_p_value: float
    covariance_p_value: float
    permutations: int

    def __str__(self) -> str:
        groups = ", ".join(f"{name} ({count:,})" for name, count in self.subjects.items())
        mean, covariance = self.mean_p_value, self.covariance_p_value
        return f"{groups}: same mean, p = {mean:.2g}; same covariance on Ω, p = {covariance:.2g}"


def group_p_values(
    fragments: Fragments, group: Indices, permutations: int, random: np.random.Generator
) -> tuple[float, float]:
    """The p-values for the mean and the covariance. `group` numbers each subject's group from 0."""
    data = without_effects(fragments, fit_effects(fragments) if fragments.coding else None).shortened(
        MOST_VISITS
    )
    pooled = fit_pilot(data)
    if not pooled.matrix.any():
        return 1.0, 1.0
    scores, information = _mean_scores(pooled, data)
    mean_p_value = _p_value(scores, information, group, permutations, random)

    # Each group's own mean goes first, or a difference of the means would pass for one of the covariances.
    changes = _changes(scores, information, np.eye(group.max() + 1)[:, group])[1][group[data.subject]]
    residuals = pooled.residuals(data) - np.sum(_mean_directions(pooled, data.times) * changes, axis=1)
    sizes = np.bincount(group)[group[data.subject]]
    centred = replace(data, values=residuals * np.sqrt(sizes / (sizes - 1)))
    scores, information = _covariance_scores(fit_pilot(centred), centred)
    return mean_p_value, _p_value(scores, information, group, permutations, random)


def _polynomials(pooled: Moments, times: Floats, degree: int) -> Floats:
    along = (times - pooled.grid[0]) / np.ptp(pooled.grid)
    return np.polynomial.legendre.legvander(2 * along - 1, degree)


def _mean_directions(pooled: Moments, times: Floats) -> Floats:
    """Polynomials times the standard deviation, smaller as their degree rises."""
    sizes = np.sqrt(pooled.jitter_unit(times))[..., None] / np.arange(1, MEAN_DEGREE + 2)
    return _polynomials(pooled, times, MEAN_DEGREE) * sizes


def _mean_scores(pooled: Moments, data: Fragments) -> tuple[Floats, Floats]:
    """For directions B, precision P and residuals r: each subject's score Bᵀ P r and information Bᵀ P B."""
    residuals, count = pooled.residuals(data), MEAN_DEGREE + 1
    scores, information = np.zeros((len(data.ids), count)), np.zeros((len(data.ids), count, count))
    for rows in data.runs(MOST_VISITS):
        directions, subjects = _mean_directions(pooled, data.times[rows]), data.subject[rows[:, 0]]
        solved = np.linalg.solve(pooled.measurement_covariance(data.times[rows], JITTER), directions)
        scores[subjects] = np.einsum("ni,nik->nk", residuals[rows], solved)
        information[subjects] = directions.mT @ solved
    return scores, information


def _covariance_scores(pooled: Moments, data: Fragments) -> tuple[Floats, Floats]:
    """For directions D_k: the scores (rᵀ P D_k P r − tr P D_k) / 2 and the information tr(P D_k P D_l) / 2."""
    residuals, subjects, scores, information = pooled.residuals(data), [], [], []
    for rows in data.runs(MOST_VISITS):
        covariance = pooled.measurement_covariance(data.times[rows], JITTER)
        precision = np.linalg.inv(covariance)
        directions = _covariance_directions(pooled, data.times[rows], covariance, data.follow_ups.max())
        solved, relative = np.einsum("nij,nj->ni", precision, residuals[rows]), precision @ directions
        scores.append(
            np.einsum("ni,knij,nj->nk", solved, directions, solved) - np.einsum("knii->nk", relative)
        )
        information.append(np.einsum("knij,lnji->nkl", relative, relative, optimize=True))
        subjects.append(data.subject[rows[:, 0]])
    order = np.argsort(np.concatenate(subjects))
    return np.concatenate(scores)[order] / 2, np.concatenate(information)[order] / 2


def _covariance_directions(pooled: Moments, times: Floats, covariance: Floats, longest: float) -> Floats:
    """Direction × subject × visit × visit: a change of scale, random lines, a quicker decay, and noise."""
    polynomials = np.moveaxis(_polynomials(pooled, times, SCALE_DEGREE), -1, 0)
    down, across = polynomials[..., None], polynomials[..., None, :]
    deviations = np.sqrt(pooled.jitter_unit(times))
    lags = abs(times[:, :, None] - times[:, None, :]) / longest
    correlations = [np.ones_like(lags), down[1] + across[1], down[1] * across[1]]
    correlations += [np.exp(-rate * lags) for rate in LAG_RATES]
    correlations += [np.broadcast_to(np.eye(times.shape[1]), lags.shape)]
    added = np.array(correlations) * deviations[:, :, None] * deviations[:, None, :]
    return np.concatenate([covariance * (down + across), added])


def _changes(scores: Floats, information: Floats, members: Floats) -> tuple[Floats, Floats]:
    """Twice the log likelihood that each set of subjects gains by its own change, and that change."""
    count = scores.shape[1]
    totals = members @ scores
    systems = (members @ information.reshape(len(scores), -1)).reshape(-1, count, count) + RIDGE * np.eye(
        count
    )
    changes: Any = np.linalg.solve(systems, totals[:, :, None])[:, :, 0]
    return np.sum(totals * changes, axis=1), changes


def _p_value(
    scores: Floats, information: Floats, group: Indices, permutations: int, random: np.random.Generator
) -> float:
    """The share of labellings, the true one included, that gain at least as much as the true one."""
    # What all groups would change alike is no difference between them.
    scores = scores - information @ _changes(scores, information, np.ones((1, len(group))))[1][0]

    def gains(labellings: Indices) -> Floats:
        each = [_changes(scores, information, 1.0 * (labellings == one))[0] for one in range(group.max() + 1)]
        return np.sum(each, axis=0)

    observed, as_large, step = gains(group[None])[0], 0, max(1, 10 * STACK_ENTRIES // len(group))
    for done in range(0, permutations, step):
        labellings = random.permuted(np.tile(group, (min(step, permutations - done), 1)), axis=1)
        as_large += int(np.sum(gains(labellings) >= observed * (1 - 1e-9)))
    return (1 + as_large) / (1 + permutations)
