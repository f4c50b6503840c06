"""The official SDK's client, on both transports and in both eras."""

import asyncio
import json
import os
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from waiting import LONG, await_watchers, post


@pytest.fixture(params=["stdio", "http"])
def transport(request, serve, program, tmp_path):
    def connect(*flags):
        if request.param == "stdio":
            return StdioServerParameters(
                command=program, args=["mcp", "--store", str(tmp_path / "store.db"), *flags]
            )
        server = serve(*flags)
        return over_http(server, server.token)

    return connect


def over_http(server, token):
    client = httpx2.AsyncClient(
        headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=60
    )
    return streamable_http_client(server.url + "/mcp", http_client=client)


async def succeed(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


@pytest.mark.parametrize(("mode", "revision"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
def test_every_tool(transport, mode, revision):
    async def drive():
        async with Client(transport(), mode=mode) as client:
            assert client.protocol_version == revision
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            assert "memory_forget" not in tools
            assert tools["memory_recall"].annotations.read_only_hint
            assert tools["memory_rollback"].annotations.destructive_hint
            stored = await succeed(
                client, "memory_append", items=[{"content": "order POL-358 is late"}]
            )
            hit = (await succeed(client, "memory_recall", query="late order"))["hits"][0]
            assert (hit["bank"], hit["item"]["id"], hit["item"]["trust"]) == (
                "default",
                stored["ids"][0],
                "inferred",
            )
            assert len((await succeed(client, "memory_grep", pattern="POL-358"))["hits"]) == 1
            assert len((await succeed(client, "memory_expand", id=stored["ids"][0]))["items"]) == 1
            await succeed(client, "memory_set_fact", subject="order", name="state", value="late")
            assert (await succeed(client, "memory_facts"))["text"] == "state=late"
            assert (await succeed(client, "memory_conflicts"))["health"] == 100
            undone = await succeed(client, "memory_rollback", transaction=stored["transaction"])
            assert undone["retracted"] == stored["ids"]
            noted = await succeed(client, "memory_append", items=[{"content": "due on Monday"}])
            revised = await succeed(client, "memory_revise", id=noted["ids"][0], content="Friday")
            assert revised["superseded"] == noted["ids"]
            withdrawn = await succeed(client, "memory_retract", ids=[revised["id"]])
            assert withdrawn["restored"] == noted["ids"]
            assert "min_trust" in await refusal(client, "memory_recall", min_trsut="user")
            assert "denied" in await refusal(
                client, "memory_append", items=[{"content": "x", "trust": "verified"}]
            )

    asyncio.run(drive())


def test_notmemory_tools(transport):
    async def drive():
        async with Client(transport("--notmemory-tools")) as client:
            assert (
                sum(
                    tool.name.startswith("notmemory_") for tool in (await client.list_tools()).tools
                )
                == 5
            )
            assert (await succeed(client, "notmemory_health"))["status"] == "ok"
            kept = await succeed(
                client, "notmemory_retain", bank_id="a", content={"city": "Oslo"}, context="trip"
            )
            wrong = await succeed(client, "notmemory_retain", bank_id="b", content={"city": "Rome"})
            (entry,) = (await succeed(client, "notmemory_recall", bank_id="a", query="oslo"))[
                "entries"
            ]
            assert (entry["id"], entry["content"], entry["context"]) == (
                kept["id"],
                {"city": "Oslo"},
                "trip",
            )
            undone = await succeed(
                client, "notmemory_rollback", transaction_id=wrong["transaction_id"]
            )
            assert undone["entries_reversed"] == 1
            assert "--allow-forget" in await refusal(
                client, "notmemory_forget", bank_id="a", entry_ids=[kept["id"]]
            )
        async with Client(transport("--notmemory-tools", "--allow-forget")) as client:
            assert "entry_ids" in await refusal(client, "notmemory_forget", bank_id="a")
            gone = await succeed(client, "notmemory_forget", bank_id="a", entry_ids=[kept["id"]])
            assert (gone["entries_tombstoned"], gone["state"]) == (1, "purged")

    asyncio.run(drive())


def test_a_token_sets_the_agent(serve):
    server = serve()
    server.call("grant", bank="own", grantee="ann", role="write")
    token = server.call("create_token", grantee="ann")["token"]

    async def drive():
        async with Client(over_http(server, token)) as client:
            await succeed(client, "memory_append", bank="own", items=[{"content": "x"}])
            assert "no grant" in await refusal(client, "memory_recall", bank="other")
            assert "cannot name an agent" in await refusal(
                client, "memory_recall", bank="other", agent=None
            )

    asyncio.run(drive())
    assert server.call("list", bank="own")["items"][0]["author"] == "ann"


WORKING = {"watch", "claim", "renew_claim", "release_claim", "transact"}
INSPECTING = {"tasks", "fork", "diff", "prompts", "replay_prompt"}


@pytest.mark.parametrize(
    ("flags", "listed"),
    [
        ([], WORKING),
        (["--compact"], set()),
        (["--team"], WORKING | INSPECTING),
        (["--compact", "--team"], WORKING | INSPECTING),
    ],
)
def test_which_team_tools_are_listed(transport, flags, listed):
    async def names():
        async with Client(transport(*flags)) as client:
            return {tool.name.removeprefix("memory_") for tool in (await client.list_tools()).tools}

    assert asyncio.run(names()) & (WORKING | INSPECTING) == listed


def test_a_model_takes_a_task_and_finishes_it(transport):
    async def drive():
        async with Client(transport("--team")) as client:
            cursor = (await succeed(client, "memory_watch"))["cursor"]
            assert (await succeed(client, "memory_claim", tags=["task"]))["item"] is None
            posted, seen, task = await asyncio.gather(
                succeed(client, "memory_append", items=[{"content": "Count", "tags": ["task"]}]),
                succeed(client, "memory_watch", cursor=cursor, wait_ms=LONG),
                succeed(client, "memory_claim", tags=["task"], wait_ms=LONG),
            )
            assert [item["id"] for item in seen["items"]] == [task["item"]["id"]] == posted["ids"]
            await succeed(client, "memory_renew_claim", claim=task["claim"], lease_seconds=600)
            await succeed(client, "memory_release_claim", claim=task["claim"])
            assert "conflict" in await refusal(client, "memory_renew_claim", claim=task["claim"])

            claim = (await succeed(client, "memory_claim", tags=["task"]))["claim"]
            writes = [
                {"op": "save_note", "content": "Forty-two"},
                {"op": "release_claim", "claim": claim, "done": True},
            ]
            await succeed(client, "memory_transact", writes=writes)
            assert "conflict" in await refusal(client, "memory_transact", writes=writes)
            (listed,) = (await succeed(client, "memory_tasks"))["tasks"]
            assert (listed["state"], listed["attempts"]) == ("done", 2)
            changed = await succeed(client, "memory_diff", from_seq=posted["seq"])
            assert [item["content"] for item in changed["items"]] == ["Forty-two"]
            assert len((await succeed(client, "memory_fork", to="scratch"))["ids"]) == 2

    asyncio.run(drive())


def test_a_model_replays_a_prompt(serve):
    server = serve("--team")
    said = [{"role": "user", "content": "Where is my order?"}]
    sent = server.call("sync", bank="b", session="s", budget=999, messages=said)

    async def drive():
        async with Client(over_http(server, server.token)) as client:
            (prompt,) = (await succeed(client, "memory_prompts", bank="b", session="s"))["prompts"]
            return await succeed(
                client, "memory_replay_prompt", bank="b", prompt_id=prompt["prompt_id"]
            )

    assert asyncio.run(drive())["messages"] == sent["messages"]


def test_a_transaction_gives_a_model_no_more_trust(transport):
    async def drive():
        async with Client(transport()) as client:
            (own,) = (await succeed(client, "memory_append", items=[{"content": "x"}]))["ids"]
            fact = {"op": "set_fact", "subject": "a", "name": "b", "value": 1}
            note = {"op": "save_note", "content": "y"}
            revision = {"op": "revise", "id": own, "content": "z"}
            for trust in ("user", "verified"):
                item = {"op": "append", "items": [{"content": "y", "trust": trust}]}
                for write in (item, *(each | {"trust": trust} for each in (fact, note, revision))):
                    told = await refusal(client, "memory_transact", writes=[note, write])
                    assert "up to inferred" in told
            turn = {"op": "add_messages", "session": "s", "messages": [{"role": "user"}]}
            assert "one of" in await refusal(client, "memory_transact", writes=[turn])
            assert len((await succeed(client, "memory_watch", from_start=True))["items"]) == 1

            item = {"op": "append", "items": [{"content": "y"}]}
            await succeed(client, "memory_transact", writes=[item, fact, note, revision])
            stored = (await succeed(client, "memory_watch", cursor=own))["items"]
            assert [each["trust"] for each in stored] == ["inferred"] * 4

    asyncio.run(drive())


def test_waiting_tools_hold_no_thread_and_block_no_other_call(serve):
    server = serve()

    def tool(name, **arguments):
        call = {"name": name, "arguments": {"bank": "b", **arguments}}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
        accept = {"Accept": "application/json, text/event-stream"}
        return json.loads(server.request("/mcp", message, headers=accept)[2])["result"]

    def threads():
        return len(os.listdir(f"/proc/{server.process.pid}/task"))

    post(server, "first")
    with ThreadPoolExecutor(100) as pool:
        before = threads()
        waits = [pool.submit(tool, "memory_watch", wait_ms=LONG) for _ in range(100)]
        await_watchers(server, 100)
        # Any burst of reads may start the few readers that the runtime keeps.
        assert threads() < before + 10
        assert len(tool("memory_recall", query="first")["structuredContent"]["hits"]) == 1
        assert not any(wait.done() for wait in waits)
        ids = tool("memory_append", items=[{"content": "second"}])["structuredContent"]["ids"]
        for wait in waits:
            assert [item["id"] for item in wait.result()["structuredContent"]["items"]] == ids
