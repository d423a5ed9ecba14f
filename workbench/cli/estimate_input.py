"""The options and the reading of measurements that `workbench estimate` and `workbench predict` share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.errors import InputError

MAX_POINTS = 1_000


def option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


WideOption = Annotated[bool, typer.Option("--wide", help="FILE has one row a subject and times as header.")]
HeaderOption = Annotated[
    bool | None, typer.Option("--header/--no-header", help="Whether a wide FILE has one, if that is unclear.")
]
PointsOption = Annotated[int, typer.Option(min=2, max=MAX_POINTS, help="Times in the written tables.")]


def check_layout(wide: bool, header: bool | None, time: str | None, value: str | None) -> None:
    """Refuse options that belong to the other layout."""
    if wide and (time or value):
        raise InputError("a wide table has no column of times or values: leave out --time and --value")
    if header is not None and not wide:
        raise InputError("--header and --no-header go only with --wide")


def read_long(
    file: Path, names: dict[str, str], by: str | None, covariates: Sequence[str], sheet: str | None
) -> tuple[Any, tuple[str, ...]]:
    """A long table with these `names` for id, time and value, and the reader's notes."""
    from workbench import files

    table = files.read_long(file, **names, by=by, covariates=covariates, sheet=sheet)
    table.frame.attrs["origin"] = table.origin
    return table.frame, table.notes


def read_wide(
    file: Path,
    id: str | None,
    by: str | None,
    covariates: Sequence[str],
    header: bool | None,
    sheet: str | None,
) -> tuple[Any, tuple[str, ...]]:
    """A wide file as a long table with the columns `id`, time and value, and the reader's notes."""
    import numpy as np

    from workbench import files
    from workbench.estimation.data.layouts import long_table

    wide = files.read_wide(file, id=id, by=by, covariates=covariates, header=header, sheet=sheet)
    table = long_table(wide.values, id or "id", "time", "value", wide.times)
    rows = table[id or "id"].to_numpy()
    table[id or "id"] = rows + 1 if wide.ids is None else np.array(wide.ids, dtype=object)[rows]
    if by:
        table[by] = np.array([group or None for group in wide.groups or ()], dtype=object)[rows]
    for name in covariates:
        table[name] = wide.covariates[name][rows]
    table.attrs["origin"] = wide.origin
    return table, wide.notes + ("the file gives no times, so they are 0, 1, 2, ...",) * (wide.times is None)


def even_times(domain: tuple[float, float], points: int) -> Any:
    """Rounded to a step far below the spacing, so that tables show 0.3 and not 0.30000000000000004."""
    import numpy as np

    return np.linspace(*domain, points).round(9 - int(np.floor(np.log10(np.ptp(domain)))))
