"""Values of options, read and checked before any work is done."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import typer

from workbench.errors import InputError

Number = TypeVar("Number", int, float)
_FILE_ENDINGS = (".csv", ".tsv", ".txt", ".xlsx", ".npy", ".json", ".png", ".pdf", ".svg")


def real(text: str) -> float:
    """A decimal or a fraction.

    >>> real("3/4"), real("0.5")
    (0.75, 0.5)
    """
    top, slash, bottom = text.partition("/")
    return float(top) / float(bottom if slash else 1)


def listed(text: str, read: Callable[[str], Number], demand: str, count: int | None = None) -> list[Number]:
    """The numbers in `text`, `count` of them if that is given. A refusal starts with `demand`."""
    try:
        numbers = [read(part) for part in text.split(",")]
    except (ValueError, ZeroDivisionError):
        numbers = []
    if not numbers or count not in (None, len(numbers)):
        raise InputError(f"{demand}, not {text!r}")
    return numbers


def check_folder(path: Path | None) -> Path | None:
    """Refuse to make a folder of results under a name that was surely meant for a file."""
    if path is not None and not path.is_dir():
        if path.exists():
            raise InputError(f"cannot write the folder {path}: it is a file")
        if path.suffix.lower() in _FILE_ENDINGS:
            raise InputError(f"--output would make a folder called {path}: leave out the {path.suffix}")
    return path


def folder_option(help: str) -> Any:
    """The option --output of a command that writes a folder of results."""
    # Eager, so that --plot can tell that its picture goes into a folder that is about to be made.
    return typer.Option("--output", "-o", metavar="DIR", callback=check_folder, is_eager=True, help=help)


def listed_names(texts: list[str] | None) -> list[str]:
    """The names in an option that may be repeated, or hold several separated by commas."""
    return [name.strip() for text in texts or [] for name in text.split(",")]
