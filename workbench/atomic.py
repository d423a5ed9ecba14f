"""Outputs that appear whole or not at all, and that replace neither an input nor a read-only file.

An output is written in a scratch folder beside its destination and then renamed, because a rename is
atomic only within one file system.
"""

import os
import platform
import re
import secrets
import shutil
import stat
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from workbench.errors import InputError

FilePath = str | os.PathLike[str]

# A scratch folder is named after its machine and process, so that a later run can tell if it is in use.
_SCRATCH_NAME = re.compile(r"\.workbench-(?:(?P<machine>[0-9a-f]{8})-(?P<process>\d+)-)?[a-z0-9_]{8}")
_THIS_MACHINE = f"{zlib.crc32(os.fsencode(platform.node())):08x}"
# A process on another machine cannot be looked up, and no output takes a day to write.
_SECONDS_UNTIL_ABANDONED = 24 * 60 * 60

_inputs: ContextVar[tuple[FilePath, ...]] = ContextVar("inputs", default=())


@contextmanager
def protecting(inputs: Iterable[FilePath]) -> Iterator[None]:
    """Within the block, refuse to replace these files, under whatever name or link.

    >>> file = getfixture("tmp_path") / "data.csv"
    >>> _ = file.write_text("1")
    >>> with protecting([file]):
    ...     check_writable(file)
    Traceback (most recent call last):
    workbench.errors.InputError: cannot write ...data.csv: it would overwrite the input ...
    """
    token = _inputs.set((*_inputs.get(), *inputs))
    try:
        yield
    finally:
        _inputs.reset(token)


def check_writable(path: FilePath) -> None:
    """Refuse a file that must not be written, so that a long job can ask before it starts.

    >>> check_writable(getfixture("tmp_path"))
    Traceback (most recent call last):
    workbench.errors.InputError: cannot write ...: it is a folder
    """
    target = Path(os.path.realpath(path))
    if target.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if target.exists():
        if not target.is_file():
            raise InputError(f"cannot write {path}: it is not a regular file")
        for source in _inputs.get():
            if os.path.exists(source) and target.samefile(source):
                raise InputError(
                    f"cannot write {path}: it would overwrite the input {source}; choose another output"
                )
        if _is_read_only(target):
            raise InputError(f"cannot write {path}: it is read-only")
    if target.parent.is_dir() and _is_read_only(target.parent):
        raise InputError(f"cannot write {path}: its folder is read-only")


@contextmanager
def atomic_file(path: FilePath) -> Iterator[Path]:
    """Yield a scratch path with the same name, and move it to `path` if the block ends without error.

    A file that is replaced keeps its permissions.

    >>> file = getfixture("tmp_path") / "result.txt"
    >>> with atomic_file(file) as scratch:
    ...     scratch.write_text("done"), file.exists()
    (4, False)
    >>> file.read_text()
    'done'
    """
    check_writable(path)
    target = Path(os.path.realpath(path))
    _clear_abandoned(target.parent, target.name)
    with _scratch_in(target.parent, path) as scratch:
        yield scratch / target.name
        _replace(scratch / target.name, target)


@contextmanager
def atomic_folder(path: FilePath) -> Iterator[Path]:
    """Yield a scratch folder, and move its files into `path` if the block ends without error.

    Files already in `path` that the block did not write are kept.

    >>> folder = getfixture("tmp_path") / "results"
    >>> with atomic_folder(folder) as scratch:
    ...     (scratch / "mean.csv").write_text("1"), folder.exists()
    (1, False)
    >>> os.listdir(folder)
    ['mean.csv']
    """
    target = Path(os.path.realpath(path))
    nearest = next(folder for folder in (target, *target.parents) if folder.exists())
    if not nearest.is_dir():
        raise InputError(f"cannot write the folder {path}: {nearest} is a file")
    if _is_read_only(nearest):
        raise InputError(f"cannot write the folder {path}: {nearest} is read-only")
    for folder in {nearest, target.parent}:
        _clear_abandoned(folder, "staged")
    with _scratch_in(nearest, path) as scratch:
        staged = scratch / "staged"
        staged.mkdir()
        yield staged
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            staged.rename(target)
            return
        names = [file.relative_to(staged) for file in staged.rglob("*") if file.is_file()]
        for name in names:
            check_writable(Path(path, name))
        for name in names:
            (target / name).parent.mkdir(parents=True, exist_ok=True)
        for name in names:
            _replace(staged / name, target / name)


def _is_read_only(path: Path) -> bool:
    # The mode is read too, because os.access lets an administrator write anything.
    anyone_may_write = path.stat().st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH)
    return not (anyone_may_write and os.access(path, os.W_OK))


def _replace(new: Path, old: Path) -> None:
    if old.exists():
        shutil.copymode(old, new)
    os.replace(new, old)


@contextmanager
def _scratch_in(folder: Path, destination: FilePath) -> Iterator[Path]:
    scratch = folder / f".workbench-{_THIS_MACHINE}-{os.getpid()}-{secrets.token_hex(4)}"
    try:
        # On Windows, a file made in a private folder would stay private after it is moved out.
        scratch.mkdir(mode=0o777 if os.name == "nt" else 0o700)
    except OSError as error:
        raise InputError(f"cannot write {destination}: {error.strerror}") from error
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _clear_abandoned(folder: Path, content: str) -> None:
    """Remove the scratch folders that killed runs left in `folder`."""
    if any(map(_SCRATCH_NAME.fullmatch, folder.parts)):
        return  # Nobody else writes inside a scratch folder.
    for scratch in folder.glob(".workbench-*"):
        with suppress(OSError):
            if _is_abandoned(scratch, content):
                shutil.rmtree(scratch)


def _is_abandoned(scratch: Path, content: str) -> bool:
    name = _SCRATCH_NAME.fullmatch(scratch.name)
    if name is None:
        return False
    if name["process"] is None:
        # Version 0.1 did not name the process. Its folder holds nothing but the output being written.
        return set(os.listdir(scratch)) <= {content, "staged"}
    if name["machine"] != _THIS_MACHINE:
        return time.time() - scratch.stat().st_mtime > _SECONDS_UNTIL_ABANDONED
    import psutil

    return not psutil.pid_exists(int(name["process"]))
