"""A mirror's own file: how far it has read the log, and what the service holds or is owed."""

import contextlib
import fcntl
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from memactor._errors import InvalidArgument, Unavailable

# `unsure` is stored before each call, so that a crash or a lost answer leaves a trace.
Held = Literal["no", "unsure", "yes"]

_APPLICATION_ID = 0x6D61_6D72
_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {_APPLICATION_ID};
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE items (
    id TEXT PRIMARY KEY,
    committed_at TEXT NOT NULL,
    wanted INTEGER NOT NULL,
    held TEXT NOT NULL DEFAULT 'no',
    failures INTEGER NOT NULL DEFAULT 0,
    may_arrive_until REAL NOT NULL DEFAULT 0,
    due REAL,
    fact TEXT
);
CREATE INDEX owed ON items (failures) WHERE held != iif(wanted, 'yes', 'no');
CREATE INDEX by_due ON items (due) WHERE due IS NOT NULL;
CREATE INDEX by_fact ON items (fact) WHERE fact IS NOT NULL;
COMMIT;
"""


class Debt(NamedTuple):
    id: str
    held: Held
    failures: int


class State:
    """Changes last only once they are committed."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def commit(self) -> None:
        self._database.commit()

    def _column(self, query: str, *values: object) -> list[str]:
        return [row[0] for row in self._database.execute(query, values)]

    def setting(self, name: str) -> str | None:
        return next(iter(self._column("SELECT value FROM settings WHERE name = ?", name)), None)

    def set_setting(self, name: str, value: str) -> None:
        if self.setting(name) != value:
            self._database.execute("REPLACE INTO settings VALUES (?, ?)", (name, value))

    def ids(self) -> list[str]:
        return self._column("SELECT id FROM items")

    def ids_due(self, now: float) -> list[str]:
        return self._column("SELECT id FROM items WHERE due <= ?", now)

    def ids_of_fact(self, fact: str) -> list[str]:
        return self._column("SELECT id FROM items WHERE fact = ?", fact)

    def newest(self) -> tuple[str, str] | None:
        """The id and commit time of the last item that was wanted."""
        query = "SELECT id, committed_at FROM items WHERE wanted ORDER BY rowid DESC LIMIT 1"
        row: tuple[str, str] | None = self._database.execute(query).fetchone()
        return row

    def track(
        self, id: str, committed_at: str, wanted: bool, due: float | None, fact: str | None
    ) -> None:
        # A store that was put back from a backup gives old ids to new items.
        self._database.execute(
            """INSERT INTO items (id, committed_at, wanted, due, fact) VALUES (?, ?, ?, ?, ?)
               ON CONFLICT (id) DO UPDATE SET
                   held = iif(held = 'yes' AND committed_at != excluded.committed_at,
                              'unsure', held),
                   committed_at = excluded.committed_at, wanted = excluded.wanted,
                   due = excluded.due, fact = excluded.fact""",
            (id, committed_at, wanted, due, fact),
        )

    def drop(self, id: str) -> None:
        self._database.execute("DELETE FROM items WHERE id = ? AND held = 'no'", (id,))
        self._database.execute("UPDATE items SET wanted = 0, due = NULL WHERE id = ?", (id,))

    def doubt(self, ids: list[str]) -> None:
        """Those that the service holds are removed and sent again."""
        self._change_each("UPDATE items SET held = 'unsure' WHERE held = 'yes' AND id = ?", ids)

    def debts(self, wanted: bool) -> list[Debt]:
        """What is still to be sent, or to be removed. What has failed least comes first."""
        query = """SELECT id, held, failures FROM items
                   WHERE held != iif(wanted, 'yes', 'no') AND wanted = ? ORDER BY failures, rowid"""
        return [Debt(*row) for row in self._database.execute(query, (wanted,))]

    def begin_call(self, ids: list[str], may_arrive_until: float = 0) -> None:
        """Counts the call as failed until it is confirmed."""
        self._change_each(
            """UPDATE items SET held = 'unsure', failures = failures + 1,
                   may_arrive_until = max(may_arrive_until, ?) WHERE id = ?""",
            ids,
            may_arrive_until,
        )
        self.commit()

    def confirm_sent(self, ids: list[str]) -> None:
        self._change_each(
            """UPDATE items SET held = 'yes', failures = 0,
                   may_arrive_until = iif(failures = 1, 0, may_arrive_until) WHERE id = ?""",
            ids,
        )
        self.commit()

    def confirm_removed(self, ids: list[str], now: float) -> int:
        """How many are gone for good. One whose addition may still arrive is removed again."""
        query = "UPDATE items SET held = 'no', failures = 0 WHERE may_arrive_until <= ? AND id = ?"
        gone = self._change_each(query, ids, now)
        self._change_each("DELETE FROM items WHERE held = 'no' AND due IS NULL AND id = ?", ids)
        self.commit()
        return gone

    def _change_each(self, query: str, ids: list[str], *values: object) -> int:
        return self._database.executemany(query, [(*values, id) for id in ids]).rowcount


def _prepare(database: sqlite3.Connection, path: Path) -> None:
    try:
        (application,) = database.execute("PRAGMA application_id").fetchone()
        (tables,) = database.execute("SELECT count(*) FROM sqlite_master").fetchone()
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError:
        application, tables = 0, 1
    if tables == 0:
        database.executescript(_SCHEMA)
    elif application != _APPLICATION_ID:
        raise InvalidArgument(f"{path} is not a mirror's state; name a file of its own")


@contextlib.contextmanager
def opened_state(path: Path) -> Iterator[State]:
    """Waits until no other thread or process has it open."""
    with contextlib.ExitStack() as stack:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            lock = os.open(f"{path}.mirror-lock", os.O_RDWR | os.O_CREAT, 0o600)
            stack.callback(os.close, lock)
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not path.exists():
                path.touch(mode=0o600)
            database = stack.enter_context(contextlib.closing(sqlite3.connect(path)))
            _prepare(database, path)
            yield State(database)
        except (OSError, sqlite3.Error) as cause:
            raise Unavailable(f"cannot use the mirror's state {path}: {cause}") from cause
