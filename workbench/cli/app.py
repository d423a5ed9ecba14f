"""The `workbench` command: its subcommands and exit statuses."""

import io
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from workbench.cli import fixtures, kernel_graphs, norms, predictors
from workbench.cli.common import tell
from workbench.cli.complete import complete
from workbench.cli.covariance import covariance
from workbench.cli.estimate import estimate
from workbench.cli.experiment import experiment
from workbench.cli.graph import graph
from workbench.cli.guard import guarded
from workbench.cli.kernels import kernels
from workbench.cli.predict import predict
from workbench.cli.recheck import recheck
from workbench.cli.separate import separate
from workbench.cli.verify import verify
from workbench.errors import InputError
from workbench.files.integers import long_integers

app = typer.Typer(
    no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
)

# A formula may start with a minus sign, which is not an option.
_TAKING_FORMULAS: tuple[Callable[..., None], ...] = (
    verify,
    separate,
    covariance,
    *predictors.COMMANDS,
    *norms.COMMANDS,
    *kernel_graphs.COMMANDS,
)
for _command in _TAKING_FORMULAS:
    app.command(context_settings={"ignore_unknown_options": True})(_command)
for _other in (recheck, kernels, complete, estimate, predict, graph, experiment):
    app.command()(_other)
app.add_typer(fixtures.app, name="fixtures")
for _registered in (*app.registered_commands, *fixtures.app.registered_commands):
    assert _registered.callback is not None
    _registered.callback = guarded(_registered.callback)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("covariance-workbench"))
        raise typer.Exit


@app.callback()
def _workbench(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Complete, prove things about and estimate covariances known only near the diagonal."""


def main() -> None:
    """Run the command line. A refusal is one line on standard error, and exit status 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        # On Windows, Click would take the formula s*t for a pattern of file names.
        with long_integers():
            app(prog_name="workbench", windows_expand_args=False)
    except (InputError, OSError) as error:
        tell(f"error: {error}")
        sys.exit(2)
    except MemoryError:
        tell("error: out of memory; try a smaller problem, or a machine with more")
        sys.exit(2)
