"""The table of a study's runs, and what is computed from it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class StudyResult:
    """The `table` has one row a run: its levels, replicate and seed, its measures, and any failure.

    `manifest` holds the study and the versions that ran it, `seconds` how long each run took, and `resumed`
    how many runs were already done.

    >>> from workbench.experiments import run_study
    >>> study = dict(kind="graph", kernels="brownian", subjects=30, grid=20, cells=4, replicates=2)
    >>> run_study(study, workers=1).summary.loc[0, ["measure", "mean", "se", "runs", "failed"]].tolist()
    ['f1', np.float64(1.0), np.float64(0.0), np.int64(2), np.int64(0)]
    """

    table: pd.DataFrame
    factors: tuple[str, ...]
    measures: tuple[str, ...]
    errors: tuple[str, ...]
    manifest: dict[str, Any]
    seconds: pd.Series
    resumed: int

    @property
    def failures(self) -> pd.DataFrame:
        """The rows of the runs that failed."""
        return self.table[self.table["status"] == "failed"]

    @cached_property
    def summary(self) -> pd.DataFrame:
        """For each combination of levels and each measure, statistics over the runs that did not fail."""
        long = self.table.melt(list(self.factors), list(self.measures), "measure", ignore_index=False)
        groups = long.sort_index(kind="stable").groupby([*self.factors, "measure"], sort=False)["value"]
        summary = groups.agg(mean="mean", se="sem", median="median", runs="size", failed="count")
        return summary.assign(failed=summary["runs"] - summary["failed"]).reset_index()

    @cached_property
    def rates(self) -> pd.DataFrame:
        """The r in mean error ≈ constant × subjects^-r, by least squares on logarithms.

        Its standard error covers the Monte Carlo error of the means, not a bend in the curve. Sizes with
        a mean of 0 are left out, and `sizes` counts the rest.
        """
        import pandas as pd

        keys = [factor for factor in self.factors if factor != "subjects"] + ["measure"]
        usable = self.summary[self.summary["measure"].isin(self.errors) & (self.summary["mean"] > 0)]
        rows = []
        for levels, group in usable.groupby(keys, sort=False):
            if len(group) > 1:
                log_sizes, means = np.log(group["subjects"].to_numpy(float)), group["mean"].to_numpy()
                # The slope is linear in the logarithms of the means, whose standard errors are se / mean.
                centred = log_sizes - log_sizes.mean()
                weights = centred / (centred @ centred)
                slope = weights @ np.log(means)
                slope_error = np.linalg.norm(weights * group["se"].to_numpy() / means)
                constant = np.exp(np.log(means).mean() - slope * log_sizes.mean())
                rows.append([*levels, -slope, slope_error, constant, len(group)])
        return pd.DataFrame(rows, columns=[*keys, "rate", "se", "constant", "sizes"])

    def __repr__(self) -> str:
        return f"StudyResult({len(self.table):,} runs, {len(self.failures):,} failed)"
