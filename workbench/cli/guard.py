"""What every command checks before it starts: that its outputs can be written and destroy no input."""

import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

from workbench.atomic import check_writable, protecting
from workbench.errors import InputError

# A parameter of type Path names an output if it has one of these names, and otherwise an input.
OUTPUT_PARAMETERS = ("output", "plot", "certificate", "junit")


def guarded(command: Callable[..., None]) -> Callable[..., None]:
    """The same command, during which none of its input files can be replaced."""

    @wraps(command)
    def guarded_command(**parameters: Any) -> None:
        paths = {name: value for name, value in parameters.items() if isinstance(value, Path)}
        outputs = [paths.pop(name) for name in OUTPUT_PARAMETERS if name in paths]
        if "study" in paths and paths["study"].name == "study.json":
            del paths["study"]  # A study that resumes from its own record brings that record up to date.
        with protecting(paths.values()):
            _check_outputs(outputs)
            command(**parameters)

    return guarded_command


def _check_outputs(outputs: list[Path]) -> None:
    for path in outputs:
        if any("\ud800" <= character <= "\udfff" for character in str(path)):
            raise InputError(f"cannot write {os.fsencode(path)!r}: the name is not UTF-8 text")
        if path.is_dir():
            from workbench.files.results import check_results_folder

            check_results_folder(path)
        else:
            check_writable(path)
    if len(set(map(os.path.realpath, outputs))) < len(outputs):
        raise InputError(f"two outputs are both called {outputs[-1]}; give each its own name")
