"""Effects of covariates that vary with time: E y(t) = μ(t) + Σ x_k β_k(t) (Hastie and Tibshirani, 1993).

Each β_k is a free constant plus a smooth Gaussian curve, whose size the evidence chooses. They are estimated by
generalised least squares under the pilot's covariance. Their variance is the larger of the posterior one and of
Liang and Zeger's sandwich (1986), which holds even if that covariance is wrong.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from workbench.errors import InputError
from workbench.estimation.data.arrays import Floats
from workbench.estimation.data.fragments import Fragments
from workbench.estimation.data.grids import choose_grid, hat_functions, interpolate
from workbench.estimation.likelihood import shapes, tuning
from workbench.estimation.likelihood.pilot import fit_pilot
from workbench.estimation.moments import Effects

SMOOTH_FUNCTIONS = 10  # leading eigenfunctions of the prior of an effect: enough for four periods
BASIS_NODES = 101
PRIOR_RATE = 2  # of its Matérn 5/2 correlation, as for the mean
AMPLITUDES = np.logspace(-4, 4, 33)  # prior variances that are tried, in units of the values' variance
FLAT = 1e6  # the prior variance of what is left free
# The largest amplitude within this log evidence of the best is taken: the best itself is often zero, and its
# bands would then miss an effect that changes a little.
EVIDENCE_SLACK = 1.0
LONGEST_RUN = 64  # longer fragments are cut into runs; the sandwich allows for their dependence
ROUGH_ROUNDS, ROUGH_MEASUREMENTS = 10, 20_000  # of the first, robust, regression
CONFOUNDED = (
    1e-8  # the share of a term's variance, left by time and the other terms, below which it is refused
)


@dataclass(frozen=True, eq=False)
class EffectCurves:
    """`Effects` on a fine grid of their own."""

    grid: Floats
    effects: Effects

    def on(self, grid: Floats) -> Effects:
        values, sd = (interpolate(self.grid, part, grid) for part in (self.effects.values, self.effects.sd))
        return replace(self.effects, values=values, sd=sd)


def without_effects(fragments: Fragments, curves: EffectCurves | None) -> Fragments:
    """The measurements as they would be for the average subject."""
    if curves is None:
        return fragments
    effects = interpolate(curves.grid, curves.effects.values, fragments.times)
    return replace(fragments, values=fragments.values - (fragments.covariates * effects).sum(axis=1))


def roughly_without_effects(fragments: Fragments) -> Fragments:
    """The same for effects that are linear in time, fitted by least absolute deviations to withstand outliers."""
    if not fragments.coding:
        return fragments
    grid = choose_grid(fragments.times, tuning.PILOT_NODES, tuning.PILOT_NODES)
    terms = fragments.covariates / (fragments.covariates.std(axis=0) + np.finfo(float).tiny)
    along = (fragments.times - grid[0]) / np.ptp(grid) - 0.5
    lines = np.hstack([terms, terms * along[:, None]])
    some = slice(None, None, -(-len(along) // ROUGH_MEASUREMENTS))
    design = np.hstack([lines[some], hat_functions(grid, fragments.times[some])])
    values, weights = fragments.values[some] - np.median(fragments.values), np.ones(len(design))
    for _ in range(ROUGH_ROUNDS):
        coefficients = np.linalg.lstsq(design.T * weights @ design, design.T @ (weights * values))[0]
        misses = abs(values - design @ coefficients)
        weights = 1 / np.maximum(misses, np.median(misses) or 1)
    return replace(fragments, values=fragments.values - lines @ coefficients[: lines.shape[1]])


def fit_effects(fragments: Fragments) -> EffectCurves:
    """The effect of each term, with its pointwise standard error."""
    pilot = fit_pilot(roughly_without_effects(fragments))
    _refuse_confounded(fragments, pilot.grid)
    grid, basis = _effect_basis(pilot.grid)
    spreads, unit = fragments.covariates.std(axis=0), fragments.values.std() or 1.0
    residuals = (fragments.values - pilot.mean_given(fragments.times, None)) / unit
    count, width = len(spreads), basis.shape[1]

    def weighted(rows: np.ndarray) -> tuple[Floats, Floats]:
        """For a stack of runs: the design, with the effects first and then the mean; and K⁻¹ times it."""
        times, terms = fragments.times[rows], fragments.covariates[rows] / spreads
        products = terms[..., None] * interpolate(grid, basis, times)[:, :, None, :]
        design = np.concatenate(
            [products.reshape(*rows.shape, -1), hat_functions(pilot.grid, times)], axis=-1
        )
        matrices = pilot.measurement_covariance(times, tuning.SEARCH_JITTERS[-1]) / unit**2
        return design, np.linalg.inv(matrices) @ design

    size = count * width + len(pilot.grid)
    information, right = np.zeros((size, size)), np.zeros(size)
    for rows in fragments.runs(LONGEST_RUN):
        design, solved = (part.reshape(rows.size, size) for part in weighted(rows))
        information += design.T @ solved
        right += residuals[rows].ravel() @ solved
    prior = _likeliest_prior(information, right, count, width)
    posterior = _posterior_covariance(information, prior)
    coefficients = posterior @ right

    scores = np.zeros((len(fragments.ids), size))
    for rows in fragments.runs(LONGEST_RUN):
        design, solved = weighted(rows)
        owners = fragments.subject[rows[:, 0]]
        adding = sparse.csr_array(
            (np.ones(len(rows)), (owners, np.arange(len(rows)))), (len(scores), len(rows))
        )
        scores += adding @ np.einsum("ni,nik->nk", residuals[rows] - design @ coefficients, solved)
    spent = len(scores) / max(len(scores) - count - 1, 1)
    sandwich = posterior @ (spent * scores.T @ scores + np.diag(1 / prior)) @ posterior

    blocks = [slice(term * width, (term + 1) * width) for term in range(count)]
    values = np.column_stack([basis @ coefficients[block] for block in blocks])
    variances = [
        np.max(
            [np.sum(basis @ matrix[block, block] * basis, axis=1) for matrix in (posterior, sandwich)], axis=0
        )
        for block in blocks
    ]
    sd = np.sqrt(np.transpose(variances))
    return EffectCurves(grid, Effects(fragments.coding, values * unit / spreads, sd * unit / spreads))


def _effect_basis(nodes: Floats) -> tuple[Floats, Floats]:
    """A fine grid, and on it a constant and a root of the prior covariance of the smooth part."""
    along = np.linspace(0, 1, BASIS_NODES)
    values, vectors = np.linalg.eigh(shapes.matern52(PRIOR_RATE * abs(along[:, None] - along)))
    root = (vectors * np.sqrt(values.clip(0)))[:, -SMOOTH_FUNCTIONS:]
    return np.linspace(nodes[0], nodes[-1], BASIS_NODES), np.column_stack([np.ones(BASIS_NODES), root])


def _posterior_covariance(information: Floats, prior: Floats) -> Floats:
    roots = np.outer(np.sqrt(prior), np.sqrt(prior))
    return roots * np.linalg.inv(information * roots + np.eye(len(prior)))


def _likeliest_prior(information: Floats, right: Floats, count: int, width: int) -> Floats:
    """The prior variance of each coefficient. Each effect's amplitude is chosen in turn, given the others."""
    smooth_parts = [np.arange(term * width + 1, (term + 1) * width) for term in range(count)]
    prior = np.full(len(right), FLAT)
    prior[np.concatenate(smooth_parts)] = 1
    for own in smooth_parts * 2:
        prior[own] = 0
        # What the data say of this effect once all else is integrated out.
        passed_on = information[own] @ _posterior_covariance(information, prior)
        strengths, vectors = np.linalg.eigh(information[np.ix_(own, own)] - passed_on @ information[:, own])
        scores = (right[own] - passed_on @ right) @ vectors
        ratios = np.outer(AMPLITUDES, strengths.clip(0))
        evidence = (np.outer(AMPLITUDES, scores**2) / (1 + ratios) - np.log1p(ratios)).sum(axis=1) / 2
        prior[own] = AMPLITUDES[evidence >= evidence.max() - EVIDENCE_SLACK].max()
    return prior


def _refuse_confounded(fragments: Fragments, grid: Floats) -> None:
    """Refuse a term that is a function of time plus a combination of the terms before it."""
    hats = sparse.vstack(
        [sparse.csr_array(hat_functions(grid, times)) for times in np.array_split(fragments.times, len(grid))]
    )
    terms = fragments.covariates - fragments.covariates.mean(axis=0)
    rest = terms - hats @ np.linalg.lstsq((hats.T @ hats).toarray(), hats.T @ terms)[0]
    left = np.zeros(terms.shape[1])
    left[: len(rest)] = np.diagonal(np.linalg.qr(rest, mode="r")) ** 2
    names = [term for covariate in fragments.coding for term in covariate.terms]
    for term in np.flatnonzero(left <= CONFOUNDED * np.sum(terms**2, axis=0))[:1]:
        raise InputError(
            f"the effect of {names[term]} cannot be told from those of time and the other covariates: leave one out"
        )
