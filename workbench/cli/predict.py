"""`workbench predict`: the whole curves of new subjects, from a stored fit."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli import estimate_input as reading
from workbench.cli.common import JsonOption, PlotOption, SheetOption, print_json, tell
from workbench.cli.estimate_input import HeaderOption, PointsOption, WideOption, option
from workbench.cli.options import listed, real
from workbench.errors import InputError

MAX_ROWS = 20_000_000  # subjects × times


def predict(
    stored: Annotated[Path, typer.Argument(metavar="FIT", help="The fit.json that `estimate -o` wrote.")],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The new subjects' measurements so far.")],
    id: Annotated[str | None, option("COLUMN", "The column of subjects (default: as in the fit).")] = None,
    time: Annotated[str | None, option("COLUMN", "The column of times (likewise).")] = None,
    value: Annotated[str | None, option("COLUMN", "The column of values (likewise).")] = None,
    wide: WideOption = False,
    header: HeaderOption = None,
    sheet: SheetOption = None,
    at: Annotated[str | None, option("T,T,...", "Predict at these times, not at even ones.")] = None,
    points: PointsOption = 51,
    level: Annotated[float, option("X", "Of the bands.")] = 0.95,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write the curves (.csv, .tsv or .xlsx)."),
    ] = None,
    plot: PlotOption = None,
    as_json: JsonOption = False,
) -> None:
    """Predict the whole curves of new subjects, with bands, from a stored fit."""
    from workbench import files
    from workbench.estimation import load_fit

    reading.check_layout(wide, header, time, value)
    fit = load_fit(stored)
    covariates = [covariate.name for covariate in fit.coding]
    if wide:
        names = {"id": id or "id", "time": "time", "value": "value"}
        table, notes = reading.read_wide(file, id, None, covariates, header, sheet)
    else:
        given = {"id": id, "time": time, "value": value}
        names = {role: given[role] or str(own) for role, own in zip(given, fit.columns, strict=True)}
        table, notes = reading.read_long(file, names, None, covariates, sheet)
    if any("days since the earliest" in note for note in notes):
        raise InputError(f"the dates in {file} have no year, so they cannot be lined up with the fit's times")
    subjects = fit.read_subjects(table, **names)
    times = (
        reading.even_times(fit.domain, points)
        if at is None
        else listed(at, real, "--at takes times, such as 10,12")
    )
    if len(subjects.ids) * len(times) > MAX_ROWS:
        raise InputError(
            f"{len(subjects.ids):,} subjects at {len(times):,} times are too many; the limit is {MAX_ROWS:,} rows"
        )
    # The reader counts dates from the file's own first one; the subjects' notes say what became of that.
    notes = (*(note for note in notes if "days since" not in note), *subjects.notes)
    for note in notes:
        tell(f"note: {note}")

    curves = fit.predict_subjects(subjects, times).table(level)
    if output:
        files.write_table(output, curves)
    if plot:
        from workbench.plots import style
        from workbench.plots.estimation import plot_predictions

        style.save(plot_predictions(fit, subjects, level=level), plot)
    summary = {
        "subjects": len(subjects.ids),
        "measurements": len(subjects.times),
        "level": level,
        "notes": notes,
    }
    if as_json:
        print_json(summary if output else summary | {"curves": curves.to_dict("records")})
    elif output:
        print(f"predicted {len(subjects.ids):,} subjects at {len(times):,} times")
    else:
        print(curves.to_string(index=False, float_format="{:.5g}".format))
