"""The Gaussian likelihood of fragments on a grid, batched over subjects seen at the same nodes."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from workbench.estimation.data.arrays import Floats, Indices
from workbench.estimation.data.fragments import Fragments
from workbench.estimation.likelihood import tuning
from workbench.estimation.likelihood.batches import Batch, make_batches


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The likelihood of one covariance, and the inverses of the patterns' matrices, a stack for each batch."""

    log_likelihood: float
    precisions: list[Floats]


class Patterns:
    """Fragments with each time moved to its nearest node, and measurements that meet there averaged.

    A covariance is passed as its values at the pairs (`rows`, `columns`) that somebody was seen at.
    """

    def __init__(self, fragments: Fragments, grid: Floats) -> None:
        self.grid, self.subjects = grid, len(fragments.ids)
        size = len(grid)
        self.batches, self._visit, self._counts = make_batches(fragments, grid)
        position = np.zeros((size + 1, size + 1), dtype=np.intp)
        for batch in self.batches:
            position[batch.nodes[:, :, None], batch.nodes[:, None, :]] = 1
        self.rows, self.columns = np.nonzero(np.triu(position[:size, :size]))
        position[:] = len(self.rows)
        position[self.rows, self.columns] = position[self.columns, self.rows] = np.arange(len(self.rows))
        for batch in self.batches:
            batch.pair = position[batch.nodes[:, :, None], batch.nodes[:, None, :]]
        self.entries = sum(batch.pair.size for batch in self.batches)
        self.jitter = 0.0
        self.set_noise_shape(np.ones(size))

    def set_noise_shape(self, shape: Floats) -> None:
        """From now on the noise variance at each node is this multiple of the one that is passed."""
        self.noise_shape = shape
        for batch in self.batches:
            batch.noise_share = batch.share * np.append(shape, 0)[batch.nodes]

    def load(self, residuals: Floats, jitter: float, mean_covariance: Floats) -> None:
        """Set the data. `jitter` joins the diagonals of data and model alike, to mute their finest detail.

        Adding the covariance of the estimated mean gives back the variance that fitting it took away.
        """
        self.jitter = jitter
        averages = np.r_[np.bincount(self._visit, residuals) / self._counts, 0]
        lost = np.r_[self.at_pairs(mean_covariance), 0]
        for batch in self.batches:
            rows = batch.residuals = averages[batch.visits]
            if rows.size * rows.shape[1] <= tuning.OUTER_PRODUCT_ENTRIES * len(batch.weight) or len(
                rows
            ) == len(batch.weight):
                outer = (rows[:, :, None] * rows[:, None, :]).reshape(len(rows), -1)
                products = (_membership(batch) @ outer / batch.weight[:, None]).reshape(batch.pair.shape)
            else:
                groups = np.split(rows, np.cumsum(batch.weight[:-1]).astype(int))
                products = np.array([group.T @ group / len(group) for group in groups])
            batch.scatter = products + lost[batch.pair]
            _diagonals(batch.scatter)[:] += np.where(batch.share > 0, jitter, 1)

    def at_pairs(self, matrix: Floats) -> Floats:
        return matrix[self.rows, self.columns]

    def as_matrix(self, totals: Floats) -> Floats:
        """The symmetric matrix whose two entries for each pair add up to `totals`."""
        matrix = np.zeros((len(self.grid), len(self.grid)))
        matrix[self.rows, self.columns] = totals / 2
        return matrix + matrix.T

    def evaluate(self, covariance: Floats, noise: float) -> Evaluation:
        """Each pattern adds −(log det K + tr K⁻¹ S) / 2 for each of its subjects, where S is their scatter."""
        padded, total, precisions = np.append(covariance, 0), 0.0, []
        for batch in self.batches:
            matrices = padded[batch.pair]
            _diagonals(matrices)[:] += np.where(batch.share > 0, noise * batch.noise_share + self.jitter, 1)
            precision, log_determinant = invert(matrices)
            total -= batch.weight @ (log_determinant + np.einsum("pij,pij->p", precision, batch.scatter)) / 2
            precisions.append(precision)
        return Evaluation(total if np.isfinite(total) else -np.inf, precisions)

    def gradient(self, at: Evaluation) -> tuple[Floats, float]:
        """Derivatives of the log likelihood by the covariance at each pair, and by the noise variance."""
        by_pair, by_noise = np.zeros(len(self.rows) + 1), 0.0
        for batch, precision in zip(self.batches, at.precisions, strict=True):
            slope = (precision @ batch.scatter @ precision - precision) * (batch.weight[:, None, None] / 2)
            by_pair += np.bincount(batch.pair.ravel(), slope.ravel(), len(by_pair))
            by_noise += (_diagonals(slope) * batch.noise_share).sum()
        return by_pair[:-1], by_noise

    def noise_derivatives(self, at: Evaluation, noise: float) -> tuple[Floats, Floats]:
        """The score and Fisher's information for the logarithms of the noise variances at the nodes."""
        score, by_pair = np.zeros(len(self.grid) + 1), np.zeros(len(self.rows) + 1)
        for batch, precision in zip(self.batches, at.precisions, strict=True):
            variances, halves = noise * batch.noise_share, batch.weight[:, None] / 2
            slopes = np.sum(precision @ batch.scatter * precision, axis=2) - _diagonals(precision)
            score += np.bincount(batch.nodes.ravel(), (halves * variances * slopes).ravel(), len(score))
            products = precision**2 * (halves * variances)[:, :, None] * variances[:, None, :]
            by_pair += np.bincount(batch.pair.ravel(), products.ravel(), len(by_pair))
        return score[:-1], self.as_matrix(by_pair[:-1])

    def information(self, at: Evaluation, jacobian: Floats, noise_slope: float) -> Floats:
        """Fisher's information for the columns of `jacobian` and a last parameter that moves the noise.

        It only steers the search and sizes its uncertainty, so a spread of the patterns stands for all.
        """
        count = jacobian.shape[1] + 1
        padded = np.zeros((len(jacobian) + 1, count))
        padded[:-1, :-1] = jacobian
        total = np.zeros((count, count))
        for batch, precision in zip(self.batches, at.precisions, strict=True):
            chosen, weight = spread(batch.weight, tuning.INFORMATION_ENTRIES / self.entries)
            slopes = padded.take(batch.pair[chosen], axis=0)
            _diagonals(slopes[..., -1])[:] = noise_slope * batch.noise_share[chosen]
            scaled = precision[chosen] * np.sqrt(weight / 2)[:, None, None]
            products = (scaled @ slopes.reshape(*slopes.shape[:2], -1)).reshape(slopes.shape)
            total += products.reshape(-1, count).T @ products.swapaxes(1, 2).reshape(-1, count)
        return (total + total.T) / 2

    def normal_equations(self, at: Evaluation) -> tuple[Floats, Floats]:
        """Those of generalised least squares for a change of the mean at the nodes."""
        by_pair, right = np.zeros(len(self.rows) + 1), np.zeros(len(self.grid) + 1)
        for batch, precision in zip(self.batches, at.precisions, strict=True):
            weighted = precision * batch.weight[:, None, None]
            by_pair += np.bincount(batch.pair.ravel(), weighted.ravel(), len(by_pair))
            sums = _membership(batch) @ batch.residuals
            right += np.bincount(batch.nodes.ravel(), (precision @ sums[:, :, None]).ravel(), len(right))
        return self.as_matrix(by_pair[:-1]), right[:-1]

    def dispersion(self, at: Evaluation) -> float:
        """How many times more products of these residuals vary than Gaussian ones would; at least 1."""
        ratios = []
        for batch, precision in zip(self.batches, at.precisions, strict=True):
            chosen, _ = spread(np.ones(len(batch.pattern)), tuning.DISPERSION_SUBJECTS / self.subjects)
            rows, pattern = batch.residuals[chosen], batch.pattern[chosen]
            real = batch.share[pattern] > 0
            squares = np.einsum("ni,nij,nj->n", rows, precision[pattern], rows)
            # The jitter takes a share of each distance, which leaves fewer degrees of freedom to the data.
            carried = (np.eye(rows.shape[1]) - self.jitter * precision[pattern]) * real[:, :, None]
            first, second = np.einsum("nii->n", carried), np.einsum("nij,nij->n", carried, carried)
            ratios.append([squares.sum(), first.sum(), (squares**2).sum(), (first**2 + 2 * second).sum()])
        found, expected, found_square, expected_square = np.sum(ratios, axis=0)
        return max(1.0, float(found_square / (found**2 + 1e-100) * expected**2 / expected_square))


def spread(weight: Floats, share: float) -> tuple[Indices, Floats]:
    """A systematic sample of about this share of the positions, and the weights that they stand for."""
    if share >= tuning.WORTH_SAMPLING:
        return np.arange(len(weight)), weight
    count = max(int(np.ceil(share * len(weight))), min(len(weight), tuning.FEWEST_SAMPLED))
    step = weight.sum() / count
    hits = np.bincount(np.searchsorted(np.cumsum(weight), (np.arange(count) + 0.5) * step))
    return np.flatnonzero(hits), hits[hits > 0] * step


def invert(matrices: Floats) -> tuple[Floats, Floats]:
    """Inverses and log determinants of positive definite matrices; NaN for any other."""
    count, size = matrices.shape[:2]
    with np.errstate(all="ignore"):
        if size <= tuning.SWEPT_SIZE and count > 2 * size:
            # Gauss-Jordan sweeps over the whole stack beat one LAPACK call for each small matrix.
            swept, pivots = np.ascontiguousarray(matrices.transpose(1, 2, 0)), np.empty((size, count))
            for step in range(size):
                pivots[step] = swept[step, step]
                row = swept[step] / pivots[step]
                swept -= swept[step][:, None] * row
                swept[step] = swept[:, step] = row
                swept[step, step] = -1 / pivots[step]
            return np.negative(swept.transpose(2, 0, 1), order="C"), np.log(pivots).sum(axis=0)
        roots = np.empty_like(matrices)
        for root, matrix in zip(roots, matrices, strict=True):
            factor, failed = lapack.dpotrf(matrix.T, lower=1)
            root[:] = np.nan if failed else lapack.dtrtri(factor, lower=1, overwrite_c=1)[0]
        return roots.mT.copy() @ roots, -2 * np.log(_diagonals(roots)).sum(axis=1)


def _diagonals(matrices: Floats) -> Floats:
    """A view that can be written to."""
    return np.einsum("pii->pi", matrices)


def _membership(batch: Batch) -> sparse.csr_array:
    """The matrix that adds up the subjects of each pattern."""
    subjects = np.arange(len(batch.pattern))
    return sparse.csr_array((np.ones(len(subjects)), (batch.pattern, subjects)))
