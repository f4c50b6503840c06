"""Quotas for banks."""

import json
import subprocess

import pytest
from waiting import admit

ITEM = 10_000


def append(server, bank, token=None):
    body = {"bank": bank, "items": [{"content": "x" * ITEM}]}
    status, _, reply = server.request("/v1/append", body, token or server.token)
    return status, json.loads(reply)


def fill(server, bank, token=None):
    """The ids of what fits in the bank."""
    ids = []
    while (outcome := append(server, bank, token))[0] == 200:
        ids += outcome[1]["ids"]
        assert len(ids) < 50
    status, reply = outcome
    assert (status, reply["error"]["code"]) == (413, "too_large")
    assert "quota" in reply["error"]["message"]
    return ids


def quota(items):
    return items * ITEM + ITEM // 2


def test_a_full_bank_refuses_writes_until_something_is_forgotten(serve):
    flags = ["--set", f"limits.bank_quota_bytes={quota(5)}"]
    server = serve(*flags)
    ids = fill(server, "b", admit(server, "ann", "write")["token"])
    assert len(ids) == len(server.call("list", bank="b")["items"]) == 5
    assert len(fill(server, "other")) == 5

    server.stop()
    server = serve(*flags)
    assert fill(server, "b") == []
    server.call("forget", bank="b", ids=ids[:2])
    assert len(fill(server, "b")) == 2

    server.call("forget", bank="b", ids=ids[2:3])
    server.stop()
    server = serve(*flags)
    assert len(fill(server, "b")) == 1
    assert server.call("verify", bank="b")["valid"]


def test_the_longest_prefix_sets_the_quota(serve):
    rules = f"user/vip/={quota(4)},user/={quota(2)}"
    server = serve(
        *["--set", f"limits.bank_quota_bytes={quota(1)}", "--set", f"limits.bank_quotas={rules}"]
    )
    assert [len(fill(server, bank)) for bank in ["team", "user/a", "user/vip/a"]] == [1, 2, 4]


def test_every_way_of_writing_counts(serve):
    server = serve("--set", f"limits.bank_quotas=b={quota(1)}")
    [small] = server.call("append", bank="b", items=[{"content": "small"}])["ids"]
    text = "x" * 2 * ITEM
    [large] = server.call("append", bank="free", items=[{"content": text}])["ids"]
    turn = {"session": "s", "messages": [{"role": "user", "content": text}]}
    writes = {
        "append": {"items": [{"content": "x", "metadata": {"text": text}}]},
        "import_items": {"items": [{"content": text}]},
        "add_messages": turn,
        "sync": {**turn, "budget": 100_000},
        "set_fact": {"subject": "s", "name": "n", "value": text},
        "revise": {"id": small, "content": text},
        "log_event": {"type": "step", "cycle": "c", "output": text},
        "transact": {"writes": [{"op": "append", "items": [{"content": text}]}]},
        "copy": {"bank": "free", "ids": [large], "to": "b"},
        "fork": {"bank": "free", "to": "b2"},
    }
    statuses = {
        op: server.request(f"/v1/{op}", {"bank": "b", **fields})[0] for op, fields in writes.items()
    }
    assert statuses == dict.fromkeys(writes, 413)
    assert [item["id"] for item in server.call("list", bank="b")["items"]] == [small]


def test_a_bank_past_a_lowered_quota_can_be_read_and_put_right(serve):
    server = serve()
    written = [append(server, "b")[1] for _ in range(4)]
    server.stop()
    server = serve("--set", f"limits.bank_quota_bytes={quota(1)}")
    assert fill(server, "b") == []
    assert len(server.call("list", bank="b")["items"]) == 4
    server.call("grant", bank="b", grantee="ann", role="read")
    server.call("revoke", bank="b", grantee="ann")
    server.call("retract", bank="b", ids=written[0]["ids"])
    server.call("rollback", bank="b", transaction=written[1]["transaction"])
    server.call("forget", bank="b", ids=written[2]["ids"])
    server.call("forget", bank="b", all=True)
    assert len(fill(server, "b")) == 1


@pytest.mark.parametrize("rule", ["user/", "user/=", "user/=-1", "user/=lots"])
def test_a_malformed_quota_is_refused(program, rule):
    command = [program, "banks", "--store", ":memory:", "--set", f"limits.bank_quotas={rule}"]
    refused = subprocess.run(command, capture_output=True, text=True)
    assert refused.returncode != 0
    assert "PREFIX=BYTES" in refused.stderr
