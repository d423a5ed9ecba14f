"""Parametric covariances σ(s) σ(t) [Σ shapes(w(s), w(t)) + Σ φ(s) φ(t)], with their priors."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import gammaln

from workbench.estimation.data.arrays import Floats, Indices
from workbench.estimation.likelihood.shapes import Shape

# The priors, in units in which the data have variance 1. Their sizes were chosen as those in tuning.py were.
SCALE_WAVES, WARP_WAVES, DEGREES = 14, 4, 11  # cosines in log σ and in log w′; basis functions of each φ
LONE_LOG_VARIANCE, SHARED_LOG_VARIANCE, LOG_NOISE = (
    (-0.5, 1.5),
    (-1.5, 2.5),
    (-4.0, 3.0),
)  # mean and deviation
OFF = 1e-4  # the deviation of a coefficient that is switched off
# log σ and log w′ are flat, straight, or bent by cosines of some (size, power of decay).
SCALE_BENDS = [(0.06, 1.5), (0.12, 1), (0.4, 1), (0.3, 3), (0.3, 1.7)]
WARP_BENDS = [(0.6, 1), (0.25, 1.5)]
STRAIGHT_SLOPE = 0.5
FLAT_ODDS, STRAIGHT_ODDS, BENT_ODDS = 3, 1, 4
END_POWERS = {(0, 0): 1.0, (0.7, 0): 0.2, (0.5, 0.5): 0.1}  # deviations of a power law at each end, and odds
END_OFFSET, END_CENTRE = 0.015, 0.92  # log(t + offset) + centre is finite, and averages to about 0
# The coefficients of a φ stop short, fall off after a knee, or follow a large constant with some size and decay.
FACTOR_STOPS, LATEST_STOP = 3, 8
FACTOR_KNEES, KNEE_POWER = (6, 1.5, 2.5, 4), 4
FACTOR_TAILS = list(product((0.15, 0.4), (2, 1)))
SMALL_FACTOR = 0.4  # beside a shape, the φ may also be this much smaller
FACTOR_RIDGE = 0.01  # leaves a φ that is nearly zero alone when its shrinkage is undone
DIFFERENCE_STEP = 1e-6  # of numerical derivatives


class Features:
    """The bases of log σ, log w′ and φ on a grid in [0, 1], at the pairs of nodes with rows <= columns."""

    def __init__(self, grid: Floats, rows: Indices, columns: Indices) -> None:
        self.grid, self.rows, self.columns = grid, rows, columns
        self.times = np.array([grid[rows], grid[columns]])
        self.log_scale = _curve_basis(grid, SCALE_WAVES)
        self.scale = self.log_scale[rows] + self.log_scale[columns]
        self.warp = _curve_basis((grid[1:] + grid[:-1]) / 2, WARP_WAVES)
        order = np.arange(DEGREES)
        waves = np.pi * np.outer(grid, order)
        phases = np.where(order % 2, waves + np.pi * (grid[:, None] - 0.5), waves)
        self.bases = {
            "polynomial": np.polynomial.legendre.legvander(2 * grid - 1, DEGREES - 1)
            * np.sqrt(2 * order + 1),
            "cosine": np.cos(waves) * np.sqrt(2 - (order == 0)),
            "Fourier": np.cos(phases) * np.sqrt(2 - (order == 0)),
        }
        self.at_pairs = {name: (basis[rows], basis[columns]) for name, basis in self.bases.items()}

    @classmethod
    def everywhere(cls, grid: Floats) -> "Features":
        return cls(grid, *np.triu_indices(len(grid)))


@dataclass(frozen=True, eq=False)
class Block:
    """Parameters whose prior is one of several: a row of `deviations`, with probability exp(`log_odds`)."""

    name: str
    where: slice
    deviations: Floats
    log_odds: Floats


class Model:
    """The parameters are each shape's log variance and own ones, then σ, w, the φ, and the log noise."""

    def __init__(
        self, shapes: tuple[Shape, ...], rank: int = 0, basis: str = "cosine", warped: bool = True
    ) -> None:
        self.shapes, self.rank, self.basis = shapes, rank, basis
        self.name = " + ".join([shape.name for shape in shapes] + [f"rank {rank} ({basis})"] * (rank > 0))
        priors: list[tuple[float, float]] = []
        self.terms = []
        for shape in shapes:
            self.terms.append(slice(len(priors), len(priors) + 1 + len(shape.priors)))
            priors += [
                LONE_LOG_VARIANCE if len(shapes) == 1 and not rank else SHARED_LOG_VARIANCE,
                *shape.priors,
            ]
        options = {"scale": _SCALE_PRIORS} if shapes else {}
        if warped and shapes and all(shape.stationary for shape in shapes):
            options["warp"] = _WARP_PRIORS
        if rank:
            options["factors"] = _factor_priors(rank, alone=not shapes)
        self.blocks = {}
        for name, (deviations, log_odds) in options.items():
            where = slice(len(priors), len(priors) + deviations.shape[1])
            self.blocks[name] = Block(name, where, deviations, log_odds - np.logaddexp.reduce(log_odds))
            priors += [(0, deviation) for deviation in deviations[-1]]
        self.centre, self.deviations = np.transpose([*priors, LOG_NOISE])

    def covariance(self, parameters: Floats, features: Features) -> Floats:
        """Its values at the features' pairs."""
        return self._evaluate(parameters, features, None)

    def matrix(self, parameters: Floats, everywhere: Features) -> Floats:
        """The whole matrix, from features at all pairs."""
        matrix, rows, columns = np.empty((len(everywhere.grid),) * 2), everywhere.rows, everywhere.columns
        matrix[rows, columns] = matrix[columns, rows] = self.covariance(parameters, everywhere)
        return matrix

    def jacobian(self, parameters: Floats, features: Features) -> Floats:
        """One row a pair, and one column for each parameter but the noise."""
        jacobian = np.empty((len(features.rows), len(parameters) - 1))
        self._evaluate(parameters, features, jacobian)
        return jacobian

    def log_orbit(self, whitened: Floats) -> float:
        """What Laplace's method misses of the evidence: rotating the φ into each other changes nothing."""
        if not self.rank:
            return 0.0
        factors = whitened[self.blocks["factors"].where].reshape(self.rank, DEGREES)
        squares, halves = np.linalg.eigvalsh(factors @ factors.T), np.arange(1, self.rank + 1) / 2
        spheres = np.log(2) + halves * np.log(np.pi) - gammaln(halves)
        radii = np.add.outer(squares, squares)[np.triu_indices(self.rank, 1)] + 1
        return float(spheres.sum() + np.log(radii / (2 * np.pi)).sum() / 2)

    def unshrinking(self, parameters: Floats, deviations: Floats) -> Floats:
        """The force that cancels half of the prior's pull on the size of the φ.

        At the mode that pull shrinks each variance by a share of about (coefficients / subjects). The mean of
        the posterior does not share this bias, and the least squared error lies between the two.
        """
        force = np.zeros(len(parameters))
        if factors := self.blocks.get("factors"):
            coefficients = parameters[factors.where].reshape(self.rank, DEGREES)
            whitened = coefficients / deviations[factors.where].reshape(self.rank, DEGREES)
            gram = coefficients @ coefficients.T + FACTOR_RIDGE * np.eye(self.rank)
            force[factors.where] = (whitened @ whitened.T @ np.linalg.solve(gram, coefficients)).ravel() / 2
        return force

    def _evaluate(self, parameters: Floats, features: Features, jacobian: Floats | None) -> Floats:
        """The covariance at the pairs. Given a `jacobian`, it also fills that in, by the chain rule."""
        rows, columns = features.rows, features.columns
        lag = features.times[1] - features.times[0]
        if warp := self.blocks.get("warp"):
            steps = np.exp(features.warp @ parameters[warp.where]) * np.diff(features.grid)
            clock = np.concatenate([[0], np.cumsum(steps)])
            lag = clock[columns] - clock[rows]
        total, by_log_lag = np.zeros((2, len(rows)))
        for shape, where in zip(self.shapes, self.terms, strict=True):
            variance, own = np.exp(parameters[where.start]), parameters[where][1:]
            argument = lag if shape.stationary else features.times
            value = shape.function(argument, *own)
            total += variance * value
            if jacobian is not None:
                # A shape has two parameters at most, so differences cost no more than derivatives would.
                jacobian[:, where.start] = variance * value
                for column, moved in enumerate(own + DIFFERENCE_STEP * np.eye(len(own)), where.start + 1):
                    jacobian[:, column] = (shape.function(argument, *moved) - value) * (
                        variance / DIFFERENCE_STEP
                    )
                if warp:
                    by_log_lag += (shape.function(lag * (1 + DIFFERENCE_STEP), *own) - value) * (
                        variance / DIFFERENCE_STEP
                    )
        if warp and jacobian is not None:
            slopes = np.vstack([0 * features.warp[0], np.cumsum(steps[:, None] * features.warp, axis=0)])
            by_lag = by_log_lag / (lag + 1e-300)
            jacobian[:, warp.where] = by_lag[:, None] * (slopes.take(columns, 0) - slopes.take(rows, 0))
        if factors := self.blocks.get("factors"):
            coefficients = parameters[factors.where].reshape(self.rank, DEGREES)
            at_rows, at_columns = features.at_pairs[self.basis]
            left, right = at_rows @ coefficients.T, at_columns @ coefficients.T
            total += np.einsum("pk,pk->p", left, right)
            if jacobian is not None:
                both = left[:, :, None] * at_columns[:, None] + right[:, :, None] * at_rows[:, None]
                jacobian[:, factors.where] = both.reshape(len(rows), -1)
        if scale := self.blocks.get("scale"):
            modulation = np.exp(features.scale @ parameters[scale.where])
            total *= modulation
            if jacobian is not None:
                jacobian[:, scale.where] = features.scale
                jacobian[:, scale.where] *= (total / modulation)[:, None]
                jacobian *= modulation[:, None]
        return total


def _curve_basis(times: Floats, waves: int) -> Floats:
    """Two logarithms, for a power law at either end; then a line, a parabola and cosines."""
    ends = np.log(np.array([times, 1 - times]) + END_OFFSET) + END_CENTRE
    line = 2 * times - 1
    return np.column_stack(
        [*ends, line, 1.5 * line**2 - 0.5, np.cos(np.pi * np.outer(times, range(1, waves + 1)))]
    )


def _curve_priors(waves: int, bends: list[tuple[float, float]]) -> tuple[Floats, Floats]:
    """Flat, or bent by one of `bends` (size, decay), with or without power laws at the ends."""
    order = np.arange(1.0, waves + 1)
    curves = [np.zeros(waves + 2), np.r_[STRAIGHT_SLOPE, np.zeros(waves + 1)]]
    curves += [np.r_[2 * size, size, size * order**-decay] for size, decay in bends]
    curve_odds = np.log(np.r_[FLAT_ODDS, STRAIGHT_ODDS, np.full(len(bends), BENT_ODDS / len(bends))])
    deviations = [np.r_[end, curve] for end, curve in product(END_POWERS, curves)]
    return np.maximum(deviations, OFF), np.add.outer(np.log(list(END_POWERS.values())), curve_odds).ravel()


def _factor_priors(rank: int, alone: bool) -> tuple[Floats, Floats]:
    """Coefficients that die away, perhaps after a large constant; alone, they may also stop short."""
    degree = np.arange(DEGREES)
    stops = range(max(rank, 2), min(rank + FACTOR_STOPS, LATEST_STOP))
    profiles = [1.0 * (degree < stop) for stop in stops if alone]
    profiles += [1 / (1 + (degree / knee) ** KNEE_POWER) for knee in FACTOR_KNEES]
    profiles += [np.r_[1, size / degree[1:] ** decay] for size, decay in FACTOR_TAILS]
    profiles = [profile / np.linalg.norm(profile) for profile in profiles]
    if not alone:
        profiles = [SMALL_FACTOR * profile for profile in profiles[: len(FACTOR_KNEES)]] + profiles
    return np.maximum(np.tile(profiles, rank) / np.sqrt(rank), OFF), np.zeros(len(profiles))


_SCALE_PRIORS = _curve_priors(SCALE_WAVES, SCALE_BENDS)
_WARP_PRIORS = _curve_priors(WARP_WAVES, WARP_BENDS)
