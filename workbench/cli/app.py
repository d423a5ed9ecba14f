"""The `workbench` command: its subcommands and exit statuses."""

import importlib
import sys

import typer

from workbench.cli.common import tell
from workbench.errors import InputError

app = typer.Typer(
    help="Complete, prove things about and estimate covariances known only near the diagonal.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


@app.callback()
def _group() -> None:
    pass


for _name in (
    "verify",
    "recheck",
    "separate",
    "kernels",
    "complete",
    "estimate",
    "graph",
    "fixtures",
    "experiment",
):
    try:
        _module = importlib.import_module(f"workbench.cli.{_name}")
    except ModuleNotFoundError:
        continue
    if _name == "fixtures":
        app.add_typer(_module.app, name=_name)
    else:
        app.command(_name)(getattr(_module, _name))


def main() -> None:
    try:
        app(prog_name="workbench")
    except InputError as error:
        tell(f"error: {error}")
        sys.exit(2)
