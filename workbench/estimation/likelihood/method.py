"""The default method, from clean fragments to their mean, covariance and noise."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from workbench.errors import InputError
from workbench.estimation.data.arrays import Floats
from workbench.estimation.data.fragments import Fragments
from workbench.estimation.data.grids import choose_grid
from workbench.estimation.data.support import pair_counts, shows_noise, support_counts
from workbench.estimation.data.surface import Surface
from workbench.estimation.likelihood import tuning, varying_noise
from workbench.estimation.likelihood.completion import canonical, completed_region
from workbench.estimation.likelihood.effects import fit_effects, without_effects
from workbench.estimation.likelihood.stages import Stages, Tick, part_of
from workbench.estimation.likelihood.units import Units
from workbench.estimation.moments import Moments

COMPLETIONS = ("blend", "models", "canonical")
NOISES = ("constant", "time", "level")
INSEPARABLE_NOISE = (
    "noise cannot be told apart from the curve in this design, which has no replicates and too few lags: "
    "the covariance is that of the measurements, noise included, and the noise variance is given as 0"
)


@dataclass(frozen=True)
class Settings:
    """What the user chose; None leaves the choice to the data."""

    models: frozenset[str] | None = None
    completion: str | None = None
    noise: str | None = None


def fit_likelihood(fragments: Fragments, settings: Settings, tick: Tick) -> Moments:
    """Take out the covariates, average the models, free the entries, and complete."""
    effects = fit_effects(fragments) if fragments.coding else None
    units = Units.of(without_effects(fragments, effects))
    data = units.standardised()
    state = Stages(data, _grid_for(data))
    separable = settings.noise is not None or shows_noise(data, support_counts(data, state.grid))
    completion = settings.completion or ("blend" if separable else "canonical")
    if state.scale > tuning.NO_VARIATION:
        directions = _noise_directions(settings.noise, state, units) if separable else None
        state.average_models(settings.models, directions, settings.noise is not None, part_of(tick, 0, 0.7))
        state.free_the_entries(part_of(tick, 0.7, 0.3))
        state.choices["canonical_weight"] = _blend(state) if completion == "blend" else 0.0
    moments = units.moments(state)
    noisy = not separable or moments.noise_variance > tuning.LEAST_TAIL_NOISE * moments.matrix.max()
    if not separable and moments.matrix.any():
        moments = _with_noise_included(moments)
    if completion == "canonical" and moments.matrix.any():
        moments = _canonically_completed(moments)
    noise = "constant" if state.noise_shape is None else settings.noise or "time"
    choices: dict[str, Any] = moments.choices | {"noise": noise if separable else "inseparable"}
    if noisy and (dispersion := choices.get("dispersion", 1)) > tuning.HEAVY_TAILS:
        # A multivariate t distribution with ν degrees of freedom has the dispersion (ν − 2) / (ν − 4).
        choices["tail_freedom"] = round(4 + 2 / (dispersion - 1), 1)
    return replace(moments, choices=choices, covariate_effects=effects.on(moments.grid) if effects else None)


def _grid_for(data: Fragments) -> Floats:
    """Finer as subjects accumulate, or when each brings a whole curve."""
    fewest = tuning.LONG_FRAGMENT if data.sizes.mean() > tuning.LONG_FRAGMENT else tuning.FEWEST_NODES
    size = int(np.clip(tuning.GRID_GROWTH * len(data.ids) ** (1 / 3), fewest, tuning.MOST_NODES))
    return choose_grid(data.times, size, max(2 * size, tuning.EXACT_TIMES))


def _noise_directions(noise: str | None, state: Stages, units: Units) -> Floats | None:
    if noise == "constant":
        return None
    if noise != "level":
        return varying_noise.by_time(state.grid)
    values = units.fragments.values
    if values.min() < 0:
        raise InputError(f"noise that varies with the level needs values of at least 0, not {values.min():g}")
    mean = units.level + units.unit * state.curve.values
    return varying_noise.by_level(mean.clip(values[values > 0].min()))


def _blend(state: Stages) -> float:
    """Off Ω, lean towards the canonical completion as far as the models needed mending on Ω; returns its weight.

    Whatever mended them was chosen for its fit near the diagonal, and says little about the rest.
    """
    if state.distrust <= tuning.SLIGHT_DISTRUST:
        return 0.0
    weight, grid = tuning.MOST_CANONICAL * state.distrust, state.grid
    known = (pair_counts(state.data, grid, 1) > 0) | (abs(grid[:, None] - grid) < tuning.KEPT_LAG)
    blur = tuning.BLUR * min(1, np.sqrt(tuning.BLUR_SUBJECTS / len(state.data.ids)))
    gap = canonical(state.covariance, known, blur) - state.covariance
    state.covariance = _valid(grid, state.covariance + weight * gap)
    state.model_variance = state.model_variance + weight * (1 - weight) * gap**2
    return round(float(weight), 2)


def _with_noise_included(moments: Moments) -> Moments:
    """The covariance of the measurements themselves, which no split into curve and noise changes."""
    moments = _at_seen_times(moments)
    matrix = moments.matrix + np.diag(moments.noise(moments.grid) * (moments.matrix.diagonal() > 0))
    return replace(moments, matrix=matrix, noise_variance=0.0, notes=(*moments.notes, INSEPARABLE_NOISE))


def _canonically_completed(moments: Moments) -> Moments:
    moments = _at_seen_times(moments)
    assert moments.model_sd is not None
    matrix = canonical(moments.matrix, completed_region(moments.counts > 0), tuning.SLIGHT_BLUR)
    return replace(
        moments,
        matrix=_valid(moments.grid, matrix),
        model_sd=np.hypot(moments.model_sd, matrix - moments.matrix),
        choices=moments.choices | {"canonical_weight": 1.0},
    )


def _at_seen_times(moments: Moments) -> Moments:
    """On common times, without the nodes between them, about which only the models have anything to say."""
    if not moments.common_times:
        return moments
    assert moments.model_sd is not None
    seen = moments.counts.diagonal() > 0
    block = np.ix_(seen, seen)
    return replace(
        moments,
        grid=moments.grid[seen],
        mean_values=moments.mean_values[seen],
        mean_covariance=moments.mean_covariance[block],
        matrix=moments.matrix[block],
        counts=moments.counts[block],
        noise_shape=None if moments.noise_shape is None else moments.noise_shape[seen],
        model_sd=moments.model_sd[block],
        choices=moments.choices | {"nodes": int(seen.sum())},
    )


def _valid(grid: Floats, matrix: Floats) -> Floats:
    """The matrix without the small negative eigenvalues that taking the blur off again can leave."""
    nearest = Surface(grid, matrix).positive_part().matrix
    return (nearest + nearest.T) / 2
