"""How far an entry of the covariance may be from the fit: by the data alone, and by the models.

Let C be the matrix for which ⟨C, K⟩ is the entry. If Z vanishes off Ω and Z − C is semidefinite, then
⟨C, K⟩ ≤ ⟨Z, K⟩ for every covariance K, and the least such bound is the end of the sharp range. The right side is
linear in the entries on Ω, so it has an unbiased estimate and a standard error. The range's end is the least upper
confidence bound over Z: a small semidefinite programme. It uses no model off Ω.
"""

import clarabel
import numpy as np
from scipy import sparse

from workbench.errors import InputError
from workbench.estimation.data.arrays import Floats, normal_reach
from workbench.estimation.data.grids import hat_functions
from workbench.estimation.data.support import serrated_hull
from workbench.estimation.inference.sampling_error import SamplingError, noise_unit
from workbench.estimation.moments import Moments

# Confidence bounds are this much wider than Gaussian ones, since Z and the standard error come from the same
# data, and wider again by SMALL_SAMPLE / √subjects for the skewness of variances. Both are from simulation.
CHOICE_ALLOWANCE, SMALL_SAMPLE = 1.1, 2.0
SOLVER_TOLERANCE = 1e-5  # in correlation
# All the models may be wrong in the same way. That adds an error with this share of the range's half-width as
# standard deviation, which gave intervals their coverage on simulated mixtures of kernels.
MODEL_ERROR = 0.16

EXACT_FIT_NODES = 48
# Of the largest variance, added to each. Without it, detail at the level of rounding would narrow a range.
EXACT_FIT_SLACK = 1e-7


def confidence_range(
    moments: Moments, error: SamplingError, pair: Floats, level: float
) -> tuple[float, float]:
    """The values of the covariance at this pair of times that the data do not rule out."""
    fitted = moments.surface.on(pair)
    if not fitted.diagonal().all() and moments.supported(pair).diagonal().all():
        return 0.0, 0.0
    reach = normal_reach(level) * CHOICE_ALLOWANCE * (1 + SMALL_SAMPLE / np.sqrt(error.subjects))
    if not moments.supported(pair).diagonal().all():
        # Nobody was seen at one of the times. Its variance is the fit's, as uncertain as those around it.
        subjects = np.interp(
            pair, moments.seen_times, moments.counts.diagonal()[moments.counts.diagonal() > 0]
        )
        bound = float(np.sqrt(moments.total_variance(pair) * (1 + reach * np.sqrt(2 / subjects))).prod())
        return (0.0, np.inf) if pair[0] == pair[1] else (-bound, bound)
    units, deviations = np.sqrt(moments.jitter_unit(error.nodes)), np.sqrt(moments.jitter_unit(pair))
    at_nodes = moments.surface.on(error.nodes) / np.outer(units, units)
    noise = moments.choices.get("prediction_noise", moments.noise_variance) / noise_unit(moments, error.nodes)
    unknowns = np.r_[at_nodes[tuple(error.pairs)], noise]
    left, right = hats = hat_functions(error.nodes, pair)
    entry = (np.outer(left, right) + np.outer(right, left)) / 2
    ends = np.array([sign * _upper_bound(sign * entry, unknowns, error, reach) for sign in (-1, 1)])

    # Between the nodes the curves depart from straight lines. Off Ω those departures may correlate at will.
    straight = hats @ at_nodes @ hats.T
    departures = fitted / np.outer(deviations, deviations) - straight
    ends += departures[0, 1]
    if not moments.supported(pair)[0, 1]:
        with_nodes = moments.surface.between(pair[:, None], error.nodes) / np.outer(deviations, units)
        variances = (departures + 2 * straight - 2 * with_nodes @ hats.T).diagonal()
        ends += np.array([-1, 1]) * np.sqrt(variances.clip(0).prod())
    estimate = moments.covariance(pair)[0, 1]
    low, high = min(ends[0] * deviations.prod(), estimate), max(ends[1] * deviations.prod(), estimate)
    return float(max(low, 0.0) if pair[0] == pair[1] else low), float(high)


def model_interval(
    moments: Moments, pair: Floats, allowed: tuple[float, float], level: float
) -> tuple[float, float]:
    """The part of the `allowed` range that the models make likely.

    Its variance has three parts: between the models, from sampling, and for an error that all of them share.
    """
    assert moments.model_sd is not None
    left, right = hat_functions(moments.grid, pair)
    estimate, (first, second) = moments.covariance(pair)[0, 1], np.sqrt(moments.total_variance(pair))
    # A product of two Gaussians has the variance K(s,s) K(t,t) + K(s,t)², and is averaged over the subjects.
    subjects = np.sqrt((hat_functions(moments.grid, pair) @ _subjects_around(moments)).prod())
    sampling = np.hypot(first * second, estimate) * np.sqrt(moments.choices.get("dispersion", 1) / subjects)
    shared = MODEL_ERROR * min((allowed[1] - allowed[0]) / 2, first * second)
    reach = normal_reach(level) * np.hypot(np.hypot(left @ moments.model_sd @ right, sampling), shared)
    return float(max(allowed[0], estimate - reach)), float(min(allowed[1], estimate + reach))


def exact_fit_range(moments: Moments, pair: Floats) -> tuple[float, float]:
    """The range over the completions of the fit itself, for a fit whose sampling error is not known.

    They agree with it on the smallest serrated region around Ω. If the entry is a hole in that, the pairs further
    out are given up too, which keeps the region serrated and can only widen the range.
    """
    from workbench.matrices import entry_range

    if moments.supported(pair)[0, 1]:
        return (float(moments.covariance(pair)[0, 1]),) * 2
    if pair[0] == pair[1]:
        return 0.0, np.inf
    nodes = moments.grid[:: -(-len(moments.grid) // EXACT_FIT_NODES)]
    times = np.union1d(nodes[abs(nodes[:, None] - pair).min(axis=1) > 1e-6 * np.ptp(moments.grid)], pair)
    row, column = np.sort(np.searchsorted(times, pair))
    covariance, supported = moments.surface.on(times), moments.supported(times)
    bound = float(np.sqrt(covariance[row, row]) * np.sqrt(covariance[column, column]))
    if not (bound and supported[row, row] and supported[column, column]):
        return 0.0 - bound, bound
    known = serrated_hull(supported)
    known[: row + 1, column:] = known[column:, : row + 1] = False
    seen = np.flatnonzero(supported.diagonal())
    partial = np.where(known, covariance, np.nan)[np.ix_(seen, seen)]
    partial[np.diag_indices(len(seen))] += EXACT_FIT_SLACK * covariance.diagonal().max()
    low, high = entry_range(partial, *map(int, np.searchsorted(seen, (row, column))))
    return max(float(low), -bound), min(float(high), bound)


def _subjects_around(moments: Moments) -> Floats:
    """For each node, the most subjects seen at a node that shares a subject with it: the models pool those."""
    return np.max(np.where(moments.counts > 0, moments.counts.diagonal(), 1), axis=1)


def _upper_bound(entry: Floats, fitted: Floats, error: SamplingError, reach: float) -> float:
    """The least z · `fitted` + `reach` × (its standard error), plus the correction if that is upwards.

    z holds the coefficients of ⟨Z, K⟩ on Ω and, last, any multiple ≥ 0 of the noise variance, which is ≥ 0 too.
    With that term the bound needs only the covariance of the measurements, where the noise is not known.
    """
    count, size = len(fitted), len(entry)
    later, earlier = error.pairs
    rows, columns = np.tril_indices(size)
    # Clarabel minimises q·x with b − A x in a cone. Here x is z followed by the standard error. It lists a
    # triangle with the entries off the diagonal times √2, and Z has z / 2 in each of those.
    places, scaling = later * (later + 1) // 2 + earlier, np.where(later == earlier, 1, np.sqrt(0.5))
    semidefinite = sparse.coo_array((scaling, (places, np.arange(count - 1))), shape=(len(rows), count + 1))
    noise_and_error = sparse.eye_array(2, count + 1, k=count - 1)
    errors = sparse.coo_array(np.column_stack([error.root.T, np.zeros(count)]))
    constraints = -sparse.vstack([noise_and_error, errors, semidefinite])
    constants = np.r_[np.zeros(count + 2), -entry[rows, columns] * np.where(rows == columns, 1, np.sqrt(2))]
    cones = [
        clarabel.NonnegativeConeT(1),
        clarabel.SecondOrderConeT(count + 1),
        clarabel.PSDTriangleConeT(size),
    ]
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_threads = False, 1
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = SOLVER_TOLERANCE
    no_quadratic = sparse.csc_matrix((count + 1, count + 1))
    solution = clarabel.DefaultSolver(
        no_quadratic, np.r_[fitted, reach], sparse.csc_matrix(constraints), constants, cones, settings
    ).solve()
    if solution.status not in (clarabel.SolverStatus.Solved, clarabel.SolverStatus.AlmostSolved):
        raise InputError(f"the range cannot be computed: its cone programme ended as {solution.status}")
    return solution.obj_val + max(0.0, error.correction @ solution.x[:-1])
