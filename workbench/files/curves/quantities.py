"""Whether the numbers in a column show it to be another quantity than the curves beside it."""

import numpy as np

# Fewer rows than these show nothing of a column's size, of its range, or that it holds only two codes.
_ROWS_FOR_A_SIZE, _ROWS_FOR_A_RANGE, _ROWS_FOR_CODES = 3, 4, 5
# A column that differs from all the rest by this factor is unlikely to be the same quantity.
_ANOTHER_SCALE = 20


def unlike_columns(values: np.ndarray) -> list[int]:
    """The places of the outer columns that may be covariates and not measurements.

    >>> unlike_columns(np.array([[34, 5.1, 5.9], [51, 4.2, 4.4], [47, 6.6, 7.2], [29, 5.5, 5.1]]))
    [0]
    """
    columns = [column[~np.isnan(column)] for column in values.T]
    last = len(columns) - 1
    edges = [
        j for j in (0, last) if _is_another_kind(columns[j], np.concatenate(columns[:j] + columns[j + 1 :]))
    ]
    breaks = [j + 1 for j in range(last) if _lie_apart(columns[j], columns[j + 1])]
    longest = max(np.split(np.arange(len(columns)), breaks), key=len)
    # Where no run of like columns makes up most of the table, the curves are merely steep.
    if 2 * len(longest) > len(columns):
        edges += [j for j in range(len(columns)) if not longest[0] <= j <= longest[-1]]
    return sorted(set(edges))


def _is_another_kind(column: np.ndarray, rest: np.ndarray) -> bool:
    """Whether a column holds whole numbers that are codes, stand among decimals, or are far larger than the rest."""
    if len(column) < _ROWS_FOR_A_SIZE or not len(rest) or (column % 1).any():
        return False
    is_code = len(column) >= _ROWS_FOR_CODES and len(set(column)) == 2 and column.max() <= 2
    stands_among_decimals = (
        len(column) >= _ROWS_FOR_A_RANGE and np.mean(rest % 1 != 0) > 3 / 4 and np.ptp(column) > 0
    )
    return bool(
        (is_code and (rest % 1).any())
        or stands_among_decimals
        or column.min() > _ANOTHER_SCALE * abs(rest).max()
    )


def _lie_apart(one: np.ndarray, other: np.ndarray) -> bool:
    """Whether the gap between two columns' ranges is wider than either range."""
    if min(len(one), len(other)) < _ROWS_FOR_A_RANGE:
        return False
    gap = max(one.min() - other.max(), other.min() - one.max())
    return bool(gap > max(np.ptp(one), np.ptp(other)) > 0)
