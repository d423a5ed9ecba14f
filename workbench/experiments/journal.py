"""Finished runs, each committed to an SQLite file as it arrives, so that a killed study loses none."""

import json
import platform
import sqlite3
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError

from workbench.atomic import check_writable
from workbench.errors import InputError
from workbench.experiments.fingerprints import Fingerprint
from workbench.experiments.workers import Outcome

JOURNAL_VERSION = 1
JOURNAL_NAME = "runs.sqlite"
_RESULT_NAMES = ("results.csv", "summary.csv", "rates.csv", "timings.csv", "study.json")

Content = TypeVar("Content")
Fingerprints = Mapping[str, Fingerprint]


class Identity(BaseModel):
    """What must be the same for two sets of results to belong together."""

    study: dict[str, Any]
    estimators: list[tuple[str, str]]  # the name of each, and the digest of its bytecode


class _Damaged(Exception):
    """A part of the journal that does not hold what the workbench wrote there."""


class Journal:
    """An open journal. It raises InputError, through `open_journal`, for any row that is damaged."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def outcomes(self, runs: int, measures: Sequence[str]) -> dict[int, Outcome]:
        """The finished runs by number, for a study with this many runs and these measures."""
        outcomes, valid = {}, TypeAdapter(Outcome)
        for number, text, *rest in self._connection.execute(
            "SELECT number, measures, failure, seconds FROM runs"
        ):
            damaged = _Damaged(
                f"run {number} is damaged; delete that row of the table `runs` to have it repeated"
            )
            try:
                outcome = valid.validate_python((number, json.loads(text), *rest))
            except (ValueError, TypeError):
                raise damaged from None
            if not 0 <= number < runs or set(outcome.measures) != set(() if outcome.failure else measures):
                raise damaged
            outcomes[number] = outcome
        return outcomes

    def record(self, outcome: Outcome) -> None:
        row = outcome.number, json.dumps(outcome.measures), outcome.failure, outcome.seconds
        self._connection.execute("INSERT INTO runs VALUES (?, ?, ?, ?)", row)

    def add_versions(self, versions: dict[str, str]) -> None:
        self._connection.execute("INSERT OR IGNORE INTO versions VALUES (?)", [json.dumps(versions)])

    def versions(self) -> list[dict[str, str]]:
        """Each set of versions under which some runs were made."""
        return self._rows("versions", dict[str, str])

    def claim(self, folder: Path | None, identity: Identity, fingerprints: Fingerprints) -> None:
        """Make an empty journal this study's, or refuse one that is another's."""
        execute = self._connection.execute
        execute("BEGIN EXCLUSIVE")
        (version,) = execute("PRAGMA user_version").fetchone()
        if version > JOURNAL_VERSION:
            raise InputError(f"{folder} was written by a newer workbench (format {version})")
        if version == 0:
            execute("CREATE TABLE study (identity TEXT)")
            execute("CREATE TABLE versions (versions TEXT UNIQUE)")
            execute(
                "CREATE TABLE runs (number INTEGER PRIMARY KEY, measures TEXT, failure TEXT, seconds REAL)"
            )
            execute("INSERT INTO study VALUES (?)", [json.dumps(identity.model_dump())])
            execute(f"PRAGMA user_version = {JOURNAL_VERSION}")
        # This table is optional in the format: version 0.1 neither writes nor reads it.
        execute("CREATE TABLE IF NOT EXISTS fingerprints (by_python TEXT UNIQUE)")
        stored = next(iter(self._rows("study", Identity)), None)
        if stored is None:
            raise _Damaged("the table `study` is empty; choose another folder")
        differing = [
            key for key in stored.study | identity.study if stored.study.get(key) != identity.study.get(key)
        ]
        if differing or not self._has_estimators(stored, fingerprints):
            raise InputError(
                f"{folder} holds the results of another study, which differs in"
                f" {', '.join(differing or ['estimators'])}: choose another folder"
            )
        execute(
            "INSERT OR IGNORE INTO fingerprints VALUES (?)",
            [json.dumps([platform.python_version(), fingerprints])],
        )
        execute("COMMIT")

    def _has_estimators(self, stored: Identity, ours: Fingerprints) -> bool:
        """Whether these are the estimators that began the study, by the best evidence that it holds."""
        if [name for name, _ in stored.estimators] != list(ours):
            return False
        if all(ours[name].bytecode == bytecode for name, bytecode in stored.estimators):
            return True
        python = platform.python_version()
        by_python = dict(self._rows("fingerprints", tuple[str, dict[str, Fingerprint]]))
        if any(theirs.keys() != ours.keys() for theirs in by_python.values()):
            raise _Damaged("the table `fingerprints` is damaged; choose another folder")
        if python in by_python:
            return all(ours[name].bytecode == by_python[python][name].bytecode for name in ours)
        if by_python:
            return all(
                ours[name].agrees_across_versions(theirs[name])
                for theirs in by_python.values()
                for name in ours
            )
        earlier = [versions.get("python", python) for versions in self.versions()]
        if not earlier or earlier[0].split(".")[:2] == python.split(".")[:2]:
            return False
        warnings.warn(
            f"the study was begun under Python {earlier[0]} and holds only the bytecode of its estimators,"
            " so it cannot be checked that they are unchanged",
            stacklevel=1,
        )
        return True

    def _rows(self, table: str, content: type[Content]) -> list[Content]:
        """The rows of a table whose one column holds JSON."""
        texts = self._connection.execute(f"SELECT * FROM {table} ORDER BY rowid")
        try:
            return [TypeAdapter(content).validate_json(text) for (text,) in texts]
        except ValidationError:
            raise _Damaged(f"the table `{table}` is damaged; choose another folder") from None


@contextmanager
def open_journal(folder: Path | None, identity: Identity, fingerprints: Fingerprints) -> Iterator[Journal]:
    """The journal of this study in `folder`, or in memory, locked against others while it is open."""
    try:
        with closing(sqlite3.connect(_file_in(folder), timeout=0, isolation_level=None)) as connection:
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")
            journal = Journal(connection)
            journal.claim(folder, identity, fingerprints)
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute("PRAGMA synchronous = NORMAL")
            yield journal
    except (sqlite3.DatabaseError, _Damaged) as error:
        if getattr(error, "sqlite_errorname", None) == "SQLITE_BUSY":
            raise InputError(f"a study is already running in {folder}") from error
        raise InputError(f"cannot use {JOURNAL_NAME} in {folder}: {error}") from error


def _file_in(folder: Path | None) -> str | Path:
    """Where the journal goes, in a folder that is made if need be and holds no other study's tables."""
    if folder is None:
        return ":memory:"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}") from error
    check_writable(folder / JOURNAL_NAME)
    if not (folder / JOURNAL_NAME).exists():
        for name in _RESULT_NAMES:
            if (folder / name).exists():
                raise InputError(
                    f"{folder} already holds a {name} from something else: choose another folder"
                )
    return folder / JOURNAL_NAME
