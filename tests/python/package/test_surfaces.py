"""One store answers alike through every surface, and through a server's URL."""

import asyncio
import json
import queue
import subprocess

import memactor
import pytest

QUERY = {"bank": "team", "query": "revenue", "min_trust": "user", "tags": ["q3"], "k": 5}
NOTES = [
    {"content": "Q3 revenue was 25.2B", "trust": "verified", "tags": ["q3"]},
    {
        "content": {"kind": "revenue", "sum": 25.2, "währung": "€"},
        "trust": "user",
        "tags": ["q3", "table"],
    },
    {"content": "A blog puts Q3 revenue at 30B", "trust": "external", "tags": ["q3"]},
    {"content": "Q2 revenue was 21B", "trust": "verified", "tags": ["q2"]},
    {"content": "Q3 costs rose", "trust": "verified", "tags": ["q3"]},
]


class Refused(Exception):
    pass


@pytest.fixture
def surfaces(program, serve):
    """For each surface, a function from a recall's fields to its hits."""
    server = serve()
    server.call("append", bank="team", items=NOTES)

    def run(*arguments, given=""):
        command = [program, *arguments, "--store", server.store]
        return subprocess.run(command, input=given, capture_output=True, text=True)

    def hits(reply):
        if not reply["ok"]:
            raise Refused(reply["error"]["message"])
        return reply["hits"]

    def cli(fields):
        flags = [
            f"--{name.replace('_', '-')}={value[0] if isinstance(value, list) else value}"
            for name, value in fields.items()
            if name != "query"
        ]
        done = run("recall", fields["query"], "--json", *flags)
        if done.returncode != 0:
            raise Refused((done.stdout + done.stderr).replace("-", "_"))
        return hits(json.loads(done.stdout))

    def mcp(fields):
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "t"}}
        call = {"name": "memory_recall", "arguments": fields}
        lines = [
            {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello},
            {"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": call},
        ]
        replies = run("mcp", given="".join(json.dumps(line) + "\n" for line in lines)).stdout
        [result] = [r["result"] for r in map(json.loads, replies.splitlines()) if r["id"] == 2]
        if result.get("isError"):
            raise Refused(result["content"][0]["text"])
        return result["structuredContent"]["hits"]

    def batch(fields):
        return hits(json.loads(run("batch", given=json.dumps({"op": "recall", **fields})).stdout))

    with (
        memactor.open(server.store) as local,
        memactor.open(server.url, token=server.token) as remote,
    ):
        yield {
            "cli": cli,
            "batch": batch,
            "http": lambda fields: hits(json.loads(server.request("/v1/recall", fields)[2])),
            "mcp": mcp,
            "python": lambda fields: local.recall(**fields)["hits"],
            "asyncio": lambda fields: asyncio.run(local.aio.recall(**fields))["hits"],
            "url": lambda fields: remote.recall(**fields)["hits"],
        }


def without_the_clock(hits):
    """Takes out the numbers that decay between one call and the next."""
    return [
        number
        for hit in hits
        for number in (hit.pop("score"), hit.pop("recency"), hit["item"].pop("current_confidence"))
    ]


def test_a_filtered_query_gives_equal_results(surfaces):
    expected = surfaces["python"](QUERY)
    numbers = without_the_clock(expected)
    assert sorted(hit["item"]["seq"] for hit in expected) == [1, 2]
    for name, recall in surfaces.items():
        found = recall(QUERY)
        assert without_the_clock(found) == pytest.approx(numbers, rel=1e-3), name
        assert found == expected, name


def test_a_misspelt_field_is_an_error_on_each(surfaces):
    for recall in surfaces.values():
        with pytest.raises((Refused, memactor.InvalidArgument), match="min_trsut"):
            recall({"bank": "team", "query": "revenue", "min_trsut": "user"})


def test_a_url_needs_its_token_and_delivers_events(serve, monkeypatch):
    server = serve()
    with pytest.raises(memactor.Denied):
        memactor.open(server.url, token="not-the-token-of-this-server").banks()

    monkeypatch.setenv("MEMACTOR_TOKEN", server.token)
    events = queue.Queue()
    with memactor.open(server.url) as memory:
        memory.subscribe(events.put, types=["write"])
        stored = asyncio.run(memory.aio.append("team", items=NOTES))
        assert events.get(timeout=60).ids == stored.ids
        assert server.call("status", bank="team")["items"] == len(NOTES)


def test_an_error_names_its_field_on_every_surface(serve):
    server = serve()
    fields = {"bank": "b", "items": [{"content": "x"}, {"content": "y", "trust": "high"}]}
    error = json.loads(server.request("/v1/append", fields)[2])["error"]
    assert error["field"] == "items[1].trust"
    with (
        memactor.open(server.store) as local,
        memactor.open(server.url, token=server.token) as remote,
    ):
        for memory in (local, remote):
            with pytest.raises(memactor.InvalidArgument) as refused:
                memory.append(**fields)
            assert refused.value.field == "items[1].trust"
            with pytest.raises(memactor.InvalidArgument) as refused:
                memory.recall(bank="b", query="x", k=0)
            assert refused.value.field == "k"
