"""What `workbench estimate` says of a fit. It is imported only when that command runs."""

import json
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from workbench.cli.common import progress_bar, tell
from workbench.cli.estimate_input import even_times
from workbench.estimation import Bootstrap, Fit

COMPONENTS_SHOWN, MODELS_SHOWN, OUTLIERS_SHOWN, EFFECT_TIMES = 5, 3, 10, 3


@dataclass(frozen=True)
class Questions:
    """What the command was asked to find out about each fit."""

    points: int
    entries: list[list[float]]
    replicates: int | None
    validate: bool
    seed: int
    digits: int | None


class Report:
    """One fit, and in `summary` the answers about it."""

    def __init__(self, fit: Fit, questions: Questions, reader_notes: tuple[str, ...]) -> None:
        assert fit.fragments is not None
        self.fit, self.fragments = fit, fit.fragments
        self.times = even_times(fit.domain, questions.points)
        self.components = fit.components(at=self.times)
        # Between the times of a common grid nobody could have been seen, so those do not count against Ω.
        study_times = fit.seen_times if fit.common_times else self.times
        entries = questions.entries or _furthest_completed(fit, study_times)
        self.summary: dict[str, Any] = {
            "method": fit.method,
            "subjects": len(self.fragments.ids),
            "measurements": len(self.fragments.times),
            "domain": list(fit.domain),
            "longest_follow_up": float((fit.kept or self.fragments).follow_ups.max()),
            "supported_share": float(fit.supported(study_times).mean()),
            "noise_variance": fit.noise_variance,
            "indefiniteness": fit.indefiniteness,
            "component_variances": self.components.variances.tolist(),
            "component_fractions": self.components.fractions.tolist(),
            "entries": [self._entry(s, t) for s, t in entries],
            "outliers": _records(fit.outliers.reset_index()),
            "choices": fit.choices,
            "notes": [*reader_notes, *fit.notes],
        }
        if fit.coding:
            self.summary["effects"] = _records(fit.effects(even_times(fit.domain, EFFECT_TIMES)))
        if questions.digits is not None:
            check = fit.cross_check(questions.digits)
            self.summary["cross_check"] = {"agrees": check.agrees, "tolerance": _finite(check.tolerance)} | {
                name: getattr(check, name) for name in ("difference", "digits", "start")
            }
        if questions.validate:
            with progress_bar("Validating") as progress:
                folds = min(5, len(self.fragments.ids))
                found = fit.validate(folds, seed=questions.seed, progress=progress)
            self.summary["validation"] = _records(found.reset_index())
        self.spread = (
            None if questions.replicates is None else self._resample(questions.replicates, questions.seed)
        )

    def _resample(self, replicates: int, seed: int) -> Bootstrap:
        with progress_bar("Resampling") as progress:
            spread = self.fit.bootstrap(replicates, at=self.times, seed=seed, progress=progress)
        size = np.linalg.norm(self.fit.covariance(self.times)) or 1
        self.summary["bootstrap"] = {
            "replicates": replicates,
            "failed": spread.failed,
            "seed": seed,
            "noise_variance": [float(spread.noise_variance.low), float(spread.noise_variance.high)],
            "relative_sd": float(np.linalg.norm(spread.covariance.sd) / size),
        }
        for name in ("component_variances", "component_fractions"):
            ends = getattr(spread, name)
            self.summary["bootstrap"][name] = np.transpose([ends.low, ends.high]).tolist()
        return spread

    def _entry(self, s: float, t: float) -> dict[str, Any]:
        with warnings.catch_warnings(record=True) as doubts:
            ends = self.fit.entry_range(s, t)
        for doubt in doubts:
            tell(f"note: {doubt.message}")
        return {
            "times": [s, t],
            "covariance": float(self.fit.covariance([s, t])[0, 1]),
            "supported": bool(self.fit.supported([s, t])[0, 1]),
            "range": [_finite(end) for end in ends],
            "interval": None if self.fit.model_sd is None else list(self.fit.interval(s, t)),
        }

    def text(self) -> str:
        """The summary in sentences."""
        summary, choices = self.summary, self.fit.choices
        shares = ", ".join(f"{share:.1%}" for share in summary["component_fractions"][:COMPONENTS_SHOWN])
        support = f"the data support {summary['supported_share']:.0%} of the covariance"
        noise = {"inseparable": "cannot be told apart, and is part of the covariance"}.get(
            choices.get("noise", ""), f"{summary['noise_variance']:.3g}"
        )
        lines = [
            "{subjects:,} subjects, {measurements:,} measurements from {domain[0]:g} to {domain[1]:g}; "
            "longest follow-up {longest_follow_up:.3g}".format(**summary),
            support + "; the rest is completed" * (summary["supported_share"] < 1),
            f"noise variance: {noise}" + " on average" * (self.fit.noise_shape is not None),
            f"principal components explain: {shares or 'nothing'}",
            *map(_entry_line, summary["entries"]),
        ]
        if self.fit.transform:
            lines.insert(1, f"the mean, covariance and noise are those of {self.fit.transform}")
        if outliers := summary["outliers"]:
            lines += [f"outliers: {len(outliers):,}", *map(_outlier_line, outliers[:OUTLIERS_SHOWN])]
            lines += ["  and more: --json and -o list them all"] * (len(outliers) > OUTLIERS_SHOWN)
        if effects := summary.get("effects"):
            lines.append("effects on the mean, with 95% bands:")
            lines += [
                "  {term} at {time:g}: {effect:.3g} ({low:.3g} to {high:.3g})".format(**row)
                for row in effects
            ]
        if rows := summary.get("validation"):
            lines.append(f"forecasts of {rows[0]['forecasts']:,} held-out last visits:")
            lines += [
                "  {method}: error {rmse:.3g}; 95% bands cover {coverage:.0%}, and are {width:.3g} wide".format(
                    **row
                )
                for row in rows
            ]
        if self.fit.method == "spectral":
            lines.append(f"relative distance from positive semidefinite: {summary['indefiniteness']:.2g}")
        if check := summary.get("cross_check"):
            verdict = "agrees" if check["agrees"] else "NOT confirmed"
            allowed = (
                "unbounded: lower the ranks" if check["tolerance"] is None else f"{check['tolerance']:.1e}"
            )
            lines.append(
                f"cross-check at {check['digits']} digits from the {check['start']}: {verdict} "
                f"(difference {check['difference']:.1e}, tolerance {allowed})"
            )
        if drawn := summary.get("bootstrap"):
            lines.append(
                f"bootstrap ({drawn['replicates']} resamples, {drawn['failed']} failed): "
                f"sampling error is {drawn['relative_sd']:.0%} of the covariance; "
                "noise variance {:.3g} to {:.3g}".format(*drawn["noise_variance"])
            )
        lines.append(f"method: {self.fit.method}")
        lines += [f"  {name.replace('_', ' ')}: {_choice(choice)}" for name, choice in choices.items()]
        return "\n".join(lines)


def _furthest_completed(fit: Fit, times: np.ndarray) -> list[list[float]]:
    """The pair of these times, both seen but never together, that is furthest apart; or nothing."""
    supported = fit.supported(times)
    completed = ~supported & np.outer(supported.diagonal(), supported.diagonal())
    lags = np.where(completed, times - times[:, None], 0)
    return [times[list(np.unravel_index(lags.argmax(), lags.shape))].tolist()] if lags.any() else []


def _entry_line(entry: dict[str, Any]) -> str:
    low, high = (np.inf if end is None else end for end in entry["range"])
    parts = ["supported" if entry["supported"] else "completed"]
    if entry["interval"]:
        parts.append("the models say {:.3g} to {:.3g}".format(*entry["interval"]))
    if low < high:
        parts.append(f"the data allow {low:.3g} to {high:.3g}")
    return "K({:g}, {:g})".format(*entry["times"]) + f" = {entry['covariance']:.3g}: {'; '.join(parts)}"


def _outlier_line(row: dict[str, Any]) -> str:
    reason = (
        "far from all other times" if row["cause"] == "time" else f"about {row['expected']:.3g} was expected"
    )
    return "  subject {id} at {time:g}: {value:g}, {action}; ".format(**row) + reason


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """The rows as JSON takes them, with None for an empty cell."""
    return json.loads(table.to_json(orient="records", double_precision=15))


def _finite(number: float) -> float | None:
    return number if np.isfinite(number) else None


def _choice(choice: Any) -> str:
    if isinstance(choice, dict):
        shown = [f"{name} {weight:.0%}" for name, weight in list(choice.items())[:MODELS_SHOWN]]
        return ", ".join(shown + [f"and {len(choice) - MODELS_SHOWN} more"] * (len(choice) > MODELS_SHOWN))
    if isinstance(choice, list):
        return ", ".join(
            "{:.4g}:{:.4g}".format(*part) if isinstance(part, list) else f"{part:g}" for part in choice
        )
    if isinstance(choice, bool):
        return "yes" if choice else "no"
    return f"{choice:.4g}" if isinstance(choice, float) else str(choice)
