"""Robust summaries of the values at about one time."""

import numpy as np

from workbench.estimation.data.arrays import Floats, Indices, Mask

BIN_SIZE, SMALLEST_BIN = 25, 5  # values that are pooled over nearby times; that suffice at one time


def time_bins(times: Floats) -> Indices:
    """Groups of nearby times: each time alone if it has a few values, else enough times for `BIN_SIZE` values."""
    _, which, counts = np.unique(times, return_inverse=True, return_counts=True)
    if counts.min() >= SMALLEST_BIN:
        return which
    groups = max(1, len(times) // BIN_SIZE)
    return np.unique((np.cumsum(counts) - counts) * groups // len(times), return_inverse=True)[1][which]


def bin_quantile(values: Floats, bins: Indices, share: float) -> Floats:
    """For each value, this quantile of its bin."""
    counts, ordered = np.bincount(bins), values[np.lexsort((values, bins))]
    position = np.cumsum(counts) - counts + share * (counts - 1)
    below = ordered[np.floor(position).astype(np.intp)]
    # Only the median is interpolated: in a small bin the value above a high quantile may be the outlier.
    return ((below + ordered[np.ceil(position).astype(np.intp)]) / 2 if share == 0.5 else below)[bins]


def spread_of_others(values: Floats, bins: Indices, accepted: Mask) -> Floats:
    """For each value, the root mean square distance from the median of the other accepted ones in its bin."""
    squares = np.where(accepted, values - bin_quantile(values, bins, 0.5), 0) ** 2
    others = np.bincount(bins, accepted)[bins] - accepted
    spread = np.sqrt((np.bincount(bins, squares)[bins] - squares).clip(0) / others.clip(1))
    return np.maximum(spread, np.median(spread) or np.inf)
