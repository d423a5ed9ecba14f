"""`workbench complete`: fill the holes of a covariance matrix."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from workbench.cli.common import JsonOption, PlotOption, SheetOption, print_json, progress_bar, tell
from workbench.cli.interrupts import ends_at_once
from workbench.errors import InputError

if TYPE_CHECKING:
    from workbench.files import MatrixFile
    from workbench.matrices import Completion

_ROWS_WORTH_A_BAR = 100
_NAMES_SHOWN = 8


def complete(
    file: Annotated[
        Path, typer.Argument(help="A partial matrix (.csv, .xlsx or .npy); blank or NA is unknown.")
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write here, not to standard output."),
    ] = None,
    exact: Annotated[bool, typer.Option("--exact", help="Compute with fractions; 0.1 means 1/10.")] = False,
    digits: Annotated[int | None, typer.Option(metavar="N", help="Guarantee N significant digits.")] = None,
    tolerance: Annotated[
        float | None,
        typer.Option(metavar="X", help="In floating point, the share of a variance that counts as zero."),
    ] = None,
    nearest: Annotated[
        bool,
        typer.Option("--nearest", help="If the entries are no covariance, move to the nearest that are."),
    ] = False,
    labels: Annotated[
        bool | None,
        typer.Option("--labels/--no-labels", help="Whether the file has labels, if that is unclear."),
    ] = None,
    sheet: SheetOption = None,
    plot: PlotOption = None,
    as_json: JsonOption = False,
) -> None:
    """Complete a covariance matrix that has unknown entries.

    The result is the canonical completion or, on a pattern that is not chordal, that of greatest determinant.
    Entries that fail to be a covariance only because they were rounded move to valid ones that round to them.
    """
    from workbench import files
    from workbench.files.writing import check_matrix_name
    from workbench.matrices import completion_report

    if exact and digits is not None:
        raise InputError("choose either --exact or --digits, not both")
    if nearest and (exact or digits is not None):
        raise InputError("exact entries are never moved, so --nearest goes with neither --exact nor --digits")
    if output:
        check_matrix_name(output, exact or digits is not None)
    given = files.read_matrix(file, exact=exact or digits is not None, labels=labels, sheet=sheet)
    for note in given.notes:
        tell(f"note: {note}")
    slow = len(given.values) >= _ROWS_WORTH_A_BAR and sys.stderr.isatty()
    try:
        with progress_bar("completing") if slow else nullcontext() as progress, ends_at_once():
            report = completion_report(
                given.values,
                digits=digits,
                exact=exact or None,
                tolerance=tolerance,
                nearest=nearest,
                decimals=given.decimals,
                progress=progress,
            )
    except InputError as error:
        raise _explained(error, given, as_json) from error
    if report.method != "canonical":
        tell("note: the pattern is not chordal; this is the completion of greatest determinant")
    for note in report.notes:
        tell(f"warning: {note}")
    if output:
        files.write_matrix(output, report.matrix, like=given, digits=digits)
    if plot:
        from workbench.plots import matrices, style

        style.save(matrices.completion(report.matrix, report.known, labels=given.labels), plot)
    if as_json:
        print_json(_summary(report, given, digits, output))
    elif output:
        filled = int((~report.known).sum()) // 2
        tell(f"wrote {output}: {len(report.matrix)} variables, rank {report.rank}, pairs filled: {filled}")
    else:
        sys.stdout.write(files.matrix_text(report.matrix, like=given, digits=digits))


def _explained(error: InputError, given: "MatrixFile", as_json: bool) -> InputError:
    """Name the rows as the file does, and under --json print the whole witness."""
    if not isinstance(error.witness, dict):
        return error
    rows = error.witness.get("rows") or error.witness.get("cycle") or []
    if as_json:
        print_json({"error": str(error), "witness": {key: _plain(x) for key, x in error.witness.items()}})
    if given.labels and len(rows) <= _NAMES_SHOWN:
        return InputError(f"{error} ({', '.join(f'{row} is {given.labels[row]!r}' for row in rows)})")
    return InputError(f"{error} (rows are counted from 0)")


def _summary(
    report: "Completion", given: "MatrixFile", digits: int | None, output: Path | None
) -> dict[str, Any]:
    return {
        "method": report.method,
        "arithmetic": report.arithmetic,
        "digits": digits,
        "size": len(report.matrix),
        "rank": report.rank,
        "estimated_error": report.error if report.arithmetic == "float" else None,
        "moved": report.moved,
        "notes": list(given.notes),
        "warnings": list(report.notes),
        "labels": given.labels,
        **({"output": str(output)} if output else {"matrix": _plain(report.matrix, digits)}),
    }


def _plain(values: Any, digits: int | None = None) -> Any:
    """Floats and row numbers as JSON numbers; exact and many-digit values as the text of a file."""
    import numpy as np

    from workbench.files import matrix_text

    array = np.asarray(values)
    if array.dtype != object:
        return array.tolist()
    return np.reshape(matrix_text(array.reshape(-1, 1), digits=digits).split(), array.shape).tolist()
