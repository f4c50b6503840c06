import asyncio
import sqlite3
from datetime import datetime

import pytest
from notmemory import AgentMemory, MemoryConfig


@pytest.fixture
def database(tmp_path):
    (tmp_path / "notmemory").mkdir()
    return tmp_path / "notmemory" / "memory.anything"


def written(database, write):
    async def run():
        async with AgentMemory(MemoryConfig(db_url=f"sqlite+aiosqlite:///{database}")) as memory:
            return await write(memory)

    return asyncio.run(run())


async def two_banks(memory):
    for number in range(3):
        for bank in ("sales", "support"):
            await memory.retain(bank_id=bank, content={"text": f"{bank} {number}"})


def test_an_entry_keeps_its_fields(cli, database, contents):
    content = {"customer": "Zoë", "order": {"items": ["kettle"], "total": 12.5}}
    entry = written(
        database,
        lambda memory: memory.retain(
            bank_id="crm", content=content, context="a call", source="desk", confidence=0.7
        ),
    )
    before = contents(database.parent)
    assert cli.notices(database) == {}
    (hit,) = cli("recall", "--bank", "crm", "kettle")["hits"]
    item = hit["item"]
    assert (item["content"], item["source"], item["confidence"]) == (content, "desk", 0.7)
    assert datetime.fromisoformat(item["time"]) == entry.timestamp
    assert (item["metadata"]["context"], item["metadata"]["imported_id"]) == ("a call", entry.id)
    assert contents(database.parent) == before


def test_each_trust_level_has_its_counterpart_and_stays_a_tag(cli, database):
    ours = {
        "hypothesis": "external",
        "active": "inferred",
        "validated": "verified",
        "deprecated": "external",
    }

    async def write(memory):
        for level in ours:
            await memory.retain(bank_id="b", content={"text": "x"}, trust_level=level)

    written(database, write)
    cli("import", database)
    assert {each["tags"][0]: each["trust"] for each in cli.items("b")} == ours


def test_banks_stay_apart_unless_one_is_named(cli, database):
    written(database, two_banks)
    files = cli("import", database)["files"]
    assert [(each["bank"], each["items"]) for each in files] == [("sales", 3), ("support", 3)]
    assert [each["content"]["text"] for each in cli.items("sales")] == [
        f"sales {number}" for number in range(3)
    ]
    cli("import", database, "--bank", "all")
    assert len(cli.items("all")) == 6


def test_forgotten_and_rolled_back_text_never_arrives(cli, database, contents):
    async def write(memory):
        await memory.retain(bank_id="b", content={"text": "kept"})
        wrong = await memory.retain(bank_id="b", content={"text": "zebra-one"})
        await memory.rollback(wrong.transaction_id)
        await memory.retain(bank_id="gone", content={"text": "zebra-two"})
        await memory.forget("gone")
        await memory.log_cycle_event(cycle_id="c", event_type="llm-call", output={"a": "zebra"})

    written(database, write)
    assert b"zebra-two" in database.read_bytes()
    assert cli.notices(database) == {
        "tombstoned entries were left out": 2,
        "cycle events were left out": 1,
    }
    assert [each["name"] for each in cli("banks")["banks"]] == ["b"]
    assert not any(b"zebra" in data for data in contents(cli.store.parent).values())


def test_values_that_only_notmemory_allows_are_kept_and_reported(cli, database):
    written(
        database,
        lambda memory: memory.retain(bank_id="b", content={"x": float("nan")}, confidence=80),
    )
    assert len(cli.notices(database)) == 2
    (item,) = cli.items("b")
    assert (item["content"], item["confidence"]) == ('{"x": NaN}', 1)
    assert item["metadata"]["imported_confidence"] == "80"


def test_a_failure_in_the_last_bank_imports_none(cli, database):
    written(database, two_banks)
    cli("grant", "--bank", "sales", "clerk", "write")
    assert "grant" in cli.error("import", database, "--agent", "clerk")
    with sqlite3.connect(database) as connection:
        connection.execute("UPDATE memory_entries SET timestamp = 'soon' WHERE rowid = 6")
    assert "memory_entries[mem-" in cli.error("import", database)
    assert cli("status")["items"] == 0


def test_a_repeat_with_a_key_adds_nothing(cli, database):
    written(database, two_banks)
    assert cli("import", database, "--key", "k") == cli("import", database, "--key", "k")
    assert cli("status")["items"] == 6
