"""Tell the geometric tail of a strong edge from an edge of its own, on a single grid.

A smooth or noisy process sampled on a grid has no exact zeros: beside each line of its graph, the partial
correlations shrink by a constant factor a point. Where such a tail sinks into rounding errors says nothing
about the process.
"""

import numpy as np

from workbench.recovery.arrays import Floats, Mask

# A tail is fainter than _FAINT, grows by _LEAST_FACTOR or more a point towards its edge, and two successive
# factors agree to within _STEADY_WITHIN. Matérn kernels of smoothness 3/2 and 5/2 have factors of 3.7 and 2.3.
_FAINT = 1e-3
_LEAST_FACTOR = 1.5
_STEADY_WITHIN = 0.15
_DIRECTIONS = ((1, 0), (-1, 0), (0, 1), (0, -1))


def tail_blocks(precision: Floats, cells: list[slice], nonzero: Mask) -> Mask:
    """The blocks whose largest partial correlation is faint, and a step down a steady slope from outside."""
    scale = np.sqrt(np.diag(precision))
    tails = np.zeros_like(nonzero)
    for i, j in np.argwhere(np.triu(nonzero, 2)):
        block = np.abs(precision[cells[i], cells[j]]) / scale[cells[i], None] / scale[cells[j]]
        if block.max() < _FAINT:
            row, column = np.unravel_index(block.argmax(), block.shape)
            peak = cells[i].start + row, cells[j].start + column
            tails[i, j] = tails[j, i] = any(_climbs(precision, scale, peak, way) for way in _DIRECTIONS)
    return tails


def _climbs(precision: Floats, scale: Floats, start: tuple[int, int], direction: tuple[int, int]) -> bool:
    """Whether the partial correlations grow geometrically over two steps from `start`."""
    rows, columns = np.array(start)[:, None] + np.outer(direction, range(3))
    if min(rows[-1], columns[-1]) < 0 or max(rows[-1], columns[-1]) >= len(scale):
        return False
    low, middle, high = np.abs(precision[rows, columns]) / (scale[rows] * scale[columns])
    return bool(middle > _LEAST_FACTOR * low and abs(low * high / middle**2 - 1) < _STEADY_WITHIN)
