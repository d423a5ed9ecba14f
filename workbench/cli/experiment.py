"""`workbench experiment`: run or resume a Monte Carlo study."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from workbench.cli.common import JsonOption, PlotOption, print_json, progress_bar, tell
from workbench.cli.options import folder_option

if TYPE_CHECKING:
    import pandas as pd

    from workbench.experiments import StudyResult

_SHOWN = ("error_on", "error_off", "bias_off", "estimation_off", "f1", "false_edges", "missed_edges")


def experiment(
    study: Annotated[Path, typer.Argument(metavar="STUDY", help="A TOML file, or an earlier study.json.")],
    output: Annotated[
        Path,
        folder_option("The folder of results; give it again to resume."),
    ],
    workers: Annotated[
        int | None, typer.Option("--workers", "-j", help="How many processes (default: one a core).")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
    ] = None,
    plot: PlotOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run a Monte Carlo study of covariance or graph estimators."""
    from workbench.study_folder import run_experiment

    try:
        with progress_bar("Running") as bar:
            progress = bar if sys.stderr.isatty() else _by_tenths()
            result = run_experiment(study, output, workers=workers, scheduler=scheduler, progress=progress)
    except KeyboardInterrupt:
        tell(f"stopped: the finished runs are kept in {output}, and the same command resumes")
        raise
    if plot:
        from workbench.plots import experiments, style

        style.save(experiments.plot_study(result), plot)
    for failure, count in result.failures["failure"].value_counts().head(5).items():
        tell(f"note: {count:,} of the runs failed with {failure}")
    if len(result.manifest["versions"]) > 1:
        tell("note: the runs were made under different versions, which study.json lists")
    counts = {"runs": len(result.table), "resumed": result.resumed, "failed": len(result.failures)}
    if as_json:
        print_json(
            counts | {"summary": _records(result.summary), "rates": _records(result.rates)} | result.manifest
        )
    else:
        print(_report(result))
        print(
            "\n{runs:,} runs ({resumed:,} done earlier, {failed:,} failed)".format(**counts), f"in {output}"
        )


def _by_tenths() -> Callable[[int, int], None]:
    """Progress for a log file, which cannot show a bar."""
    shown: set[int] = set()

    def progress(done: int, total: int) -> None:
        if 10 * done // total not in shown:
            shown.add(10 * done // total)
            tell(f"{done:,} of {total:,} runs done")

    return progress


def _records(table: "pd.DataFrame") -> list[dict[Any, Any]]:
    """The rows of a table for JSON, which has null in place of NaN and infinity."""
    finite = table.notna() & ~table.isin([float("inf"), float("-inf")])
    return table.astype(object).where(finite, None).to_dict("records")


def _report(result: "StudyResult") -> str:
    """The means and the rates of the main measures, by the factors that vary."""
    factors = [name for name in result.factors if name == "method" or result.table[name].nunique() > 1]
    parts = ["mean ± standard error", _wide(result.summary, factors, "mean", "{:.3g} ± {:.2g}")]
    if result.rates["measure"].isin(_SHOWN).any():
        factors.remove("subjects")
        parts += [
            "\nrate r, where error ≈ constant × subjects^-r",
            _wide(result.rates, factors, "rate", "{:.2f} ± {:.2f}"),
        ]
    return "\n".join(parts)


def _wide(table: "pd.DataFrame", factors: list[str], value: str, pattern: str) -> str:
    """One column for each measure, whose cells show `value` and its standard error by `pattern`."""
    shown = table[table["measure"].isin(_SHOWN)]
    shown = shown.assign(text=list(map(pattern.format, shown[value], shown["se"])))
    wide = shown.pivot_table("text", factors, "measure", aggfunc="first", sort=False)
    return wide.reset_index().to_string(index=False, na_rep="")
