"""A run of a completion study: fragments in, errors on and off Ω out."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from workbench.domains.covers import Cover, cover_by_intervals
from workbench.errors import InputError
from workbench.estimation import estimate, simulate
from workbench.experiments.schema import CompletionMethod, CompletionStudy, Design, EvenCover
from workbench.experiments.trials import Estimators, Levels, Trial, parsed_kernel, square_result, under_key
from workbench.formulas import exact
from workbench.matrices import completion_report

# Both are far above rounding error: a share of a grid step, and a share of the largest eigenvalue.
_ON_THE_GRID = 1e-9
_NEGLIGIBLE_EIGENVALUE = 1e-8


@dataclass(frozen=True)
class Layout:
    """A cover, an even grid over it, and the grid points of each of its intervals."""

    cover: Cover
    grid: np.ndarray
    pieces: list[slice]
    known: np.ndarray


@dataclass(frozen=True)
class CompletionTrial(Trial):
    """Simulate fragments, estimate the covariance, and compare it with the kernel and its canonical completion."""

    study: CompletionStudy
    estimators: Estimators

    measures = ("error", "error_on", "error_off", "bias_off", "estimation_off", "cross_off")
    errors = ("error", "error_on", "error_off", "estimation_off")

    def factors(self) -> dict[str, list[Any]]:
        return {
            "kernel": self.study.kernels,
            "cover": [_label(source) for source in self.study.covers],
            "design": [design.name for design in self.study.designs],
            "noise": self.study.noise,
            "subjects": self.study.subjects,
            "method": [method.name for method in self.study.methods] + list(self.estimators),
        }

    def check(self) -> None:
        for place, source in enumerate(self.study.covers):
            with under_key(f"covers[{place}]"):
                if len(_layout(source, self.study.grid).pieces) > min(self.study.subjects):
                    raise InputError("it has more intervals than there are subjects")
            for index, kernel in enumerate(self.study.kernels):
                with under_key(f"kernels[{index}]"):
                    _targets(kernel, source, self.study.grid)
        for place, method in enumerate(self.study.methods):
            if isinstance(method.ranks, dict) and set(method.ranks) != set(self.study.kernels):
                kernels = ", ".join(self.study.kernels)
                raise InputError(f"methods[{place}].ranks: needs one entry for each kernel: {kernels}")

    def measure(self, levels: Levels, seed: int) -> dict[str, float]:
        source = next(source for source in self.study.covers if _label(source) == levels["cover"])
        design = next(design for design in self.study.designs if design.name == levels["design"])
        layout = _layout(source, self.study.grid)
        frame = _fragments(levels, layout, design, np.random.default_rng(seed))
        if levels["method"] in self.estimators:
            answer = self.estimators[levels["method"]](frame, layout.grid.copy(), layout.cover)
        else:
            method = next(method for method in self.study.methods if method.name == levels["method"])
            answer = estimate(frame, **_options(method, levels, layout.cover))
        found = square_result(
            answer.covariance(layout.grid) if hasattr(answer, "covariance") else answer, len(layout.grid)
        )
        truth, canonical = _targets(levels["kernel"], source, self.study.grid)
        return _errors(found, truth, canonical, layout.known)


def _errors(
    found: np.ndarray, truth: np.ndarray, canonical: np.ndarray, known: np.ndarray
) -> dict[str, float]:
    """Squared L² distances as shares of the truth's squared norm, so that the parts add up."""
    unit = np.linalg.norm(truth)
    wrong = (found - truth) / unit
    bias = (canonical - truth)[~known] / unit
    estimation = (found - canonical)[~known] / unit
    return {
        "error": float(np.sum(wrong**2)),
        "error_on": float(np.sum(wrong[known] ** 2)),
        "error_off": float(np.sum(wrong[~known] ** 2)),
        "bias_off": float(bias @ bias),
        "estimation_off": float(estimation @ estimation),
        "cross_off": float(2 * bias @ estimation),
    }


def _fragments(levels: Levels, layout: Layout, design: Design, random: np.random.Generator) -> pd.DataFrame:
    """Subjects dealt evenly to the intervals of the cover, or all in windows that slide over the whole."""
    spans = [layout.cover.hull] if design.window else layout.cover.intervals
    pieces = [slice(None)] if design.window else layout.pieces
    frames, earlier = [], 0
    for index, (span, piece) in enumerate(zip(spans, pieces, strict=True)):
        count = len(range(index, levels["subjects"], len(spans)))  # Dealt in turn, like cards.
        frame = simulate(
            parsed_kernel(levels["kernel"]),
            count,
            window=design.window or 2 * float(span.high - span.low),
            grid=layout.grid[piece] if design.on_grid else None,
            points=(design.points[0], design.points[-1]) if design.points else None,
            noise=levels["noise"],
            domain=(float(span.low), float(span.high)),
            seed=random,
        )
        frames.append(frame.assign(id=frame["id"] + earlier))
        earlier += count
    return pd.concat(frames, ignore_index=True)


def _options(method: CompletionMethod, levels: Levels, omega: Cover) -> dict[str, Any]:
    """The arguments of `estimate` for this method, with its rank for this kernel and number of subjects."""
    options = method.model_dump(exclude={"name", "rank_growth"}, exclude_none=True)
    if method.ranks:
        ranks = method.ranks[levels["kernel"]] if isinstance(method.ranks, dict) else method.ranks
        options["ranks"] = round(ranks * levels["subjects"] ** (method.rank_growth or 0))
    return options | ({"cover": omega} if method.method == "spectral" else {})


def _label(source: str | EvenCover) -> str:
    return source if isinstance(source, str) else f"{source.intervals} × {source.length}"


@lru_cache(maxsize=16)
def _layout(source: str | EvenCover, size: int) -> Layout:
    """The layout of a cover on `size` points. Every interval and overlap must hold one of them."""
    if isinstance(source, EvenCover):
        length = exact(source.length)
        starts = [(1 - length) * k / (source.intervals - 1) for k in range(source.intervals)]
        omega = cover_by_intervals([(start, start + length) for start in starts])
    else:
        omega = cover_by_intervals(source)
    low, high = omega.hull
    if not (high - low).is_number or any(span.low == span.high for span in omega.intervals):
        raise InputError("a study's intervals need numerical ends and a positive length")

    def piece(start: Any, end: Any) -> slice:
        """The grid points from `start` to `end`, both included."""
        first, last = (float((time - low) / (high - low) * (size - 1)) for time in (start, end))
        return slice(int(np.ceil(first - _ON_THE_GRID)), int(np.floor(last + _ON_THE_GRID)) + 1)

    for span in filter(None, (*omega.intervals, *omega.overlaps)):
        if (points := piece(*span)).stop <= points.start:
            raise InputError(f"{span} holds no point of the grid: change grid")
    pieces, known = [piece(*span) for span in omega.intervals], np.zeros((size, size), dtype=bool)
    for points in pieces:
        known[points, points] = True
    if not known.diagonal().all():
        raise InputError("the intervals leave a gap, where nothing could be estimated")
    grid = np.array([float(low + (high - low) * k / (size - 1)) for k in range(size)])
    return Layout(omega, grid, pieces, known)


@lru_cache(maxsize=16)
def _targets(kernel: str, source: str | EvenCover, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The covariance on the grid, and the canonical completion of its part on Ω."""
    layout = _layout(source, size)
    truth = parsed_kernel(kernel).float_matrix(layout.grid)
    spectrum = np.linalg.eigvalsh(truth)
    if not spectrum[0] > -_NEGLIGIBLE_EIGENVALUE * spectrum[-1]:
        raise InputError(f"it is zero or no covariance on {layout.cover.hull}")
    return truth, completion_report(np.where(layout.known, truth, np.nan)).matrix
