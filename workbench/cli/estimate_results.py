"""What `workbench estimate` prints and writes. It is imported only when that command runs."""

import json
import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from workbench import files
from workbench.atomic import atomic_folder
from workbench.cli.common import progress_bar, tell
from workbench.estimation import Fit

USUAL_PREDICTION_ROWS = 500_000
MOST_GROUPS_IN_A_FIGURE = 6


class Report:
    """One fit, with what was asked of it."""

    def __init__(
        self,
        fit: Fit,
        points: int,
        entries: list[list[float]],
        replicates: int | None,
        seed: int,
        digits: int | None,
    ) -> None:
        assert fit.fragments is not None
        self.fit, self.fragments = fit, fit.fragments
        # Rounded to a step far below the spacing, so that the tables show 0.3 and not 0.30000000000000004.
        places = 9 - int(np.floor(np.log10(np.ptp(fit.domain))))
        self.times = np.linspace(*fit.domain, points).round(places)
        self.components = fit.components(at=self.times)
        supported = fit.supported(self.times)
        if not entries and not supported.all():
            lags = np.where(
                supported | ~np.outer(*[supported.diagonal()] * 2), 0, self.times - self.times[:, None]
            )
            entries = [self.times[list(np.unravel_index(lags.argmax(), lags.shape))].tolist()] * bool(
                lags.any()
            )
        first, last = self.fragments.spans
        self.summary: dict[str, Any] = {
            "method": fit.method,
            "subjects": len(self.fragments.ids),
            "measurements": len(self.fragments.times),
            "domain": list(fit.domain),
            "longest_follow_up": float((last - first).max()),
            "supported_share": float(supported.mean()),
            "noise_variance": fit.noise_variance,
            "indefiniteness": fit.indefiniteness,
            "component_variances": self.components.variances.tolist(),
            "component_fractions": self.components.fractions.tolist(),
            "entries": [self._entry(s, t) for s, t in entries],
            "choices": fit.choices,
        }
        if digits is not None:
            check = fit.cross_check(digits)
            self.summary["cross_check"] = {"agrees": check.agrees, "tolerance": _finite(check.tolerance)} | {
                name: getattr(check, name) for name in ("difference", "digits", "start")
            }
        self.spread = None
        if replicates is not None:
            with progress_bar("Resampling") as progress:
                self.spread = fit.bootstrap(replicates, at=self.times, seed=seed, progress=progress)
            noise, covariance = self.spread.noise_variance, fit.covariance(self.times)
            self.summary["bootstrap"] = {
                "replicates": replicates,
                "failed": self.spread.failed,
                "seed": seed,
                "noise_variance": [float(noise.low), float(noise.high)],
                "relative_sd": float(
                    np.linalg.norm(self.spread.covariance.sd) / (np.linalg.norm(covariance) or 1)
                ),
            }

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
        }

    def text(self) -> str:
        summary = self.summary
        shares = ", ".join(f"{share:.1%}" for share in summary["component_fractions"][:5])
        lines = [
            "{subjects:,} subjects, {measurements:,} measurements from {domain[0]:g} to {domain[1]:g}; "
            "longest follow-up {longest_follow_up:.3g}".format(**summary),
            f"the data support {summary['supported_share']:.0%} of the covariance; the rest is completed",
            f"noise variance: {summary['noise_variance']:.3g}",
            f"principal components explain: {shares or 'nothing'}",
        ]
        for entry in summary["entries"]:
            low, high = (np.inf if end is None else end for end in entry["range"])
            status = (
                "supported"
                if entry["supported"]
                else f"completed; completions run from {low:.3g} to {high:.3g}"
            )
            lines.append("K({:g}, {:g})".format(*entry["times"]) + f" = {entry['covariance']:.3g}: {status}")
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
        lines += [
            f"  {name.replace('_', ' ')}: {_choice(choice)}" for name, choice in self.fit.choices.items()
        ]
        return "\n".join(lines)

    def write(self, folder: Path, all_curves: bool) -> None:
        fit, times, spread = self.fit, self.times, self.spread
        covariance = fit.covariance(times)
        curves = {"time": times, "mean": fit.mean(times), "variance": covariance.diagonal()}
        matrices = {"covariance": covariance, "support": fit.pair_counts(times)}
        if spread:
            curves |= {f"mean_{name}": values for name, values in vars(spread.mean).items()}
            matrices |= {f"covariance_{name}": values for name, values in vars(spread.covariance).items()}
        files.write_table(folder / "mean.csv", curves)
        for name, matrix in matrices.items():
            files.write_matrix(folder / f"{name}.csv", matrix, labels=times.tolist())
        first = len(self.fragments.ids) if all_curves else USUAL_PREDICTION_ROWS // len(times)
        if first < len(self.fragments.ids):
            tell(f"note: only the first {first:,} subjects are predicted; --all-curves gives them all")
        predicted = fit.curves(times, first)
        ids = self.fragments.ids[:first]
        columns = {"id": np.repeat(ids, len(times)), "time": np.tile(times, len(ids))}
        files.write_table(
            folder / "predictions.csv", columns | {"mean": predicted.mean.ravel(), "sd": predicted.sd.ravel()}
        )
        files.write_table(folder / "components.csv", {"time": times} | _numbered(self.components.functions))
        files.write_table(folder / "scores.csv", {"id": ids} | _numbered(fit.scores(first=first).T))
        fit.save(folder / "fit.json")


def write(
    reports: dict[Any, Report],
    summary: dict[str, Any],
    output: Path | None,
    plot: Path | None,
    names: dict[str, str],
    all_curves: bool,
) -> None:
    from workbench.plots import style
    from workbench.plots.estimation import plot_fit

    def draw(groups: list[Any], path: Path) -> None:
        style.save(
            plot_fit({group: reports[group].fit for group in groups}, names["time"], names["value"]), path
        )

    together = len(reports) <= MOST_GROUPS_IN_A_FIGURE
    if output is None:
        assert plot is not None
        return draw(list(reports), plot)
    with atomic_folder(output) as folder, progress_bar("Writing") as progress:
        for done, (group, name) in enumerate(_folder_names(list(reports)).items()):
            progress(done, len(reports))
            (folder / name).mkdir(exist_ok=True)
            reports[group].write(folder / name, all_curves)
            if not together:
                draw([group], folder / name / "figure.png")
        (folder / "summary.json").write_text(
            json.dumps(summary, indent=2, ensure_ascii=False), encoding="utf-8"
        )
        if together:
            draw(list(reports), folder / "figure.png")
        if plot:
            # A picture inside the folder has to arrive with it, since the folder may not exist yet.
            inside = plot.resolve().parent == output.resolve()
            draw(list(reports), folder / plot.name if inside else plot)


def _folder_names(groups: list[Any]) -> dict[Any, str]:
    """A harmless name for each group, distinct even where the file system ignores case."""
    names: dict[Any, str] = {}
    for group in groups:
        name = "" if group is None else re.sub(r"[^\w-]", "_", str(group))[:50]
        while name.lower() in map(str.lower, names.values()):
            name += "_"
        names[group] = name
    return names


def _numbered(rows: np.ndarray) -> dict[str, np.ndarray]:
    return {f"pc{number}": row for number, row in enumerate(rows, 1)}


def _finite(number: float) -> float | None:
    return number if np.isfinite(number) else None


def _choice(choice: Any) -> str:
    if isinstance(choice, dict):
        shown = [f"{name} {weight:.0%}" for name, weight in list(choice.items())[:3]]
        return ", ".join(shown + [f"and {len(choice) - 3} more"] * (len(choice) > 3))
    if isinstance(choice, list):
        return ", ".join(
            "{:.4g}:{:.4g}".format(*part) if isinstance(part, list) else f"{part:g}" for part in choice
        )
    if isinstance(choice, bool):
        return "yes" if choice else "no"
    return f"{choice:.4g}" if isinstance(choice, float) else str(choice)
