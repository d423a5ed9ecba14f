"""The nonparametric part: every entry may leave the models' average, as far as the data justify.

With the average written U Λ Uᵀ, the covariance is L Lᵀ for L = U (Λ^½ + E), so it is always a covariance.
E has a Gaussian prior, whose size and roughness maximise the evidence. Its pull does not grow with the data,
so the estimate tends to the unrestricted maximum of the likelihood.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular

from workbench.estimation.data.arrays import Floats
from workbench.estimation.data.information import entry_information, entry_weights
from workbench.estimation.likelihood import tuning
from workbench.estimation.likelihood.patterns import Evaluation, Patterns, spread


@dataclass(frozen=True, eq=False)
class Freed:
    covariance: Floats
    noise: float
    freedom: float  # effective number of free entries
    evidence: float  # log Bayes factor against the models' average


def free_entries(patterns: Patterns, prior: Floats, noise: float, tick: Callable[[float], None]) -> Freed:
    """The most probable covariance near `prior`, or `prior` itself if the evidence is against any change."""
    size = len(prior)
    spreads = np.sqrt(prior.diagonal() + tuning.FREE_VARIANCE_FLOOR * prior.diagonal().mean() + 1e-12)
    values, vectors = np.linalg.eigh(prior / np.outer(spreads, spreads))
    values = values[::-1].clip(0) + tuning.FREE_EIGENVALUE_FLOOR * patterns.jitter
    basis = spreads[:, None] * vectors[:, ::-1]
    # Entries in order of their later index, so that those among the leading directions come first.
    later, earlier = np.tril_indices(size)
    halves = entry_weights(size)
    at = patterns.evaluate(patterns.at_pairs(prior), noise)
    # Heavy tails make the data worth less than the Gaussian likelihood says.
    temperature = patterns.dispersion(at)
    score = 2 * halves * (basis.T @ patterns.as_matrix(patterns.gradient(at)[0]) @ basis)[later, earlier]
    wanted = tuning.LEADING_GROWTH * patterns.subjects ** (1 / 3)
    leading = min(size, int(np.clip(wanted, tuning.FEWEST_LEADING, tuning.MOST_LEADING)))
    block, diagonal, noise_information = _information(patterns, at, basis, leading)
    score, block, diagonal = score / temperature, block / temperature, diagonal / temperature
    head = len(block)

    # The evidence for each roughness and size of E, with the likelihood taken as quadratic.
    options = []
    for decay in tuning.FREE_DECAYS:
        roughness = values**decay * values.sum() / (values**decay).sum()
        sizes = np.sqrt((roughness[later] * values[earlier] + roughness[earlier] * values[later]) / halves)
        strengths, directions = np.linalg.eigh(block * np.outer(sizes[:head], sizes[:head]))
        pulls = np.r_[(sizes * score)[:head] @ directions, (sizes * score)[head:]]
        ratios = np.outer(tuning.FREE_SIZES**2, np.r_[strengths.clip(0), (sizes**2 * diagonal)[head:]])
        # The trailing entries are treated as independent, which counts their evidence about twice.
        counted = np.where(np.arange(len(score)) < head, 1, 0.5)
        evidence = (np.outer(tuning.FREE_SIZES**2, pulls**2) / (1 + ratios) - np.log1p(ratios)) @ counted / 2
        odds = np.exp(evidence - evidence.max())
        amount = np.exp(odds @ np.log(tuning.FREE_SIZES) / odds.sum())
        freedom = odds @ (ratios / (1 + ratios)) @ counted / odds.sum()
        options.append((evidence.max() + np.log(odds.mean()), freedom, amount * sizes, roughness))
    evidence, freedom, sizes, roughness = max(options, key=lambda option: option[0])
    if evidence < 0:
        return Freed(prior, noise, 0.0, float(evidence))

    # To first order L Lᵀ moves by `sizes` times the unknowns, which are standard normal under the prior.
    roots = np.sqrt(values)
    split = np.outer(roughness, roots) / (np.outer(roughness, values) + np.outer(values, roughness))
    factor = np.linalg.cholesky(block * np.outer(sizes[:head], sizes[:head]) + np.eye(head))
    unmix = solve_triangular(factor, np.eye(head), lower=True)
    stiffness = np.sqrt(1 + sizes**2 * diagonal)[head:]
    noise_unit = 1 / np.sqrt(
        1 + 4 * (noise + tuning.FREE_NOISE_FLOOR * patterns.jitter) * noise_information / temperature
    )

    def unpack(point: Floats) -> tuple[Floats, Floats, float]:
        """The unknowns, L and the noise's deviation, from coordinates in which the curvature is about 1."""
        unknowns = np.r_[point[:head] @ unmix, point[head:-1] / stiffness]
        change = np.zeros((size, size))
        change[later, earlier] = change[earlier, later] = sizes * unknowns
        return unknowns, basis @ (np.diag(roots) + split * change), np.sqrt(noise) + noise_unit * point[-1]

    most = tuning.USUAL_EVALUATIONS + np.sqrt(patterns.subjects)
    evaluations = int(np.clip(tuning.FREE_WORK / patterns.entries, tuning.FEWEST_EVALUATIONS, most))
    done = itertools.count()

    def loss(point: Floats) -> tuple[float, Floats]:
        """Minus the log posterior, and its gradient."""
        tick(min(next(done) / evaluations, 1))
        unknowns, root, deviation = unpack(point)
        found = patterns.evaluate(patterns.at_pairs(root @ root.T), deviation**2)
        by_pair, by_noise = patterns.gradient(found)
        by_change = split * (basis.T @ patterns.as_matrix(by_pair) @ root) * (2 / temperature)
        slope = unknowns - sizes * halves * (by_change + by_change.T)[later, earlier]
        by_deviation = -2 * deviation * noise_unit * by_noise / temperature
        value = unknowns @ unknowns / 2 - (found.log_likelihood - at.log_likelihood) / temperature
        return float(value), np.r_[unmix @ slope[:head], slope[head:] / stiffness, by_deviation]

    from scipy.optimize import minimize  # slow to import, and most small fits never get here

    settings = {"maxfun": evaluations, **tuning.FREE_STOPPING}
    best = minimize(loss, np.zeros(len(score) + 1), jac=True, method="L-BFGS-B", options=settings)
    _, root, deviation = unpack(best.x)
    return Freed(root @ root.T, deviation**2, float(freedom), float(evidence))


def _information(
    patterns: Patterns, at: Evaluation, basis: Floats, leading: int
) -> tuple[Floats, Floats, float]:
    """Fisher's information: in full for the leading entries, its diagonal for all, and for the noise."""
    size = len(basis)
    padded = np.vstack([basis, np.zeros(size)])
    later, earlier = np.tril_indices(leading)
    gram, diagonal, noise = np.zeros((len(later), len(later))), np.zeros((size, size)), 0.0
    sampled = min(tuning.FREE_INFORMATION_WORK / size**2, tuning.FREE_INFORMATION_PATTERNS)
    share = sampled / sum(len(batch.weight) for batch in patterns.batches)
    for batch, precision in zip(patterns.batches, at.precisions, strict=True):
        noise += np.einsum(
            "p,pij,pi,pj->", batch.weight / 2, precision**2, batch.noise_share, batch.noise_share
        )
        chosen, weight = spread(batch.weight, share)
        seen = padded[batch.nodes[chosen]]
        projected = seen.mT @ (precision[chosen] * np.sqrt(weight)[:, None, None]) @ seen
        gram += projected[:, later, earlier].T @ projected[:, later, earlier]
        own = np.einsum("pii->pi", projected)
        diagonal += own.T @ own + np.einsum("pij,pij->ij", projected, projected)
    diagonal[np.diag_indices(size)] /= 4
    return entry_information(gram, leading), diagonal[np.tril_indices(size)], noise
