import json
import sqlite3
import time
from datetime import datetime

import pytest
from pyagent_context import ContextItem, ContextLedger, Sensitivity, SessionMemory, TrustLevel
from pyagent_context.lifecycle import ContextLifecycle

DANGLING = "items lost their link to a source that is not among the earlier items"


def seconds(text):
    return datetime.fromisoformat(text).timestamp()


def saved(folder, name, backend, items):
    session = SessionMemory(name, backend=backend, storage_path=folder)
    for item in items:
        session.add(item)
    session.save()
    return session


def snapshot_of(ledger, folder):
    path = folder / "ledger.txt"
    path.write_text(json.dumps(ledger.snapshot()))
    return path


def test_a_snapshot_keeps_every_field(cli, theirs):
    ledger = ContextLedger()
    for trust, sensitivity in zip(TrustLevel, Sensitivity, strict=True):
        expiry = time.time() + 86_400
        ledger.add(f' "Zoë" 数\n{trust} ', "a", trust, sensitivity=sensitivity, expires_at=expiry)
    assert cli.notices(snapshot_of(ledger, theirs), "--bank", "b") == {}
    for ours, item in zip(cli.items("b"), ledger.items, strict=True):
        assert (ours["content"], ours["source"]) == (item.content, item.source)
        assert (ours["trust"], ours["sensitivity"]) == (item.trust_level, item.sensitivity)
        assert seconds(ours["time"]) == pytest.approx(item.timestamp, abs=1e-5)
        assert seconds(ours["expires_at"]) == pytest.approx(item.expires_at, abs=1e-5)
        assert ours["metadata"] == {"imported_id": item.id}
        assert ours["session"] is None


def test_lineage_carries_a_forget_and_caps_trust(cli, theirs):
    ledger = ContextLedger()
    rumour = ledger.add("Acme is insolvent", "forum", TrustLevel.EXTERNAL)
    ledger.add("Stop shipping", "planner", TrustLevel.VERIFIED, derived_from=rumour.id)
    cli("import", snapshot_of(ledger, theirs), "--bank", "b")
    first, second = cli.items("b")
    assert (second["derived_from"], second["trust"]) == ([first["id"]], "external")
    assert len(cli("forget", "--bank", "b", "--source", "forum")["erased"]) == 2


def test_a_source_that_was_consolidated_away_or_expired_is_reported(cli, theirs):
    ledger = ContextLedger()
    ledger.add("the launch is in May", "a")
    ledger.add("the launch is in May now", "a")
    ledger = ContextLifecycle().consolidate(ledger)
    old = ledger.add("a one-time code", "b", expires_at=time.time() - 1)
    ledger.add("a code was sent", "b", derived_from=old.id)
    notices = cli.notices(snapshot_of(ledger, theirs), "--bank", "b")
    assert notices == {DANGLING: 2, "expired items were left out": 1}
    assert cli.items("b")[-1]["metadata"]["imported_derived_from"] == old.id
    assert b"one-time code" not in cli.store.read_bytes()


def test_json_sessions_are_named_after_their_files(cli, theirs):
    saved(theirs, "ann", "json", [ContextItem("one", "user"), ContextItem("two", "bot")])
    saved(theirs, "bob", "json", [ContextItem("three", "user")])
    saved(theirs, "empty", "json", [])
    cli("import", *sorted(theirs.iterdir()), "--bank", "b")
    assert [each["content"] for each in cli.items("b", "--session", "ann")] == ["one", "two"]
    assert [each["content"] for each in cli.items("b", "--session", "bob")] == ["three"]
    cli("import", theirs / "ann.json", "--bank", "c", "--session", "renamed")
    assert {each["session"] for each in cli.items("c")} == {"renamed"}


def test_a_database_keeps_sessions_and_the_lineage_between_them(cli, theirs, contents):
    source = ContextItem("source", "user", timestamp=1_700_000_000)
    backdated = ContextItem("backdated", "user", timestamp=1_600_000_000)
    ann = saved(theirs, "ann", "sqlite", [source, backdated])
    saved(theirs, "bob", "sqlite", [ContextItem("derived", "bot", derived_from=source.id)])
    ann.save()
    before = contents(theirs)
    assert cli.notices(theirs / "sessions.db") == {}
    items = cli.items("sessions")
    assert [(each["session"], each["content"]) for each in items] == [
        ("ann", "source"),
        ("ann", "backdated"),
        ("bob", "derived"),
    ]
    assert items[2]["derived_from"] == [items[0]["id"]]
    assert contents(theirs) == before


def test_a_bad_item_is_named_and_stops_every_file(cli, theirs):
    good, bad = ContextItem("good", "a"), ContextItem("bad", "a")
    saved(theirs, "fine", "json", [good])
    saved(theirs, "s", "sqlite", [good, bad])
    with sqlite3.connect(theirs / "sessions.db") as database:
        database.execute("UPDATE context_items SET data = '{' WHERE item_id = ?", [bad.id])
    error = cli.error("import", theirs / "fine.json", theirs / "sessions.db")
    assert f"sessions.db:context_items[{bad.id}]: " in error

    snapshot = ContextLedger([good, bad]).snapshot()
    snapshot["items"][1]["trust_level"] = "total"
    error = cli.error("import", "-", "--bank", "b", stdin=json.dumps(snapshot).encode())
    assert "items[1]" in error and "total" in error
    assert cli("banks")["banks"] == []


def test_other_databases_are_refused(cli, theirs):
    saved(theirs, "s", "sqlite", [ContextItem("x" * 20_000, "a")])
    whole = (theirs / "sessions.db").read_bytes()
    assert "give its path" in cli.error("import", "-", "--bank", "b", stdin=whole)
    (theirs / "cut.db").write_bytes(whole[:5000])
    assert "cut.db: cannot read the database" in cli.error("import", theirs / "cut.db")
    with sqlite3.connect(theirs / "chat.db") as database:
        database.execute("CREATE TABLE messages (content)")
    assert "not one of pyagent-context" in cli.error("import", theirs / "chat.db")
    assert cli("banks")["banks"] == []
