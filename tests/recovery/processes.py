"""Processes on a grid whose graphs are known, built without the workbench."""

import numpy as np
import pandas as pd


def grid(size):
    return np.arange(1, size + 1) / size


def lags(size):
    return np.abs(np.subtract.outer(grid(size), grid(size)))


def brownian(size):
    return np.minimum.outer(grid(size), grid(size))


def bridge(size):
    return (brownian(size + 1) - np.outer(grid(size + 1), grid(size + 1)))[:-1, :-1]


def exponential(size, rate=3):
    return np.exp(-rate * lags(size))


def tent(size, width=0.7):
    return np.maximum(0, 1 - lags(size) / width)


def windowed(size, width=0.5):
    """Sums of Brownian motion over a moving window: unlike samples of the integral, they have exact zeros."""
    sums = (np.tri(size) - np.tri(size, k=-round(width * size))) / size
    return sums @ brownian(size) @ sums.T


def autoregressive(size, coefficients):
    mixing = np.linalg.inv(np.eye(size) - sum(c * np.eye(size, k=-lag) for lag, c in coefficients.items()))
    return mixing @ mixing.T


def periodic(size):
    steps = np.eye(size) - 0.95 * np.roll(np.eye(size), 1, axis=1)
    return np.linalg.inv(steps.T @ steps)


def mirrored(size):
    """Brownian motion whose second half partly repeats the steps of its first, in reverse."""
    mixing = np.tri(size) @ (np.eye(size) + 0.8 * np.tril(np.eye(size)[::-1], -1))
    return mixing @ mixing.T


def channels(edges, count=8, points=5):
    """Channels laid end to end, each of independent points, and the graph of those that are coupled."""
    coupled = np.zeros((count, count), dtype=bool)
    for one, other in edges:
        coupled[one, other] = coupled[other, one] = True
    return np.linalg.inv(np.kron(np.eye(count) + 0.4 * coupled, np.eye(points))), coupled | band(count, 0)


def with_gaps(curves, kind, seed=0):
    """Lose a share of the values at random, or all after a "dropout", or all but "fragments" a third long."""
    generator, (count, size) = np.random.default_rng([1, seed]), curves.shape
    points = np.arange(size)
    if kind == "dropout":
        kept = points < generator.integers(size // 3, 3 * size // 2, (count, 1))
    elif kind == "fragments":
        start = generator.integers(-size // 4, size - 1, (count, 1))
        kept = (start <= points) & (points < start + size / 3)
    else:
        kept = generator.random(curves.shape) > kind
    return np.where(kept, curves, np.nan)


def long_table(curves, times):
    subject, point = np.nonzero(~np.isnan(curves))
    return pd.DataFrame({"id": subject, "time": times[point], "value": curves[subject, point]})


def draw(covariance, curves, seed=0):
    normal = np.random.default_rng(seed).standard_normal((curves, len(covariance)))
    return normal @ np.linalg.cholesky(covariance).T


def pattern(covariance, cells):
    """Which blocks of the inverse are not zero."""
    precision = np.linalg.inv(covariance)
    partial = np.abs(precision) / np.sqrt(np.outer(np.diag(precision), np.diag(precision)))
    parts = np.array_split(np.arange(len(covariance)), cells)
    return np.array([[partial[np.ix_(a, b)].max() > 1e-4 for b in parts] for a in parts])


def band(cells, width=1):
    return np.abs(np.subtract.outer(range(cells), range(cells))) <= width


def f1(found, truth):
    found, truth = np.triu(found, 1), np.triu(truth, 1)
    return 2 * (found & truth).sum() / (found.sum() + truth.sum())


def whole_matrix_formula(covariance, parts, ridge=0.0, weights=None):
    """R, P and the norms of P's blocks by one eigendecomposition, one inverse and an SVD a block."""
    root = np.sqrt(np.ones(len(covariance)) if weights is None else weights)
    shifted = covariance * np.outer(root, root) + ridge * np.eye(len(covariance))
    diagonal = np.zeros_like(shifted)
    for part in parts:
        diagonal[np.ix_(part, part)] = shifted[np.ix_(part, part)]
    values, vectors = np.linalg.eigh(diagonal)
    whiten = (vectors / np.sqrt(values)) @ vectors.T
    correlation = whiten @ shifted @ whiten
    precision = np.linalg.inv(correlation)
    norms = np.array([[np.linalg.norm(precision[np.ix_(a, b)], 2) for b in parts] for a in parts])
    return correlation, precision, norms
