"""`workbench fixtures`: write ground truth for another implementation, and check a program against it."""

import re
import signal
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.atomic import atomic_file, atomic_folder, protecting
from workbench.cli.common import JsonOption, PlotOption, print_json, progress_bar, tell
from workbench.cli.options import listed_names
from workbench.errors import InputError

app = typer.Typer(
    help="Write ground truth for another implementation, and check a program against it.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

_FILES_OF_A_SET = ("*.cases.json", "continuum/*.cases.json", "schema.json", "FIXTURES.md", "adapters/*")


class Format(StrEnum):
    JSON = "json"
    CSV = "csv"
    NPZ = "npz"
    MAT = "mat"


def _names(option: str, help: str) -> Any:
    return typer.Option(option, metavar="NAME", help=f"{help} Repeat it, or use commas, for several.")


Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The folder of cases.")]
Operations = Annotated[list[str] | None, _names("--operation", "An operation, as in FIXTURES.md.")]
Run = Annotated[str, typer.Option(metavar="COMMAND", help="The shell command that starts your program.")]
Ids = Annotated[list[str] | None, _names("--case", "Only the case with this id.")]
Timeout = Annotated[
    float,
    typer.Option(
        "--time-limit", "--timeout", metavar="SECONDS", help="The wait for each answer, start-up included."
    ),
]
FormatOption = Annotated[
    Format, typer.Option("--format", help="Also write each case as arrays, beside the JSON.")
]


@app.command()
def export(
    folder: Folder,
    operation: Operations = None,
    format: FormatOption = Format.JSON,
    as_json: JsonOption = False,
) -> None:
    """Write the standard cases, with their schema, a description and adapters to copy."""
    from workbench import fixtures
    from workbench.fixtures.vocabulary import ALL_OPERATIONS

    with progress_bar("Solving") as progress:
        cases = fixtures.standard_cases(listed_names(operation) or ALL_OPERATIONS, progress)
    _write(cases, folder, "", format, as_json)


@app.command()
def make(
    folder: Folder,
    kernel: Annotated[str | None, typer.Option(help="A formula in s and t, or a catalogue name.")] = None,
    cover: Annotated[str | None, typer.Option(help="The kernel's intervals, such as 0:3/5,2/5:1.")] = None,
    grid: Annotated[
        str | None, typer.Option(help="A number of even points (default 11), or 0,1/5,1.")
    ] = None,
    family: Annotated[
        str | None, typer.Option(help="serrated, band, gapped, permuted, chordal, disconnected or tree.")
    ] = None,
    kind: Annotated[
        str | None,
        typer.Option(
            help="The family's covariances: regular (default), singular, low-rank, free-ends, zero-variance,"
            " badly-scaled, tiny-scale, huge-scale or ill-conditioned."
        ),
    ] = None,
    count: Annotated[int | None, typer.Option(help="The family's cases an operation (default 10).")] = None,
    size: Annotated[int | None, typer.Option(help="The order of the family's matrices (default 8).")] = None,
    rank: Annotated[int | None, typer.Option(help="The rank of the family's covariances.")] = None,
    seed: Annotated[int | None, typer.Option(help="The family's seed (default 0).")] = None,
    name: Annotated[
        str | None, typer.Option(help="A name for a kernel's cases (default: from its input).")
    ] = None,
    operation: Operations = None,
    format: FormatOption = Format.JSON,
    as_json: JsonOption = False,
) -> None:
    """Write cases of your own, from --kernel and --cover or from a seeded random --family."""
    from workbench import fixtures

    of_family = _given(kind=kind, count=count, size=size, rank=rank, seed=seed)
    if (kernel is None) == (family is None):
        raise InputError("give either --kernel with --cover, or --family")
    if stray := _given(cover=cover, grid=grid, name=name) if kernel is None else of_family:
        raise InputError(f"--{next(iter(stray))} goes with {'--kernel' if kernel is None else '--family'}")
    if family is not None:
        with progress_bar("Solving") as progress:
            cases = fixtures.random_cases(
                family, operations=listed_names(operation), progress=progress, **of_family
            )
        name = "-".join(cases[0].id.split(".")[1:-1])
    elif cover is None:
        raise InputError("--kernel needs --cover, such as --cover 0:3/5,2/5:1")
    else:
        grid = "11" if grid is None else grid
        points = int(grid) if grid.isdecimal() and len(grid) < 10 else grid.split(",")
        cases = fixtures.kernel_cases(kernel, cover, points, operations=listed_names(operation), name=name)
        name = cases[0].id.split(".")[1]
    _write(cases, folder, name, format, as_json)


@app.command()
def check(
    folder: Folder,
    run: Run,
    operation: Operations = None,
    flag: Annotated[list[str] | None, _names("--flag", "Only cases with this flag or trait.")] = None,
    skip: Annotated[list[str] | None, _names("--skip", "No cases with this flag or trait.")] = None,
    case: Ids = None,
    timeout: Timeout = 10,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a JUnit XML report.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Put the cases to a program, one line of JSON each. Exit 1 if any fails or none passes."""
    from workbench import fixtures
    from workbench.fixtures.vocabulary import CONTINUUM_OPERATIONS

    operations, flags, ids = listed_names(operation), listed_names(flag), listed_names(case)
    named = {*operations, *flags, *(id.partition(".")[0] for id in ids)}
    loaded = fixtures.load_cases(folder, continuum=not named.isdisjoint([*CONTINUUM_OPERATIONS, "continuum"]))
    cases = fixtures.select_cases(loaded, operations, flags, listed_names(skip), ids)
    with _running(run, folder), ExitStack() as stack:
        scratch = stack.enter_context(atomic_file(junit)) if junit else None
        report = fixtures.check_program(cases, run, timeout, stack.enter_context(progress_bar("Checking")))
        if scratch:
            scratch.write_text(report.to_junit(), encoding="utf-8")
    if as_json:
        print_json(report.to_json())
    else:
        print(report)
    raise typer.Exit(0 if report.ok else 1)


@app.command()
def converge(
    folder: Folder,
    run: Run,
    operation: Annotated[
        str, typer.Option(metavar="NAME", help="complete_kernel or squared_norm.")
    ] = "complete_kernel",
    case: Ids = None,
    grids: Annotated[int, typer.Option(help="How many grids, each with half the step of the last.")] = 5,
    timeout: Timeout = 10,
    plot: PlotOption = None,
    as_json: JsonOption = False,
) -> None:
    """Tell whether a program's answers on finer grids tend to the continuum's, and how fast. Exit 1 if not."""
    from workbench import fixtures

    cases = fixtures.select_cases(fixtures.load_cases(folder, continuum=True), ids=listed_names(case))
    with _running(run, folder):
        with progress_bar("Refining") as progress:
            convergence = fixtures.check_convergence(cases, run, grids, timeout, progress, operation)
        if plot:
            from workbench.plots.fixtures import plot_convergence
            from workbench.plots.style import save

            save(plot_convergence(convergence), plot)
    if as_json:
        print_json(convergence.to_json())
    else:
        print(convergence)
    raise typer.Exit(0 if convergence.ok else 1)


@contextmanager
def _running(command: str, folder: Path) -> Iterator[None]:
    """While a program runs, no output may replace its files or the cases, and SIGTERM unwinds like Ctrl-C."""
    inputs = [word.strip("'\"") for word in re.findall(r"'[^']*'|\"[^\"]*\"|\S+", command)]
    cases = [file for pattern in _FILES_OF_A_SET for file in folder.glob(pattern)]
    # The program has a session of its own, so it would outlive a runner that was simply terminated.
    previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with protecting([*inputs, *cases]):
            yield
    finally:
        signal.signal(signal.SIGTERM, previous)


def _given(**options: Any) -> dict[str, Any]:
    """The options that were given."""
    return {name: value for name, value in options.items() if value is not None}


def _write(cases: list[Any], folder: Path, name: str, format: Format, as_json: bool) -> None:
    """Save the cases, as arrays too if asked, and say what was written."""
    from workbench import files, fixtures

    with ExitStack() as stack:
        if format != Format.JSON:
            from workbench.files.cases import check_array_folder

            check_array_folder(folder / (name or "standard"))
            # Staged until the JSON is written too, so that an interruption leaves neither.
            scratch = stack.enter_context(atomic_folder(folder))
            files.write_case_arrays(cases, scratch / (name or "standard"), format)
        fixtures.save_cases(cases, folder, name)
    if hopeless := sum("beyond-double" in case.traits for case in cases):
        tell(f"note: {hopeless} of the cases are too ill-conditioned for doubles, so `check` leaves them out")
    counts = Counter(case.operation for case in cases)
    if as_json:
        print_json({"folder": str(folder), "cases": len(cases), "by_operation": counts})
    else:
        print(
            f"Wrote {len(cases)} case{'s' * (len(cases) != 1)} to {folder}; FIXTURES.md there describes them."
        )
