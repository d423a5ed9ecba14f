"""Options and output that every command shares."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from workbench.errors import InputError


def _drawable(context: typer.Context, path: Path | None) -> Path | None:
    """Refuse a picture's name before the work that it would show is done."""
    if path is not None:
        from workbench.plots.style import check_format

        check_format(path)
        to_be_made = context.params.get("output")
        if not path.parent.is_dir() and not (
            to_be_made and Path(to_be_made).resolve() == path.parent.resolve()
        ):
            raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    return path


JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
SheetOption = Annotated[
    str | None,
    typer.Option(
        "--sheet", metavar="NAME", help="Which sheet of a workbook: its name, or its number from 1."
    ),
]
PlotOption = Annotated[
    Path | None,
    typer.Option("--plot", metavar="FILE", callback=_drawable, help="Draw the result (.png, .pdf or .svg)."),
]


def print_json(result: object) -> None:
    print(json.dumps(result, indent=2, ensure_ascii=False, allow_nan=False))


def tell(message: str) -> None:
    """Print a message that is not part of the result."""
    print(message, file=sys.stderr)


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a `progress(done, total)` callback that draws a bar when standard error is a terminal."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
