"""Stores that earlier versions wrote open whole. kept_store.py makes them."""

import itertools
import json
import lzma
import resource
import shutil
import signal
import sqlite3
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest
from kept_store import ERASED_TEXT, KINDS, STORES, PostgresStore, SqliteStore, embedder, keep_store
from local_cluster import wait_for

KEPT = [
    (name, path.name.removesuffix(f".{kind.content_suffix}"))
    for name, kind in KINDS.items()
    for path in sorted(STORES.glob(f"*.{kind.content_suffix}"))
]
FIRST = STORES / "0.1.0"
PAGE_BYTES = 4096


def shaped_like(expected, actual):
    """`actual` without the fields that were added since `expected` was written."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        return {k: shaped_like(expected[k], v) for k, v in actual.items() if k in expected}
    if isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        return [shaped_like(*pair) for pair in zip(expected, actual, strict=True)]
    return actual


def restored(stem, store):
    store.restore(lzma.decompress(Path(f"{stem}.{store.content_suffix}").read_bytes()))
    return store


def check_opens_whole(program, stem, store):
    exchanges = json.loads(lzma.decompress(Path(f"{stem}.{store.replies_suffix}").read_bytes()))

    def found(bank, query):
        hits = memory.call("recall", bank=bank, query=query)["hits"]
        return [hit["item"]["content"] for hit in hits]

    with store.open(program) as memory:
        for each in exchanges:
            reply = memory.ask(each["request"])
            assert shaped_like(each["reply"], reply) == each["reply"], each["request"]
        assert found("large", "needle") == ["a needle"]
        assert memory.call("context", bank="chat", session="long", budget=500)["summaries"]
        (planned,) = memory.call("list", bank="team", where={"page": 1.5})["items"]
        reach = memory.call("forget", bank="team", ids=[planned["id"]], dry_run=True)
        assert [each["bank"] for each in reach["other_banks"]] == ["copies"]
        for bank in memory.call("banks")["banks"]:
            memory.call("append", bank=bank["name"], items=[{"content": "new", "source": "later"}])
            erased = memory.call("forget", bank=bank["name"], source="later")
            assert erased["state"] == store.erasure_state
        assert memory.call("doctor")["healthy"]
    with embedder() as (settings, seen), store.open(program, *settings) as memory:
        assert found("pets", "puppy") == ["the dog barks"]
    assert seen == ["puppy"]
    assert store.holds("the dog barks") and not store.holds(ERASED_TEXT)


@pytest.mark.parametrize(("kind", "name"), KEPT)
def test_a_kept_store_opens_whole(program, cleanup, tmp_path, kind, name):
    store = restored(STORES / name, KINDS[kind](tmp_path, cleanup))
    check_opens_whole(program, STORES / name, store)


def test_the_first_release_is_among_them():
    assert {("sqlite", "0.1.0"), ("postgres", "0.1.0")} <= set(KEPT)


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_this_version_can_make_one(program, cleanup, tmp_path, kind):
    stem = tmp_path / "new"
    keep_store(program, stem, kind)
    check_opens_whole(program, stem, restored(stem, kind(tmp_path, cleanup)))


def killed_at(size, program, folder):
    """The kept store, if the kernel kills the program that opens it at this size of its log."""

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    with tempfile.TemporaryDirectory() as scratch:
        path = restored(FIRST, SqliteStore(Path(scratch))).path
        # An idle reader makes the log's index, which is larger than the limit.
        with closing(sqlite3.connect(path)) as reader:
            reader.execute("PRAGMA user_version").fetchall()
            command = [program, "batch", "--store", path]
            done = subprocess.run(
                command, input=b"", env={"XDG_CONFIG_HOME": scratch}, preexec_fn=limit
            )
            if done.returncode == 0:
                return None
            assert done.returncode == -signal.SIGXFSZ
            return SqliteStore(shutil.copytree(scratch, folder))


def test_a_killed_upgrade_of_sqlite_loses_nothing_and_is_finished(program, tmp_path):
    """It is killed within each page that the upgrade writes to the log."""
    old = restored(FIRST, SqliteStore(tmp_path)).format()
    for pages in itertools.count():
        size = pages * PAGE_BYTES + PAGE_BYTES // 2
        if (store := killed_at(size, program, tmp_path / str(pages))) is None:
            break
        assert Path(f"{store.path}-wal").stat().st_size == size
        # Reading the format recovers the log, which must be left to the program.
        copy = SqliteStore(shutil.copytree(store.path.parent, tmp_path / f"{pages}-copy"))
        assert copy.format() == old
        check_opens_whole(program, FIRST, store)
        assert store.format() > old
    assert pages > 1, "no kill came halfway through the upgrade"


@contextmanager
def reading(database, table):
    """Holds the weakest lock on `table`, in a session of its own."""
    holders = f"FROM pg_locks WHERE relation = '{table}'::regclass AND mode = 'AccessShareLock'"

    def hold():
        with suppress(subprocess.CalledProcessError):
            database.sql(f"BEGIN; LOCK {table} IN ACCESS SHARE MODE; SELECT pg_sleep(120)")

    with ThreadPoolExecutor() as pool:
        pool.submit(hold)
        holder = wait_for("the lock", lambda: database.sql(f"SELECT pid {holders}"))
        try:
            yield
        finally:
            database.sql(f"SELECT pg_terminate_backend({holder})")


@pytest.mark.parametrize("session_ends", [True, False])
def test_a_killed_upgrade_of_postgres_loses_nothing_and_is_finished(
    program, cleanup, tmp_path, session_ends
):
    """A server may not notice that its client has died, and then goes on with the upgrade."""
    store = restored(FIRST, PostgresStore(tmp_path, cleanup))
    database, old, before = store.database, store.format(), store.content()
    # It has made the index on `records`, and waits to alter `copies`.
    halfway = """SELECT pid FROM pg_locks WHERE relation = 'memactor.copies'::regclass
                 AND NOT granted AND pid IN (SELECT pid FROM pg_locks WHERE granted
                 AND relation = 'memactor.records'::regclass AND mode = 'ShareLock')"""
    with reading(database, "memactor.copies"):
        with store.open(program).process as upgrading:
            try:
                session = wait_for("the upgrade to be halfway", lambda: database.sql(halfway))
            finally:
                upgrading.kill()
        if session_ends:
            # On a slow machine, its wait for the lock may have timed out already.
            database.sql(f"SELECT pg_terminate_backend({session}, 60000)")
            assert store.format() == old
            assert store.content() == before
    check_opens_whole(program, FIRST, store)
    assert store.format() > old
