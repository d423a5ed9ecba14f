"""What the data alone say about the covariance on Ω: an estimate without a model, and its sampling error.

The truth is taken to be the fit plus a free change, which is bilinear between a few nodes, and a free change of
the noise. One step of Fisher scoring estimates the change. It is generalised least squares for the products of
the residuals, so it is unbiased whether the fit is right or not, and Fisher's information gives its covariance.
Everything is in units of the standard deviation of a measurement at that time.
"""

from dataclasses import dataclass

import numpy as np

from workbench.estimation.data.arrays import Floats, Indices
from workbench.estimation.data.fragments import Fragments
from workbench.estimation.data.grids import hat_functions, nearest
from workbench.estimation.data.information import entry_information, entry_weights
from workbench.estimation.data.support import serrated_hull
from workbench.estimation.moments import Moments

# The nodes. More of them make ranges sharper in a large study, and cost as their sixth power.
ALL_TIMES = 21  # up to this many common times all become nodes
FEWEST_CELLS, MOST_CELLS = (
    4,
    10,
)  # in the longest follow-up; between these, as the fourth root of the subjects
MOST_NODES = 25
FEW_INTERVALS = 4  # if Ω is made of no more, their ends become nodes
MOST_VISITS = 64  # of one subject, which are plenty for so few nodes
INFORMATION_SUBJECTS = 10_000  # that stand for all in Fisher's information
JITTER = 0.01  # of each variance, added to data and fit alike: finer detail than this is not bilinear
UNKNOWN_SD = 3  # of a change about which the data say nothing; a correlation cannot change by more than 2


@dataclass(frozen=True, eq=False)
class SamplingError:
    """The unknowns are the covariances at the supported `pairs` of `nodes`, and last the noise variance.

    `correction` is their estimate without a model less the fit's, and `root` × `root`ᵀ is its covariance.
    """

    nodes: Floats
    pairs: Indices  # two rows: the later node and the earlier
    correction: Floats
    root: Floats
    subjects: int


def noise_unit(moments: Moments, nodes: Floats) -> float:
    """The unit of the noise variance: the most that it could be, as it is part of every variance."""
    return float(np.min(moments.jitter_unit(nodes) / moments.noise_shape_at(nodes)))


def sampling_error(moments: Moments, fragments: Fragments) -> SamplingError:
    """The estimate on Ω without a model, at a few nodes."""
    nodes = _nodes(moments, fragments)
    later, earlier = np.tril_indices(len(nodes))
    data = fragments.shortened(MOST_VISITS)
    deviations = np.sqrt(moments.jitter_unit(data.times))
    residuals = moments.residuals(data) / deviations
    noise_slopes = noise_unit(moments, nodes) * moments.noise_shape_at(data.times) / deviations**2
    step, random = -(-len(data.ids) // INFORMATION_SUBJECTS), np.random.default_rng(0)

    by_entry, with_noise = np.zeros((2, len(nodes), len(nodes)))
    products, by_noise, noise_information = np.zeros((len(later), len(later))), 0.0, 0.0
    for rows in data.runs(MOST_VISITS):
        units = deviations[rows][:, :, None] * deviations[rows][:, None, :]
        precision = np.linalg.inv(moments.measurement_covariance(data.times[rows], JITTER) / units)
        solved = precision @ residuals[rows][:, :, None]
        # Twice the derivative of each subject's log likelihood by its covariance matrix.
        slope = solved * solved.mT + JITTER * precision @ precision - precision
        hats, noise = hat_functions(nodes, data.times[rows]), noise_slopes[rows]
        by_entry += hats.reshape(rows.size, -1).T @ (slope @ hats).reshape(rows.size, -1)
        by_noise += np.einsum("nii,ni->", slope, noise) / 2
        # One sample serves all of the information, which must stay singular where the noise is not known.
        some = random.permutation(len(rows))[::step]
        weight, hats, noise, precision = len(rows) / len(some), hats[some], noise[some], precision[some]
        weighted = precision @ hats
        projected, by_visit = (hats.mT @ weighted)[:, later, earlier], weighted.reshape(noise.size, -1)
        products += weight * projected.T @ projected
        with_noise += weight * by_visit.T * noise.ravel() @ by_visit
        noise_information += weight * np.einsum("nij,ni,nj->", precision**2, noise, noise) / 2

    weights = entry_weights(len(nodes))
    score = np.r_[weights * by_entry[later, earlier], by_noise]
    information = np.zeros((len(score), len(score)))
    information[:-1, :-1] = entry_information(products, len(nodes))
    information[-1] = information[:, -1] = np.r_[weights * with_noise[later, earlier], noise_information]
    values, vectors = np.linalg.eigh(information)
    covariance = vectors / (values.clip(0) + UNKNOWN_SD**-2) @ vectors.T
    # Pairs off Ω are estimated too, where interpolation reaches them, and are then forgotten.
    supported = moments.supported(nodes)[later, earlier]
    kept = np.r_[supported, True]
    root = np.linalg.cholesky(covariance[np.ix_(kept, kept)] * _tail_factor(residuals))
    pairs = np.array([later[supported], earlier[supported]])
    return SamplingError(nodes, pairs, (covariance @ score)[kept], root, len(data.ids))


def _tail_factor(residuals: Floats) -> float:
    """How many times more the squares of these residuals vary than Gaussian ones would; at least 1."""
    squares = residuals**2
    return max(1.0, float(squares.var() / (2 * squares.mean() ** 2))) if squares.any() else 1.0


def _nodes(moments: Moments, fragments: Fragments) -> Floats:
    """Some of the times at which somebody was seen."""
    seen = moments.seen_times
    if len(seen) <= ALL_TIMES:
        return seen
    cells = np.clip(len(fragments.ids) ** (1 / 4), FEWEST_CELLS, MOST_CELLS)
    count = min(int(np.ceil(cells * np.ptp(seen) / fragments.follow_ups.max())) + 1, MOST_NODES)
    chosen = nearest(seen, np.linspace(seen[0], seen[-1], count))
    furthest = serrated_hull(moments.supported(seen)).cumsum(axis=1).argmax(axis=1)
    lasts, firsts = np.unique(furthest, return_index=True)
    if len(lasts) <= FEW_INTERVALS:
        chosen = np.r_[chosen, firsts, lasts]
    return seen[np.unique(chosen)]
