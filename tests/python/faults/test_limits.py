"""Each limit in docs/reference/configuration.md at its default: at the edge, and far beyond it."""

import json
import socket
import subprocess
from urllib.parse import urlsplit

import pytest
from batch import MIB, Batch

# Eight times the largest request.
MAX_PEAK_BYTES = 512 * MIB


def append(**item):
    return {"op": "append", "bank": "b", "items": [{"content": "x", **item}]}


def read(op, **fields):
    return {"op": op, "bank": "b", **fields}


def nested(levels):
    """The request, its list of items and the item are the first three levels."""
    return json.dumps(append(metadata=0)).replace(
        "0", '{"a":' * (levels - 3) + "1" + "}" * (levels - 3)
    )


def many_banks(count):
    return {"op": "recall", "query": "x", "banks": [f"b{number}" for number in range(count)]}


# A request of a given size, the largest size that works, a far larger one, and the refusal.
LIMITS = {
    "item": (lambda n: append(content="x" * n), 16 * MIB, 60 * MIB, "too_large"),
    "bank name": (lambda n: read("list", bank="n" * n), 512, 30 * MIB, "too_large"),
    "agent name": (lambda n: read("grant", grantee="n" * n, role="read"), 512, MIB, "too_large"),
    "session name": (lambda n: append(session="n" * n), 512, MIB, "too_large"),
    "source": (lambda n: append(source="n" * n), 512, MIB, "too_large"),
    "tag": (lambda n: append(tags=["n" * n]), 512, MIB, "too_large"),
    "key": (lambda n: {**append(), "key": "n" * n}, 512, MIB, "too_large"),
    "cycle": (lambda n: {**append(), "cycle": "n" * n}, 512, MIB, "too_large"),
    "nesting": (nested, 128, 5_000_000, "too_large"),
    "limit": (lambda n: read("list", limit=n), 1000, 2**53 - 1, "invalid_argument"),
    "k": (lambda n: read("recall", query="x", k=n), 1000, 2**53 - 1, "invalid_argument"),
    "points": (lambda n: read("pressure", session="s", points=n), 1000, 2**50, "invalid_argument"),
    "banks": (many_banks, 1000, 500_000, "too_large"),
    "pattern": (lambda n: read("grep", pattern="x" * n), 16_384, 30 * MIB, "too_large"),
    "regex": (lambda n: read("grep", pattern="." * n, regex=True), 16_384, 30 * MIB, "too_large"),
    "whole number": (lambda n: read("context", budget=n), 2**53 - 1, 10**300, "invalid_argument"),
    "last time": (lambda n: append(time=n), 253_402_300_799, 10**30, "invalid_argument"),
    "first time": (lambda n: append(time=-n), 62_135_596_800, 10**30, "invalid_argument"),
}


@pytest.fixture
def memory(program, tmp_path):
    """Whatever a test sent, the program stays small and goes on serving."""
    with Batch(program, tmp_path / "store.db") as running:
        running.call("append", bank="b", items=[{"content": "x", "session": "s"}])
        yield running
        running.call("append", bank="b", items=[{"content": "after"}])
        assert running.call("verify")["valid"]
        assert running.peak_bytes() < MAX_PEAK_BYTES


@pytest.mark.parametrize("name", LIMITS)
def test_a_limit_holds_at_its_edge_and_far_beyond(memory, name):
    make, largest, far, code = LIMITS[name]

    def send(size):
        request = make(size)
        return memory.send(request.encode()) if isinstance(request, str) else memory.ask(request)

    reply = send(largest)
    assert reply["ok"], reply
    head = memory.call("status", bank="b")["hash"]
    for size in (largest + 1, far):
        error = send(size)["error"]
        assert error["code"] == code
        assert len(error["message"]) < 300
    assert memory.call("status", bank="b")["hash"] == head


def test_a_line_of_a_gibibyte_is_refused_without_being_held(memory):
    reply = memory.send(b'{"op":"shorten","text":"', *[b"x" * MIB] * 1024, b'"}')
    assert reply["error"]["code"] == "too_large"


def test_a_request_holds_four_million_values(memory):
    def send(zeros):
        start = b'{"op":"append","bank":"b","items":[{"content":{"a":[0'
        return memory.send(start, b",0" * (zeros - 1), b"]}}]}")

    assert send(3_999_988)["ok"]
    for zeros in (3_999_989, 30_000_000):
        assert "4000000 JSON keys and values" in send(zeros)["error"]["message"]
    assert memory.ask(append(content='"' + "," * 5_000_000))["ok"]


@pytest.mark.parametrize(
    ("op", "fields", "name", "element", "far"),
    [
        ("append", {}, "items", {"content": "x"}, 1_000_000),
        ("import_items", {}, "items", {}, 3_900_000),
        ("add_messages", {"session": "s"}, "messages", {"role": "user", "content": "x"}, 700_000),
        ("copy", {"to": "other"}, "ids", None, 1_000_000),
    ],
)
def test_a_request_stores_a_hundred_thousand_items(memory, op, fields, name, element, far):
    if element is None:
        element = memory.call("list", bank="b")["items"][0]["id"]

    def send(count):
        return memory.ask(read(op, **fields, **{name: [element] * count}))

    assert len(send(100_000)["ids"]) == 100_000
    for count in (100_001, far):
        assert send(count)["error"] == {
            "code": "too_large",
            "message": f"'{name}' has {count} elements; the limit for one request is 100000",
        }


def test_an_import_is_held_to_both_counts(program, tmp_path):
    def run(name, text):
        (tmp_path / name).write_text(text)
        command = [program, "import", tmp_path / name, "--store", tmp_path / "store.db"]
        environment = {"XDG_CONFIG_HOME": str(tmp_path)}
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    rows = "content\n" + "x\n" * 100_001
    assert run("good.csv", rows).returncode == 0
    assert "bad.csv:100003" in run("bad.csv", rows + '"open\n').stderr
    wide = run("wide.jsonl", json.dumps({"content": {"a": [0] * 4_000_000}}))
    assert "4000000 JSON keys and values" in wide.stderr
    with Batch(program, tmp_path / "store.db") as memory:
        assert [(bank["name"], bank["seq"]) for bank in memory.call("banks")["banks"]] == [
            ("good", 100_001)
        ]


def test_a_request_holds_64_mebibytes(memory):
    request = {"op": "append", "bank": "b", "items": [{"content": "x" * (16 * MIB - 100)}] * 4}
    line = json.dumps(request).encode().ljust(64 * MIB)
    assert memory.send(line, b" ")["error"]["code"] == "too_large"
    assert len(memory.send(line)["ids"]) == 4


def test_an_item_can_be_allowed_256_mebibytes_and_no_more(program, tmp_path):
    with Batch(program, tmp_path / "store.db", f"limits.item_bytes={256 * MIB}") as memory:
        memory.call("append", bank="b", items=[{"content": "x" * (17 * MIB)}])
    refused = Batch(program, tmp_path / "store.db", f"limits.item_bytes={256 * MIB + 1}")
    refused.process.communicate()
    assert refused.process.returncode == 1


def test_a_query_counts_its_first_1024_terms(memory):
    memory.call("append", bank="b", items=[{"content": "needle"}])

    def finds_after(count):
        words = [str(100_000 + number) for number in range(count)]
        return bool(memory.call("recall", bank="b", query=" ".join([*words, "needle"]))["hits"])

    assert finds_after(1023)
    assert not finds_after(1024)
    assert not finds_after(300_000)


@pytest.mark.parametrize(("size", "status"), [(16_000, b"200"), (17_000, b"431")])
def test_the_headers_of_a_request_hold_16_kibibytes(serve, size, status):
    address = urlsplit(serve().url)
    with socket.create_connection((address.hostname, address.port), timeout=60) as client:
        head = f"GET /healthz HTTP/1.1\r\nHost: {address.netloc}\r\nX: {'x' * size}\r\n\r\n"
        client.sendall(head.encode())
        assert client.makefile("rb").readline().split()[1] == status
