"""Every run's report in SQLite, and each genome's backlog as it was last seen."""

import json
import sqlite3
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TypeVar

from kgbot.errors import KgbotError
from kgbot.reports.report import OpenPull, Outcome, RunReport
from kgbot.reports.schema import read_report

T = TypeVar("T")

VERSION = 1
REPORTS = "reports"

_TABLES = (
    "CREATE TABLE runs (run_id TEXT PRIMARY KEY, genome TEXT NOT NULL, started TEXT NOT NULL, "
    "status TEXT NOT NULL, seconds REAL NOT NULL, cost REAL, report TEXT NOT NULL)",
    "CREATE INDEX runs_in_order ON runs (genome, started)",
    "CREATE TABLE counts (run_id TEXT NOT NULL REFERENCES runs, kind TEXT NOT NULL, "
    "name TEXT NOT NULL, count REAL NOT NULL, PRIMARY KEY (run_id, kind, name))",
    "CREATE TABLE backlogs (genome TEXT PRIMARY KEY, seen TEXT NOT NULL, pending INTEGER, "
    "pull_requests TEXT NOT NULL)",
    f"PRAGMA user_version = {VERSION}",
)


@dataclass(frozen=True)
class Backlog:
    seen: str
    pending: int | None
    pulls: tuple[OpenPull, ...]

    @property
    def held(self) -> list[OpenPull]:
        return [pull for pull in self.pulls if pull.held]


@dataclass(frozen=True)
class History:
    """One that is missing or damaged is made again from the report files."""

    folder: Path

    def add(self, report: RunReport) -> None:
        self._use(lambda database: _insert(database, report))

    def set_backlog(self, genome: str, backlog: Backlog) -> None:
        self._use(lambda database: _set_backlog(database, genome, backlog))

    def backlog(self, genome: str) -> Backlog | None:
        query = "SELECT seen, pending, pull_requests FROM backlogs WHERE genome = ?"
        for seen, pending, listed in self._rows(query, genome):
            pulls = (
                OpenPull(**pull | {"rules": tuple(pull["rules"])}) for pull in json.loads(listed)
            )
            return Backlog(seen, pending, tuple(pulls))
        return None

    def runs(self, genome: str | None, limit: int = -1, since: str = "") -> list[RunReport]:
        """Newest first. With no genome, those of all."""
        query = "SELECT report FROM runs WHERE genome = coalesce(?, genome) AND started >= ? "
        rows = self._rows(
            f"{query} ORDER BY started DESC, rowid DESC LIMIT ?", genome, since, limit
        )
        return [read_report(text) for (text,) in rows]

    def latest(self, genome: str) -> RunReport | None:
        return next(iter(self.runs(genome, 1)), None)

    def run(self, run_id: str) -> RunReport | None:
        rows = self._rows("SELECT report FROM runs WHERE run_id = ?", run_id)
        return read_report(rows[0][0]) if rows else None

    def last_good(self, genome: str) -> str | None:
        query = "SELECT max(started) FROM runs WHERE genome = ? AND status != 'failed'"
        started: str | None = self._rows(query, genome)[0][0]
        return started

    def totals(self, genome: str) -> dict[str, dict[str, float]]:
        """By kind, and then by name."""
        query = "SELECT kind, name, sum(count) FROM counts JOIN runs USING (run_id) "
        totals: dict[str, dict[str, float]] = {}
        for kind, name, count in self._rows(f"{query} WHERE genome = ? GROUP BY 1, 2", genome):
            totals.setdefault(kind, {})[name] = count
        return totals

    def _rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        return self._use(lambda database: database.execute(query, values).fetchall())

    def _use(self, job: Callable[[sqlite3.Connection], T]) -> T:
        file = self.folder / "history.db"
        try:
            try:
                return self._transaction(file, job)
            except sqlite3.DatabaseError as error:
                if error.sqlite_errorname not in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
                    raise
                file.replace(file.with_suffix(".damaged"))
                return self._transaction(file, job)
        except (sqlite3.Error, OSError) as error:
            raise KgbotError(
                f"{file} cannot be used: {error}. Check it, or move it away."
            ) from None

    def _transaction(self, file: Path, job: Callable[[sqlite3.Connection], T]) -> T:
        self.folder.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(file, timeout=30)) as database, database:
            database.execute("BEGIN IMMEDIATE")
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > VERSION:
                raise KgbotError(f"{file} has format {version}, from a later kgbot. Upgrade.")
            if not version:
                self._create(database)
            return job(database)

    def _create(self, database: sqlite3.Connection) -> None:
        for statement in _TABLES:
            database.execute(statement)
        for saved in sorted(self.folder.glob(f"{REPORTS}/*.json"), key=lambda f: f.stat().st_mtime):
            with suppress(ValueError, OSError):
                _insert(database, read_report(saved.read_bytes()))


def _insert(database: sqlite3.Connection, report: RunReport) -> None:
    if report.dry_run:
        return
    genome, run_id = report.label or report.genome, report.run_id
    row = run_id, genome, report.started, report.status.value, report.seconds, report.usage.cost
    text = json.dumps(report.as_json())
    database.execute("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?)", (*row, text))
    counts = ((run_id, k, n, c) for k, named in _counts(report).items() for n, c in named.items())
    database.executemany("INSERT OR REPLACE INTO counts VALUES (?, ?, ?, ?)", counts)
    if report.open_pull_requests is not None:
        backlog = Backlog(report.started, report.remaining, report.open_pull_requests)
        _set_backlog(database, genome, backlog)


def _counts(report: RunReport) -> dict[str, Mapping[str, float]]:
    usage = report.usage
    fresh = usage.input_tokens - usage.cached_tokens
    return {
        "runs": {report.status.value: 1},
        "sources": {outcome.value: report.count(outcome) for outcome in Outcome},
        "holds": report.holds,
        "statements": asdict(report.statements),
        "tokens": {"input": fresh, "cached": usage.cached_tokens, "output": usage.output_tokens},
        "cost": {"unpriced_runs": 1} if usage.cost is None else {"dollars": usage.cost},
        "seconds": {stage.name: stage.seconds for stage in report.stages},
    }


def _set_backlog(database: sqlite3.Connection, genome: str, backlog: Backlog) -> None:
    pulls = json.dumps([asdict(pull) for pull in backlog.pulls])
    row = genome, backlog.seen, backlog.pending, pulls
    database.execute("INSERT OR REPLACE INTO backlogs VALUES (?, ?, ?, ?)", row)
