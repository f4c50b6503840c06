"""Operations, the values they take, the results they give, and their errors."""

import asyncio
import collections
import copy
import datetime
import enum
import importlib.util
import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import memactor
import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[3]

DAY = datetime.timedelta(days=1)


@pytest.fixture
def memory():
    with memactor.open(":memory:") as opened:
        yield opened


def test_the_generated_modules_are_current():
    spec = importlib.util.spec_from_file_location("generate", ROOT / "python/generate.py")
    generate = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(generate)
    for path, text in generate.modules(memactor._native.operations()).items():
        assert path.read_text() == text, f"{path.name} is stale: run ./dev generate-python"


def test_a_type_checker_sees_fields_and_results(tmp_path):
    (tmp_path / "user.py").write_text(
        "import memactor\n"
        "memory = memactor.open()\n"
        "score: float = memory.recall('team', query='launch', k=3).hits[0].score\n"
        "memory.recall('team', qeury='launch')\n"
        "memory.append('team')\n"
        "wrong: int = memory.list('team').items[0].id\n"
    )
    command = [sys.executable, "-m", "mypy", "--ignore-missing-imports", "user.py"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert [line.split(":")[1] for line in report.splitlines() if ": error:" in line] == list("456")


def test_results_read_by_attribute_and_by_key(memory):
    note = {"content": {"plan": ["launch", 3]}, "metadata": {"items": {"keys": None}}}
    stored = memory.append("team", items=[note])
    reply = memory.recall(bank="team", query="launch")

    item = reply.hits[0].item
    assert isinstance(item, memactor.results.Item)
    assert (item.id, item.content, item.metadata) == (stored.ids[0], *note.values())
    assert reply["hits"][0]["item"]["content"] == note["content"]
    assert memory.list("team").items[0].id == item.id
    assert "hits" in reply and "warnings" not in reply
    assert (reply.warnings, reply["warnings"], item.subject, item["subject"]) == (
        [],
        [],
        None,
        None,
    )
    assert reply.get("nothing", 7) == 7
    with pytest.raises(KeyError):
        reply["nothing"]
    with pytest.raises(AttributeError):
        _ = reply.nothing


def test_results_compare_print_pickle_and_convert(memory):
    memory.append("team", items=[{"content": "one"}])
    reply = memory.banks()
    assert reply == memory.banks() == pickle.loads(pickle.dumps(reply)) == copy.deepcopy(reply)
    assert reply != memory.banks(limit=1).banks[0]
    assert json.loads(json.dumps(reply.to_dict())) == memory.call("banks") == dict(reply)
    reply.to_dict()["banks"].clear()
    assert repr(reply).startswith("BanksReply(banks=[{'name': 'team'")


def test_a_result_can_be_given_back(tmp_path):
    with memactor.open(":memory:", settings={"audit.signing_key": tmp_path / "key"}) as memory:
        memory.append("team", items=[{"content": "one"}])
        signed = memory.checkpoint("team")
        assert memory.verify(
            "team", checkpoint=signed.checkpoint, public_key=signed.public_key
        ).valid


def test_natural_python_values_are_accepted(tmp_path):
    class Trust(enum.Enum):
        HIGH = "verified"

    noon = datetime.datetime(2024, 5, 1, 14, tzinfo=datetime.timezone(datetime.timedelta(hours=2)))
    ordered = collections.OrderedDict(a=np.int64(2**62 + 1), b=np.bool_(True), c=2**64 - 1)
    ordered.move_to_end("a")
    note = {"content": "a\0b \U0001f600", "time": noon, "trust": Trust.HIGH, "tags": {"y", "x"}}
    vector = np.array([0.6, 0.8], np.float32)
    with memactor.open(tmp_path / "store.db") as memory:
        memory.append("team", items=({**note, "vector": vector, "metadata": ordered},))
        item = memory.recall("team", vector=vector, since=noon, k=np.int32(1)).hits[0].item
        assert (item.content, item.time) == (note["content"], "2024-05-01T12:00:00Z")
        assert (item.trust, item.tags) == ("verified", ["x", "y"])
        assert list(item.metadata.items()) == [("b", True), ("c", 2**64 - 1), ("a", 2**62 + 1)]
        assert memory.list("team", max_age_seconds=datetime.timedelta(days=1)).items == []
        assert memory.backup(to=tmp_path / "copy.db").bytes > 0


def holding_itself():
    loop = []
    loop.append(loop)
    return loop


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (b"bytes", "of type bytes"),
        (object(), "of type object"),
        (int, "of type type"),
        (float("nan"), "finite"),
        (2**64, "64 bits"),
        (-(2**63) - 1, "64 bits"),
        ("\ud800", "surrogate"),
        ({1: "one"}, "key of type int"),
        (holding_itself(), "nested"),
        ({1, "one"}, "no order"),
        (datetime.datetime.min.replace(tzinfo=datetime.timezone.max), "year 1"),
    ],
    ids=lambda each: type(each).__name__,
)
def test_what_json_cannot_hold_is_refused_by_name(memory, value, cause):
    with pytest.raises(memactor.InvalidArgument, match=rf"items\[1\]\.metadata\.odd.* {cause}"):
        memory.append(
            "team", items=[{"content": "a"}, {"content": "b", "metadata": {"odd": value}}]
        )
    assert memory.banks().banks == []


def test_a_prompt_gives_back_plain_texts_of_one_size_each_in_its_place(memory):
    class Marked(str):
        pass

    texts = [Marked("é" * 50), "è" * 50, "ê" * 50, "e" * 100]
    roles = ["user", "assistant"] * 2
    messages = [{"role": role, "content": text} for role, text in zip(roles, texts, strict=True)]
    reply = memory.sync("team", session="s", budget=2000, messages=messages)
    assert reply["messages"] == messages
    assert {type(each["content"]) for each in reply["messages"]} == {str}


def test_each_failure_has_its_exception(memory):
    memory.append("team", items=[{"content": "one"}], key="once")
    failures = {
        "did you mean 'min_trust'": (memactor.InvalidArgument, "recall", {"min_trsut": "user"}),
        "did you mean 'recall'": (memactor.InvalidArgument, "recal", {}),
        "missing field 'items'": (memactor.InvalidArgument, "append", {}),
        "nothing": (memactor.NotFound, "get", {"id": "nothing"}),
        "key": (memactor.Conflict, "append", {"items": [{"content": "two"}], "key": "once"}),
        "stranger": (memactor.Denied, "list", {"agent": "stranger"}),
        "bytes": (memactor.TooLarge, "append", {"items": [{"content": "x" * (17 << 20)}]}),
    }
    for words, (exception, op, fields) in failures.items():
        with pytest.raises(exception, match=words) as raised:
            memory.call(op, bank="team", **fields)
        again = pickle.loads(pickle.dumps(raised.value))
        assert isinstance(again, memactor.Error) and again.args == raised.value.args
        assert again.code.replace("_", "") == exception.__name__.lower()


def test_closing_keeps_the_data_and_refuses_calls(tmp_path):
    with memactor.open(tmp_path / "store.db") as memory:
        memory.append("team", items=[{"content": "kept"}])
    memory.close()
    for use in (memory.banks, lambda: memory.subscribe(print)):
        with pytest.raises(memactor.Unavailable, match="closed"):
            use()
    assert memactor.open(tmp_path / "store.db").list("team").items[0].content == "kept"


def test_a_store_that_is_dropped_closes(tmp_path):
    def open_files():
        return [
            each for each in Path("/proc/self/fd").iterdir() if tmp_path in each.resolve().parents
        ]

    twin = memactor.open(tmp_path / "store.db").aio
    assert twin.blocking.banks().banks == [] and open_files()
    del twin
    assert not open_files()


def test_settings_override_variables_which_override_the_file(tmp_path, monkeypatch):
    (tmp_path / "m.yaml").write_text(
        "working: {max_items: 1, max_tokens: 2}\nsearch: {language: none}"
    )
    monkeypatch.setenv("MEMACTOR_WORKING_MAX_ITEMS", "3")
    monkeypatch.setenv("MEMACTOR_WORKING_MAX_TOKENS", "4")
    monkeypatch.setenv("MEMACTOR_STORE", str(tmp_path / "default.db"))
    settings = {"working": {"max_tokens": np.int64(5)}, "lifecycle.consolidate": True}
    with memactor.open(config=tmp_path / "m.yaml", settings=settings) as memory:
        assert memory.settings["working"] == {"max_items": 3, "max_tokens": 5}
        assert memory.settings["search"]["language"] == "none"
        assert memory.settings["lifecycle"]["consolidate"] is True
        assert os.path.exists(tmp_path / "default.db")


def test_settings_show_no_secret():
    url = "http://ann:zebra@127.0.0.1:9/v1"
    settings = {
        "models.summariser_url": url,
        "telemetry": {"endpoint": url, "headers": ["api-key=zebra="]},
    }
    # A client sends nothing until its first call.
    with memactor.open("http://127.0.0.1:9", token="zebra", settings=settings) as memory:
        assert "zebra" not in str(memory.settings)
        assert memory.settings["remote"]["token"] == "***"
        assert memory.settings["telemetry"]["headers"] == ["api-key=***"]
        assert memory.settings["models"]["summariser_url"] == "http://ann@127.0.0.1:9/v1"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"settings": {"compaction.fresh_tial": 1}}, "did you mean 'compaction.fresh_tail'"),
        ({"settings": {"compaction.fresh_tail": "many"}}, "whole number"),
        ({"settings": {"compaction.fresh_tail": object()}}, "of type object"),
        ({"settings": {"models.fallbacks": [{}]}}, "of type dict"),
        ({"settings": ["a=1"]}, "must be a dict"),
        ({"summarizer": print}, "unknown option 'summarizer'"),
        ({"embedder": 3}, "must be callable"),
        ({"token_counter": str.split}, "must turn text into a count"),
        ({"config": 3}, "text or a path"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(memactor.InvalidArgument, match=cause):
        memactor.open(":memory:", **options)


def test_a_duration_takes_the_unit_of_its_field_or_setting():
    minute = datetime.timedelta(minutes=1)
    settings = {"limits": {"timeout_ms": minute}, "search.recency_half_life_seconds": minute}
    with memactor.open(":memory:", settings=settings) as memory:
        assert memory.settings["limits"]["timeout_ms"] == 60_000
        assert memory.settings["search"]["recency_half_life_seconds"] == 60
        memory.log_event("team", cycle="c1", type="tool_run", elapsed_ms=minute)
        asyncio.run(memory.aio.log_event("team", cycle="c1", type="tool_run", elapsed_ms=minute))
        assert [each.elapsed_ms for each in memory.audit("team", cycle="c1").events] == [60_000] * 2


@pytest.mark.parametrize(
    ("op", "fields", "name"),
    [
        ("append", {"items": [{"content": "a", "expires_at": DAY}]}, r"items\[0\]\.expires_at"),
        ("set_fact", {"subject": "a", "name": "b", "value": 1, "valid_from": DAY}, "valid_from"),
        ("recall", {"query": "a", "since": DAY}, "since"),
    ],
)
def test_a_duration_is_not_taken_for_a_time_in_1970(memory, op, fields, name):
    with pytest.raises(memactor.InvalidArgument, match=f"'{name}' cannot be a timedelta"):
        memory.call(op, bank="team", **fields)
    assert memory.banks().banks == []


def test_a_duration_in_the_callers_own_data_is_its_seconds(memory):
    memory.set_fact("team", subject="trip", name="length", value=DAY, metadata={"time": DAY})
    (item,) = memory.list("team").items
    assert (item.value, item.metadata) == (86_400, {"time": 86_400})


def test_a_comma_does_not_split_a_value_in_a_list_setting():
    with pytest.raises(memactor.InvalidArgument, match="'telemetry.headers' cannot hold a comma"):
        memactor.open(":memory:", settings={"telemetry.headers": ["baggage=a=1,b=2"]})


@pytest.mark.parametrize("is_async", [False, True])
def test_correcting_finding_and_erasing(memory, credential, is_async):
    def run(op, *bank, **fields):
        reply = getattr(memory.aio if is_async else memory, op)(*bank, **fields)
        return asyncio.run(reply) if is_async else reply

    note = {"content": "Monday", "external_id": "day", "metadata": {"page": 3}, "tags": ["a"]}
    (first,) = run("append", "users/1", items=[note]).ids
    revised = run("revise", "users/1", id=first, content="Friday")
    assert (revised.changed, revised.superseded) == (True, [first])
    assert run("get", "users/1", external_id="day").item.revises == first
    assert run("retract", "users/1", ids=[revised.id]).restored == [first]

    filters = {"where": {"page": {"$gte": 3}}, "any_tags": {"a", "b"}}
    exported = run("export_items", bank_prefix="users/", include_hidden=True, **filters).items
    assert [(each.bank, each.content, each.hidden) for each in exported] == [
        ("users/1", "Monday", None),
        ("users/1", "Friday", "retracted"),
    ]

    said = [{"role": "user", "content": f"Use {credential}"}]
    stored = run("add_messages", "users/2", session="s", messages=said)
    (finding,) = run("secrets", "users/2").findings
    assert ([finding.id], finding.type) == (stored.ids, "github_token")
    (shown,) = run("list", "users/2", role="user", mask_secrets=True).items
    assert shown.content.startswith("Use ") and credential not in shown.content

    erased = run("forget", banks=["users/1", "users/2"], matching=filters).by_bank
    assert [(each.bank, each.erased) for each in erased] == [("users/1", [first, revised.id])]
