"""The official SDK's client, on both transports and in both eras."""

import asyncio

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client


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
