"""`python -m gallery [SCRIPT ...] [--data DIR]` redraws the figures."""

import importlib
import pkgutil
from pathlib import Path
from typing import Annotated

import typer

from workbench import InputError
from workbench.plots import style

FOLDER = Path(__file__).parent
SCRIPTS = [module.name for module in pkgutil.iter_modules([str(FOLDER)]) if not module.name.startswith("_")]
app = typer.Typer(add_completion=False)


@app.command()
def main(
    names: Annotated[list[str] | None, typer.Argument(help="The scripts to run; by default all.")] = None,
    data: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, help="Data files are sought in and below it.")
    ] = None,
    output: Annotated[Path, typer.Option("--output", "-o", file_okay=False)] = FOLDER / "figures",
    suffix: Annotated[str, typer.Option("--format", help="png, pdf or svg.")] = "png",
) -> None:
    """Draw the gallery. A script whose data file is not found is skipped, and its figure is left as it is."""
    try:
        for name in names or []:
            if name not in SCRIPTS:
                raise InputError(f"there is no script {name!r}; there are {', '.join(SCRIPTS)}")
        style.check_format(f"figure.{suffix}")
        output.mkdir(parents=True, exist_ok=True)
        for name in names or SCRIPTS:
            redraw(name, data, output / f"{name}.{suffix}")
    except (InputError, OSError) as error:
        typer.echo(f"error: {error}", err=True)
        raise typer.Exit(2) from None


def redraw(name: str, data: Path | None, target: Path) -> None:
    script, paths = importlib.import_module(f"gallery.{name}"), []
    if hasattr(script, "DATA"):
        paths = sorted(data.rglob(script.DATA)) if data else []
        if not paths:
            typer.echo(f"skipped {name}: give --data a folder with {script.DATA}. {script.SOURCE}", err=True)
            return
        if len(paths) > 1:
            raise InputError(f"{script.DATA} could be {paths[0]} or {paths[1]}; give a narrower folder")
    style.save(script.draw(*paths), target, dpi=getattr(script, "DPI", 150))
    typer.echo(target)


if __name__ == "__main__":
    app(prog_name="python -m gallery")
