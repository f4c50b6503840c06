"""A reply ends at its limit in bytes, and a scan ends when nobody waits for it."""

import json
import random

import pytest
from observing import is_idle, metrics
from test_connections import connect
from waiting import eventually

LIMIT = 200_000
ITEM = 30_000
# No small automaton matches it, so a search takes minutes over the text of `slow_to_search`.
SLOW_GREP = {"bank": "b", "pattern": "a[ab]{900}a[ab]{900}c", "regex": True}


@pytest.fixture
def large_turns(serve):
    server = serve("--set", f"limits.reply_bytes={LIMIT}")
    messages = [
        {
            "role": ["user", "assistant"][n % 2],
            "content": f"launch {n} " + f"w{n:03} " * (ITEM // 5),
        }
        for n in range(60)
    ]
    ids = server.call("add_messages", bank="b", session="s", messages=messages)["ids"]
    return server, ids


def bounded(server, op, **fields):
    status, _, body = server.request(f"/v1/{op}", {"bank": "b", **fields})
    assert status == 200, body
    assert len(body) < LIMIT + 2 * ITEM
    return json.loads(body)


@pytest.mark.parametrize("surrounding", [0, 20])
def test_a_recall_is_cut_and_says_so(large_turns, surrounding):
    server, _ = large_turns
    cut = bounded(server, "recall", query="launch", k=60, surrounding=surrounding)
    assert cut["truncated"] is True
    assert any("limits.reply_bytes" in warning for warning in cut["warnings"])
    whole = bounded(server, "recall", query="launch", k=1)
    assert "truncated" not in whole
    assert cut["hits"][0]["item"]["content"] == whole["hits"][0]["item"]["content"]


def test_an_item_larger_than_the_limit_is_still_found(serve):
    server = serve("--set", "limits.reply_bytes=4096")
    text = "launch " * 5000
    server.call("append", bank="b", items=[{"content": text}])
    [hit] = server.call("recall", bank="b", query="launch")["hits"]
    assert hit["item"]["content"] == text


@pytest.mark.parametrize("op", ["list", "export_items"])
def test_pages_end_at_the_limit_and_lose_nothing(large_turns, op):
    server, ids = large_turns
    pages = [bounded(server, op, limit=1000)]
    while pages[-1]["cursor"]:
        pages.append(bounded(server, op, limit=1000, cursor=pages[-1]["cursor"]))
    assert sorted(item["id"] for page in pages for item in page["items"]) == sorted(ids)


@pytest.mark.parametrize("order", ["oldest", "newest"])
def test_pages_of_changes_end_at_the_limit_and_lose_nothing(serve, order):
    server = serve("--set", "limits.reply_bytes=4096")
    ids = []
    for _ in range(10):
        ids += server.call("append", bank="b", items=[{"content": "note"}] * 90)["ids"]
    start = {"from_start": True} if order == "oldest" else {}
    pages = [server.call("changes", limit=1000, order=order, **start)]
    while pages[-1]["more"]:
        pages.append(server.call("changes", limit=1000, order=order, cursor=pages[-1]["cursor"]))
    assert max(len(json.dumps(page)) for page in pages) < 2 * 4096
    named = [each for page in pages for event in page["events"] for each in event["ids"]]
    assert sorted(named) == sorted(ids)


def test_a_prompt_is_cut_and_says_so(large_turns):
    server, ids = large_turns
    prompt = bounded(server, "context", session="s", budget=10**9, policy="fifo")
    assert ids[-1] in prompt["kept"]
    assert any("limits.reply_bytes" in warning for warning in prompt["warnings"])


@pytest.fixture
def slow_to_search(serve):
    server = serve()
    chance = random.Random(1)
    items = [{"content": "".join(chance.choices("ab", k=8000))} for _ in range(50)]
    server.call("append", bank="b", items=items * 40)
    return server


def test_a_grep_stops_at_its_deadline(slow_to_search):
    server = slow_to_search
    assert server.request("/v1/grep", {**SLOW_GREP, "timeout_ms": 50})[0] == 408
    eventually(lambda: is_idle(server))
    assert server.call("load")["waiting_reads"] == 0
    assert metrics(server)["memactor_requests_total", "grep", "timeout"] == 1


def test_a_grep_stops_when_its_client_hangs_up(slow_to_search):
    server = slow_to_search
    body = json.dumps({**SLOW_GREP, "timeout_ms": 600_000})
    request = (
        f"POST /v1/grep HTTP/1.1\r\nAuthorization: Bearer {server.token}\r\n"
        f"Content-Length: {len(body)}\r\n\r\n{body}"
    )
    with connect(server, request.encode()):
        eventually(lambda: server.call("load")["waiting_reads"] == 1)
    eventually(lambda: is_idle(server))
    assert server.call("load")["waiting_reads"] == 0
    assert metrics(server)["memactor_requests_total", "grep", "cancelled"] == 1


def test_lists_of_ids_are_cut_and_a_write_still_does_all_its_work(serve):
    server = serve("--set", "limits.reply_bytes=4096")
    [root] = server.call("append", bank="b", items=[{"content": "root"}])["ids"]
    children = [{"content": "the same words again", "derived_from": [root]}] * 1000
    written = server.call("append", bank="b", items=children)
    assert "truncated" not in server.call("lineage", bank="b", id=written["ids"][0])
    undo = {"bank": "b", "dry_run": True}
    replies = [
        server.call("lineage", bank="b", id=root),
        server.call("retract", ids=[root], **undo),
        server.call("rollback", transaction=written["transaction"], **undo),
        server.call("conflicts", bank="b")["conflicts"][0],
        server.call("audit", bank="b")["events"][1],
        server.call("forget", bank="b", ids=[root]),
    ]
    for reply in replies:
        assert reply["truncated"] is True
        assert len(json.dumps(reply)) < 2 * 4096
    assert "1001 records matched" in replies[-1]["warnings"][0]
    assert server.call("list", bank="b")["items"] == []


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        ("x{900}needle", True),
        ("^start.*x{900}needle$", True),
        ("x{900}$", False),
        ("^x{900}", False),
    ],
)
def test_a_long_item_is_searched_as_one_text(serve, pattern, found):
    server = serve()
    texts = [f"start {'-' * gap}{'x' * 900}needle" for gap in range(17_000, 38_000, 700)]
    server.call("append", bank="b", items=[{"content": text} for text in texts])
    reply = server.call("grep", bank="b", pattern=pattern, regex=True, limit=100)
    assert len(reply["hits"]) == (len(texts) if found else 0)
