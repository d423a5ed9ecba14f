"""The steps from fragments to a fit: transform, treat the outliers, and estimate by either method."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

from workbench.arithmetic.threads import one_blas_thread
from workbench.estimation.data.fragments import Fragments
from workbench.estimation.data.scales import TRANSFORMS, Scale
from workbench.estimation.data.schedules import on_schedule
from workbench.estimation.fit import Fit, Progress
from workbench.estimation.inference.combination import fit_combination
from workbench.estimation.inference.prediction import band_calibration
from workbench.estimation.likelihood.method import Settings, fit_likelihood
from workbench.estimation.likelihood.outliers import Screening, screen, unscreened
from workbench.estimation.likelihood.skewness import likeliest_scale
from workbench.estimation.likelihood.stages import Tick, part_of
from workbench.estimation.moments import Moments
from workbench.estimation.record import Skewed
from workbench.estimation.spectral.method import fit_spectral

STEPS = 100  # in which progress is reported


@dataclass(frozen=True, eq=False)
class Procedure:
    """All that the user chose. A fit keeps it, to repeat itself on resampled subjects."""

    columns: tuple[Hashable, Hashable, Hashable]
    transform: str | None  # None lets skewed data choose a scale for their predictions
    robust: bool
    options: Settings | dict[str, Any]  # of the default method, or of the spectral one

    def __call__(
        self, fragments: Fragments, *, predicting: bool = True, progress: Progress | None = None
    ) -> Fit:
        """The fit. Unless it is for `predicting`, skewed data are spared their second one."""

        def tick(share: float) -> None:
            if progress:
                progress(int(STEPS * share), STEPS)

        remarks: tuple[str, ...] = ()
        if not isinstance(self.options, Settings):
            screening, skewed = self.screened(fragments), None
            moments = fit_spectral(screening.kept, **self.options)
        else:
            with one_blas_thread():
                screening = self.screened(fragments)
                if self.options.noise is None:
                    screening = replace(screening, kept=on_schedule(replace(screening.kept, notes=())))
                    remarks = screening.kept.notes
                moments, skewed = _by_likelihood(screening, self.options, predicting, tick)
        tick(1)
        choices = moments.choices | ({"transform": str(self._scale)} if self._scale else {})
        choices |= {"prediction_scale": str(skewed.scale)} if skewed else {}
        notes = (*fragments.notes, *_outlier_notes(screening, len(fragments.times)), *remarks, *moments.notes)
        fit = Fit(
            **replace(moments, choices=choices, notes=notes).parts(),
            transform=self._scale,
            skewed=skewed,
            columns=self.columns,
            origin=fragments.origin,
            fragments=fragments,
            kept=screening.kept,
            weights=screening.weights,
            outlier_table=screening.outliers,
            refit=self,
        )
        not_gaussian = skewed is not None or "tail_freedom" in choices
        if predicting and not_gaussian and self.transform is None:
            with one_blas_thread():
                combination = fit_combination(screening.kept, fit.predict_fragments)
            if combination:
                return replace(
                    fit, combination=combination, choices=choices | {"mixed_model_weight": combination.weight}
                )
        return fit

    def without_data(self) -> Fit:
        """The completion of an estimate on Ω that the user gave."""
        assert not isinstance(self.options, Settings)
        return Fit(**fit_spectral(None, **self.options).parts(), transform=self._scale)

    def screened(self, fragments: Fragments) -> Screening:
        """The fragments on the scale of the transform, with their outliers treated and listed as they were read."""
        scale = self._scale
        scaled = replace(fragments, values=scale.forward(fragments.values)) if scale else fragments
        if not self.robust:
            rescale = self.transform is None and isinstance(self.options, Settings)
            return replace(unscreened(scaled), scale=likeliest_scale(scaled) if rescale else None)
        screening = screen(scaled, rescale=scale is None)
        if scale:
            for name in ("value", "expected"):
                screening.outliers[name] = scale.back(screening.outliers[name].to_numpy())
        return screening if self.transform is None else replace(screening, scale=None)

    @property
    def _scale(self) -> Scale | None:
        return TRANSFORMS[self.transform or "none"]


def _by_likelihood(
    screening: Screening, settings: Settings, predicting: bool, tick: Tick
) -> tuple[Moments, Skewed | None]:
    """The moments on the data's own scale and, if the data are skewed, on the one that predicts."""
    kept, scale = screening.kept, screening.scale
    if not predicting:
        return fit_likelihood(kept, settings, tick), None
    if scale is None:
        return _calibrated(fit_likelihood(kept, settings, tick), kept), None
    moments = fit_likelihood(kept, settings, part_of(tick, 0, 0.5))
    # The logarithm itself is what lets the noise follow the level.
    settings = replace(settings, noise="time") if settings.noise == "level" else settings
    scaled = replace(kept, values=scale.forward(kept.values))
    return moments, Skewed(
        scale, _calibrated(fit_likelihood(scaled, settings, part_of(tick, 0.5, 0.5)), scaled)
    )


def _calibrated(moments: Moments, fragments: Fragments) -> Moments:
    factor = band_calibration(moments, fragments) if moments.matrix.any() else 1
    return replace(moments, choices=moments.choices | {"band_calibration": factor}) if factor > 1 else moments


def _outlier_notes(screening: Screening, total: int) -> list[str]:
    counts = screening.outliers["action"].value_counts().sort_index(ascending=False)
    done = " and ".join(f"{action} {count:,}" for action, count in counts.items())
    return [f"{done} of {total:,} measurements as outliers"] if done else []
