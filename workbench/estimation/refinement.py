"""The nonparametric part: every entry may leave the models' average, as far as the data justify.

With the average written U Λ Uᵀ, the covariance is L Lᵀ for L = U (Λ^½ + E), so it is always a covariance.
E has a Gaussian prior, whose size and roughness maximise the evidence. Its pull does not grow with the data,
so the estimate tends to the unrestricted maximum of the likelihood.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular

from workbench.estimation.arrays import Floats
from workbench.estimation.patterns import Evaluation, Patterns, spread

_SIZES = np.logspace(-3, 0, 25)
_DECAYS = (1.0, 0.5, 0.0)
_WORK = 2.5e8  # matrix entries that all evaluations of the likelihood together may visit


@dataclass(frozen=True, eq=False)
class Refined:
    covariance: Floats
    noise: float
    freedom: float  # effective number of free entries
    evidence: float  # log Bayes factor against the models' average


def refine(patterns: Patterns, prior: Floats, noise: float, tick: Callable[[float], None]) -> Refined:
    size = len(prior)
    spreads = np.sqrt(prior.diagonal() + 0.05 * prior.diagonal().mean() + 1e-12)
    values, vectors = np.linalg.eigh(prior / np.outer(spreads, spreads))
    values = values[::-1].clip(0) + 0.01 * patterns.jitter
    basis = spreads[:, None] * vectors[:, ::-1]
    # Entries in order of their later index, so that those among the leading directions come first.
    later, earlier = np.tril_indices(size)
    halves = np.where(later == earlier, 0.5, 1.0)
    at = patterns.evaluate(patterns.at_pairs(prior), noise)
    temperature = patterns.dispersion(at)
    score = 2 * halves * (basis.T @ patterns.as_matrix(patterns.gradient(at)[0]) @ basis)[later, earlier]
    leading = min(size, int(np.clip(3.2 * patterns.subjects ** (1 / 3), 12, 40)))
    block, diagonal, noise_information = _information(patterns, at, basis, leading)
    score, block, diagonal = score / temperature, block / temperature, diagonal / temperature
    head = len(block)

    options = []
    for decay in _DECAYS:
        roughness = values**decay * values.sum() / (values**decay).sum()
        sizes = np.sqrt((roughness[later] * values[earlier] + roughness[earlier] * values[later]) / halves)
        strengths, directions = np.linalg.eigh(block * np.outer(sizes[:head], sizes[:head]))
        pulls = np.r_[(sizes * score)[:head] @ directions, (sizes * score)[head:]]
        ratios = np.outer(_SIZES**2, np.r_[strengths.clip(0), (sizes**2 * diagonal)[head:]])
        # The trailing entries are treated as independent, which counts their evidence about twice.
        counted = np.where(np.arange(len(score)) < head, 1, 0.5)
        evidence = (np.outer(_SIZES**2, pulls**2) / (1 + ratios) - np.log1p(ratios)) @ counted / 2
        odds = np.exp(evidence - evidence.max())
        amount = np.exp(odds @ np.log(_SIZES) / odds.sum())
        freedom = odds @ (ratios / (1 + ratios)) @ counted / odds.sum()
        options.append((evidence.max() + np.log(odds.mean()), freedom, amount * sizes, roughness))
    evidence, freedom, sizes, roughness = max(options, key=lambda option: option[0])
    if evidence < 0:
        return Refined(prior, noise, 0.0, float(evidence))

    # To first order L Lᵀ moves by `sizes` times the unknowns, which are standard normal under the prior.
    roots = np.sqrt(values)
    split = np.outer(roughness, roots) / (np.outer(roughness, values) + np.outer(values, roughness))
    factor = np.linalg.cholesky(block * np.outer(sizes[:head], sizes[:head]) + np.eye(head))
    unmix = solve_triangular(factor, np.eye(head), lower=True)
    stiffness = np.sqrt(1 + sizes**2 * diagonal)[head:]
    noise_unit = 1 / np.sqrt(1 + 4 * (noise + 0.1 * patterns.jitter) * noise_information / temperature)

    def unpack(point: Floats) -> tuple[Floats, Floats, float]:
        unknowns = np.r_[point[:head] @ unmix, point[head:-1] / stiffness]
        change = np.zeros((size, size))
        change[later, earlier] = change[earlier, later] = sizes * unknowns
        return unknowns, basis @ (np.diag(roots) + split * change), np.sqrt(noise) + noise_unit * point[-1]

    evaluations = int(np.clip(_WORK / patterns.entries, 12, 30 + np.sqrt(patterns.subjects)))
    done = iter(np.arange(10 * evaluations) / evaluations)

    def loss(point: Floats) -> tuple[float, Floats]:
        tick(min(next(done, 1), 1))
        unknowns, root, deviation = unpack(point)
        found = patterns.evaluate(patterns.at_pairs(root @ root.T), deviation**2)
        by_pair, by_noise = patterns.gradient(found)
        by_change = split * (basis.T @ patterns.as_matrix(by_pair) @ root) * (2 / temperature)
        slope = unknowns - sizes * halves * (by_change + by_change.T)[later, earlier]
        by_deviation = -2 * deviation * noise_unit * by_noise / temperature
        value = unknowns @ unknowns / 2 - (found.log_likelihood - at.log_likelihood) / temperature
        return float(value), np.r_[unmix @ slope[:head], slope[head:] / stiffness, by_deviation]

    from scipy.optimize import minimize  # slow to import, and most small fits never get here

    settings = {"maxfun": evaluations, "ftol": 1e-9, "gtol": 0.01}
    best = minimize(loss, np.zeros(len(score) + 1), jac=True, method="L-BFGS-B", options=settings)
    _, root, deviation = unpack(best.x)
    return Refined(root @ root.T, deviation**2, float(freedom), float(evidence))


def _information(
    patterns: Patterns, at: Evaluation, basis: Floats, leading: int
) -> tuple[Floats, Floats, float]:
    """Fisher's information: in full for the leading entries, its diagonal for all, and for the noise."""
    size = len(basis)
    padded = np.vstack([basis, np.zeros(size)])
    later, earlier = np.tril_indices(leading)
    gram, diagonal, noise = np.zeros((len(later), len(later))), np.zeros((size, size)), 0.0
    for batch, precision in zip(patterns.batches, at.precisions, strict=True):
        noise += np.einsum("p,pij,pi,pj->", batch.weight / 2, precision**2, batch.share, batch.share)
        share = min(2e7 / size**2, 3000) / sum(len(each.weight) for each in patterns.batches)
        chosen, weight = spread(batch.weight, share)
        seen = padded[batch.nodes[chosen]]
        projected = seen.mT @ (precision[chosen] * np.sqrt(weight)[:, None, None]) @ seen
        gram += projected[:, later, earlier].T @ projected[:, later, earlier]
        own = np.einsum("pii->pi", projected)
        diagonal += own.T @ own + np.einsum("pij,pij->ij", projected, projected)
    position = np.zeros((leading, leading), dtype=np.intp)
    position[later, earlier] = position[earlier, later] = np.arange(len(later))
    halves = np.where(later == earlier, 0.5, 1.0)
    block = gram[position[np.ix_(later, later)], position[np.ix_(earlier, earlier)]]
    block += gram[position[np.ix_(later, earlier)], position[np.ix_(earlier, later)]]
    diagonal[np.diag_indices(size)] /= 4
    return block * np.outer(halves, halves), diagonal[np.tril_indices(size)], noise
