"""A direction of negative variance in a symmetric matrix, by Cholesky's method with pivoting at high precision."""

import itertools

import flint

_TRUSTED_SHARE = 0.8  # of the working precision; what lies below may be rounding


def negative_direction(matrix: flint.arb_mat) -> dict[int, flint.arb] | None:
    """Weights, by row, whose variance seems negative. It works on midpoints, so the result has to be verified."""
    rows = range(matrix.nrows())
    entries = matrix.entries()
    noise = max(abs(x.mid()) for x in entries) * flint.arb(2) ** -int(_TRUSTED_SHARE * flint.ctx.prec)
    noise += len(rows) * 2**20 * max(x.rad() for x in entries)
    residual, others = matrix.mid(), list(rows)
    pivots: list[int] = []
    while others:
        variances = {i: residual[i, i] for i in others}
        least, largest = (extreme(others, key=variances.__getitem__) for extreme in (min, max))
        if variances[least] < -noise:
            return _with_regression(matrix, pivots, {least: flint.arb(1)})
        if not variances[largest] > noise:
            break
        column = flint.arb_mat([[residual[i, largest]] for i in rows])
        residual = (residual - column * (column.transpose() / variances[largest])).mid()
        pivots.append(largest)
        others.remove(largest)
    # Times with no variance left cannot have a covariance left.
    for i, j in itertools.combinations(others, 2):
        if abs(residual[i, j]) > 4 * noise:
            return _with_regression(matrix, pivots, {i: flint.arb(1), j: -residual[i, j].sgn()})
    return None


def _with_regression(
    matrix: flint.arb_mat, pivots: list[int], weights: dict[int, flint.arb]
) -> dict[int, flint.arb]:
    """The combination less its best prediction from the pivots."""
    if not pivots:
        return weights
    block = flint.arb_mat([[matrix[i, j] for j in pivots] for i in pivots])
    cross = flint.arb_mat([[sum(matrix[i, j] * weight for j, weight in weights.items())] for i in pivots])
    coefficients = block.mid().solve(cross.mid(), algorithm="approx").entries()
    return weights | {i: -coefficient.mid() for i, coefficient in zip(pivots, coefficients, strict=True)}
