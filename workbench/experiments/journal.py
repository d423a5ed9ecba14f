"""Finished runs, each committed to an SQLite file as it arrives, so that a killed study loses none."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from workbench.errors import InputError
from workbench.experiments.workers import Outcome

JOURNAL_VERSION = 1
JOURNAL_NAME = "runs.sqlite"


class Journal:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def outcomes(self) -> dict[int, Outcome]:
        rows = self._connection.execute("SELECT number, measures, failure, seconds FROM runs")
        return {number: Outcome(number, json.loads(measures), *rest) for number, measures, *rest in rows}

    def record(self, outcome: Outcome) -> None:
        row = outcome.number, json.dumps(outcome.measures), outcome.failure, outcome.seconds
        self._connection.execute("INSERT INTO runs VALUES (?, ?, ?, ?)", row)

    def add_versions(self, versions: dict[str, str]) -> None:
        self._connection.execute("INSERT OR IGNORE INTO versions VALUES (?)", [json.dumps(versions)])

    def versions(self) -> list[dict[str, str]]:
        """Each set of versions under which some runs were made."""
        return [
            json.loads(text) for (text,) in self._connection.execute("SELECT * FROM versions ORDER BY rowid")
        ]


@contextmanager
def open_journal(folder: Path | None, identity: dict[str, Any]) -> Iterator[Journal]:
    """The journal of this study in `folder`, or in memory, locked against others while it is open."""
    try:
        with closing(sqlite3.connect(_file_in(folder), timeout=0, isolation_level=None)) as connection:
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")
            _claim(connection, folder, identity)
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute("PRAGMA synchronous = NORMAL")
            yield Journal(connection)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname == "SQLITE_BUSY":
            raise InputError(f"a study is already running in {folder}") from error
        raise InputError(f"cannot use {JOURNAL_NAME} in {folder}: {error}") from error


def _file_in(folder: Path | None) -> str | Path:
    if folder is None:
        return ":memory:"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}") from error
    if not (folder / JOURNAL_NAME).exists():
        for name in ("results.csv", "summary.csv", "rates.csv", "timings.csv", "study.json"):
            if (folder / name).exists():
                raise InputError(
                    f"{folder} already holds a {name} from something else: choose another folder"
                )
    return folder / JOURNAL_NAME


def _claim(connection: sqlite3.Connection, folder: Path | None, identity: dict[str, Any]) -> None:
    connection.execute("BEGIN EXCLUSIVE")
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version > JOURNAL_VERSION:
        raise InputError(f"{folder} was written by a newer workbench (format {version})")
    if version == 0:
        connection.execute("CREATE TABLE study (identity TEXT)")
        connection.execute("CREATE TABLE versions (versions TEXT UNIQUE)")
        connection.execute(
            "CREATE TABLE runs (number INTEGER PRIMARY KEY, measures TEXT, failure TEXT, seconds REAL)"
        )
        connection.execute("INSERT INTO study VALUES (?)", [json.dumps(identity)])
        connection.execute(f"PRAGMA user_version = {JOURNAL_VERSION}")
    stored = json.loads(connection.execute("SELECT identity FROM study").fetchone()[0])
    theirs, ours = ({**one["study"], "estimators": one["estimators"]} for one in (stored, identity))
    if differing := [key for key in theirs | ours if theirs.get(key) != ours.get(key)]:
        raise InputError(
            f"{folder} holds the results of another study, which differs in {', '.join(differing)}: "
            "choose another folder"
        )
    connection.execute("COMMIT")
