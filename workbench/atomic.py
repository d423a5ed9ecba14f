"""Outputs that appear whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from workbench.errors import InputError


@contextmanager
def atomic_file(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path with the same name, and move it to `path` if the block ends without error."""
    target = Path(os.path.realpath(path))
    if target.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if target.exists() and not target.is_file():
        raise InputError(f"cannot write {path}: it is not a regular file")
    with _scratch_in(target.parent, path) as scratch:
        yield scratch / target.name
        os.replace(scratch / target.name, target)


@contextmanager
def atomic_folder(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch folder, and move its files into `path` if the block ends without error.

    Files already in `path` that the block did not write are kept.
    """
    target = Path(os.path.realpath(path))
    nearest = next(folder for folder in (target, *target.parents) if folder.exists())
    if not nearest.is_dir():
        raise InputError(f"cannot write the folder {path}: {nearest} is a file")
    with _scratch_in(nearest, path) as scratch:
        staged = scratch / "staged"
        staged.mkdir()
        yield staged
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            staged.rename(target)
            return
        moves = {file: target / file.relative_to(staged) for file in staged.rglob("*") if file.is_file()}
        for destination in moves.values():
            if destination.is_dir():
                raise InputError(f"cannot write {destination}: it is a folder")
            destination.parent.mkdir(parents=True, exist_ok=True)
        for file, destination in moves.items():
            os.replace(file, destination)


@contextmanager
def _scratch_in(folder: Path, destination: str | os.PathLike[str]) -> Iterator[Path]:
    # Beside the destination, because a rename is atomic only within one file system.
    try:
        scratch = tempfile.TemporaryDirectory(prefix=".workbench-", dir=folder)
    except OSError as error:
        raise InputError(f"cannot write {destination}: {error.strerror}") from error
    with scratch as name:
        yield Path(name)
