"""A folder that holds the results of one run, beside any files of the user's own.

Each run records the names and checksums of what it wrote, so that the next can remove that and nothing else.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from workbench.atomic import FilePath, atomic_folder, check_writable
from workbench.errors import InputError

RECORD = ".workbench-results.json"
RECORD_VERSION = 1


@contextmanager
def results_folder(path: FilePath) -> Iterator[Path]:
    """Yield a scratch folder whose files replace the earlier results in `path` if the block succeeds.

    A file that no run wrote is neither removed nor replaced. An earlier result that was edited is not removed.

    >>> folder = getfixture("tmp_path")
    >>> for name in ("first.csv", "second.csv"):
    ...     with results_folder(folder) as scratch:
    ...         _ = (scratch / name).write_text("1")
    >>> [file.name for file in folder.glob("*.csv")]
    ['second.csv']
    """
    folder = Path(path)
    earlier = check_results_folder(folder)
    with atomic_folder(folder) as staged:
        yield staged
        written = {name: _checksum(staged / name) for name in _files_under(staged)}
        for name in written.keys() - earlier.keys():
            check_writable(folder / name)
            if (folder / name).exists() and not _is_one_of(folder / name, [folder / old for old in earlier]):
                raise InputError(
                    f"cannot write {folder / name}: it is not the result of an earlier run;"
                    " move it, or choose another folder"
                )
        record = {"version": RECORD_VERSION, "files": written}
        (staged / RECORD).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
    kept = [folder / name for name in written]
    for name in earlier.keys() - written.keys():
        file = folder / name
        if earlier[name] in (None, _checksum(file)) and not _is_one_of(file, kept):
            file.unlink()
            if file.parent != folder and not any(file.parent.iterdir()):
                file.parent.rmdir()


def check_results_folder(path: FilePath) -> dict[str, str | None]:
    """The earlier results in a folder, with their checksums. Refuse if one is an input or is read-only.

    >>> check_results_folder(getfixture("tmp_path"))
    {}
    """
    folder = Path(path)
    record = _read_json(folder / RECORD).get("files")
    listed = record if isinstance(record, dict) else dict.fromkeys(_unrecorded_results(folder))
    # A record that came with someone else's folder must not reach outside it.
    earlier = {
        name: checksum
        for name, checksum in listed.items()
        if os.path.isfile(folder / name) and (folder / name).parent.resolve().is_relative_to(folder.resolve())
    }
    for name in earlier:
        check_writable(folder / name)
    return earlier


def _files_under(folder: Path) -> list[str]:
    return sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file())


def _is_one_of(file: Path, others: list[Path]) -> bool:
    """Whether the file is one of the others in another letter case, which some file systems ignore."""
    return any(str(file).casefold() == str(other).casefold() and file.samefile(other) for other in others)


def _checksum(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _read_json(file: Path) -> dict[str, Any]:
    """The object in a JSON file, or an empty one if the file holds none."""
    with suppress(OSError, ValueError):
        content = json.loads(file.read_bytes())
        if isinstance(content, dict):
            return content
    return {}


def _unrecorded_results(folder: Path) -> Iterator[str]:
    """The names that version 0.1 wrote. It kept no record, so each kind of run is known by its main file."""
    summary = _read_json(folder / "summary.json")
    if "noise_variance" in summary or summary.keys() == {"by", "groups"}:
        yield from ("summary.json", "figure.png")
        for fit in [*folder.glob("fit.json"), *folder.glob("*/fit.json")]:
            if _may_be_of_the_run(fit.parent, folder, summary):
                yield from (fit.with_name(name).relative_to(folder).as_posix() for name in _fit_files(fit))
    for graph in folder.glob("graph*.graphml"):
        resolution = re.fullmatch(r"graph(-\d+|)", graph.stem)
        if resolution and (folder / f"rebuilt{resolution[1]}.csv").exists():
            yield graph.name
            yield from (f"{table}{resolution[1]}.csv" for table in ("edges", "scores", "norms", "rebuilt"))
    if "versions" in _read_json(folder / "study.json"):
        yield from ("study.json", "results.csv", "summary.csv", "rates.csv", "timings.csv")
        yield from ("summary.png", "split.png")


def _may_be_of_the_run(place: Path, folder: Path, summary: dict[str, Any]) -> bool:
    """Whether a fit is the folder's own or a group's. A subfolder with a summary is a run of its own."""
    return place == folder or ("groups" in summary and not (place / "summary.json").exists())


def _fit_files(fit: Path) -> list[str]:
    tables = ["mean", "covariance", "support", "predictions", "components", "scores"]
    spread = ["covariance_sd", "covariance_low", "covariance_high"]
    if all(fit.with_name(f"{table}.csv").exists() for table in spread):
        tables += spread
    return ["fit.json", "figure.png", *(f"{table}.csv" for table in tables)]
