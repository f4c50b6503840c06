"""Following a bank, claims, transactions and the debugging operations."""

import asyncio
import datetime
import os
import select
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import memactor
import pytest
from memactor import _mailbox, results

LONG = 60_000
HOUR = datetime.timedelta(hours=1)


@pytest.fixture
def memory():
    with memactor.open(":memory:") as opened:
        yield opened


def post(memory, *texts, tags=("task",)):
    return memory.append("b", items=[{"content": text, "tags": tags} for text in texts]).ids


def eventually(condition):
    until = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < until
        time.sleep(0.005)


def await_watchers(memory, count):
    eventually(lambda: memory.load().watchers == count)


def take(items, count):
    return [next(items).content for _ in range(count)]


def test_a_follower_starts_when_it_is_made_and_filters(memory):
    early = memory.follow("b", tags=["task"])
    post(memory, "old")
    late, late_async = memory.follow("b", tags=["task"]), memory.aio.follow("b", tags=["task"])
    post(memory, "chatter", tags=())
    post(memory, "new")
    assert take(early, 2) == ["old", "new"]
    assert take(late, 1) == ["new"]
    item = asyncio.run(late_async.__anext__())
    assert isinstance(item, results.Item) and item.content == "new"


def test_the_cursor_resumes_after_each_item_within_and_between_pages(memory):
    texts = list("abcdefg")
    items = memory.follow("b", limit=3)
    post(memory, *texts)
    for place, text in enumerate(texts):
        assert take(memory.follow("b", cursor=items.cursor), 7 - place) == texts[place:]
        assert next(items).content == text
    assert memory.watch("b", cursor=items.cursor).items == []
    again = memory.follow("b", from_start=True)
    assert take(memory.follow("b", cursor=again.cursor, from_start=True), 7) == texts


def test_a_followers_lasting_errors_are_raised(memory):
    with pytest.raises(memactor.InvalidArgument, match="did you mean 'tags'"):
        memory.follow("b", tgas=["task"])
    with pytest.raises(memactor.InvalidArgument, match="cursor"):
        next(memory.follow("b", cursor="nonsense"))
    memory.grant("b", grantee="ann", role="read")
    items = memory.follow("b", agent="ann")
    memory.revoke("b", grantee="ann")
    with pytest.raises(memactor.Denied):
        next(items)


@pytest.mark.parametrize("closed", ["follower", "store"])
@pytest.mark.parametrize("with_asyncio", [False, True])
def test_closing_ends_a_waiting_loop(memory, closed, with_asyncio):
    async def drain(items):
        return [item async for item in items]

    items = (memory.aio if with_asyncio else memory).follow("b")
    with ThreadPoolExecutor(1) as pool:
        loop = pool.submit(asyncio.run, drain(items)) if with_asyncio else pool.submit(list, items)
        await_watchers(memory, 1)
        (items if closed == "follower" else memory).close()
        assert loop.result(20) == []
    if closed == "follower":
        await_watchers(memory, 0)


def test_a_follower_outlasts_its_server_and_keeps_to_its_limit(serve, program, cleanup):
    first = serve("--set", "limits.wait_ms=2000")
    with (
        ThreadPoolExecutor(1) as pool,
        memactor.open(first.store) as local,
        memactor.open(first.url, token=first.token) as remote,
        remote.follow("b") as items,
    ):
        post(local, "before")
        assert take(items, 1) == ["before"]
        rest = pool.submit(take, items, 2)
        eventually(lambda: first.call("load")["watchers"] == 1)
        first.stop()
        post(local, "during")
        again = [program, "serve", "--store", first.store, "--listen", urlsplit(first.url).netloc]
        home = {"MEMACTOR_TOKEN": first.token, "XDG_CONFIG_HOME": os.path.dirname(first.store)}
        cleanup.callback(cleanup.enter_context(subprocess.Popen(again, env=os.environ | home)).kill)
        post(local, "after")
        assert rest.result(60) == ["during", "after"]


def test_past_the_limit_a_wait_is_refused_and_a_follower_waits_its_turn():
    async def main(memory):
        holder = asyncio.create_task(memory.aio.watch("other", wait_ms=LONG))
        await asyncio.to_thread(await_watchers, memory, 1)
        with pytest.raises(memactor.Overloaded, match="limits.watchers"):
            await memory.aio.claim("b", wait_ms=LONG)
        with pytest.raises(memactor.Overloaded, match="limits.watchers"):
            memory.watch("b", wait_ms=LONG)
        async with memory.aio.follow("b") as items:
            first = asyncio.ensure_future(anext(items))
            post(memory, "task")
            await asyncio.sleep(0)
            holder.cancel()
            assert (await first).content == "task"

    with memactor.open(":memory:", settings={"limits.watchers": 1}) as memory:
        asyncio.run(main(memory))


def test_a_cancelled_step_of_a_follower_loses_nothing(memory):
    async def main():
        items = memory.aio.follow("b")
        step = asyncio.ensure_future(anext(items))
        await asyncio.to_thread(await_watchers, memory, 1)
        post(memory, "task")
        await_watchers(memory, 0)
        step.cancel()
        assert (await anext(items)).content == "task"

    asyncio.run(main())


@pytest.mark.parametrize("remote", [False, True])
def test_a_cancelled_claim_frees_its_place_and_takes_no_task(serve, remote):
    server = serve()

    async def main(memory):
        waiting = asyncio.create_task(memory.aio.claim("b", wait_ms=LONG))
        await asyncio.to_thread(await_watchers, memory, 1)
        waiting.cancel()
        with pytest.raises(asyncio.CancelledError):
            await waiting
        await_watchers(memory, 0)
        post(memory, "task")
        assert memory.claim("b").attempt == 1

    with memactor.open(server.url if remote else server.store, token=server.token) as memory:
        asyncio.run(main(memory))


@pytest.mark.parametrize("key", [None, "mine"])
def test_a_claim_that_beats_its_cancellation_is_released_unless_it_has_a_key(memory, key):
    async def main():
        post(memory, "task")
        claiming = asyncio.create_task(memory.aio.claim("b", lease_seconds=HOUR, key=key))
        await asyncio.sleep(0)
        # Holds the loop until the answer is there to be read.
        select.select([_mailbox._mailboxes[id(asyncio.get_running_loop())].native], [], [], 30)
        claiming.cancel()
        with pytest.raises(asyncio.CancelledError):
            await claiming
        again = await memory.aio.claim("b", lease_seconds=HOUR, key=key, wait_ms=20_000)
        assert again.attempt == (1 if key else 2)

    asyncio.run(main())


def test_workers_finish_each_task_once(memory):
    async def work(aio):
        while (task := await aio.claim("b", tags=["task"])).item:
            result = {"op": "append", "items": [{"content": task.item.id, "tags": ["result"]}]}
            done = {"op": "release_claim", "claim": task.claim, "done": True}
            await aio.transact("b", writes=[result, done])

    async def main():
        await asyncio.gather(*(work(memory.aio) for _ in range(16)))

    ids = post(memory, *map(str, range(60)))
    asyncio.run(main())
    assert sorted(item.content for item in memory.list("b", tags=["result"]).items) == sorted(ids)
    tasks = memory.tasks("b").tasks
    assert [(each.id, each.state, each.attempts) for each in tasks] == [(i, "done", 1) for i in ids]


def test_a_transactions_writes_take_what_their_methods_take(memory):
    post(memory, "task")
    task = memory.claim("b")
    end = datetime.datetime(2999, 1, 1, tzinfo=datetime.UTC)
    picture = {
        "role": "user",
        "parts": [{"inlineData": {"mimeType": "image/png", "data": b"\xff"}}],
    }
    chat = {"op": "add_messages", "session": "s", "format": "gemini", "messages": ["Hi", picture]}
    writes = (
        {"op": "append", "items": [{"content": "x", "expires_at": end, "tags": {"a"}}]},
        {"op": "set_fact", "subject": "job", "name": "took", "value": HOUR, "source": None},
        {"op": "renew_claim", "claim": task.claim, "lease_seconds": HOUR},
        chat,
    )
    note, _, renewed, _ = memory.transact(
        "b", writes=writes, require=[{"id": task.item.id}]
    ).results
    stored = memory.get("b", id=note["ids"][0]).item
    assert (datetime.datetime.fromisoformat(stored.expires_at), stored.tags) == (end, ["a"])
    assert memory.facts("b", subject="job").facts[0].value == 3600
    ends = [datetime.datetime.fromisoformat(each["lease_ends"]) for each in (task, renewed)]
    assert ends[1] - ends[0] > HOUR / 2
    assert "/w==" in str(memory.history("b", session="s").to_dict())
    assert chat["messages"][0] == "Hi"

    with pytest.raises(memactor.InvalidArgument, match=r"writes\[0\].items\[0\].expires_at"):
        memory.transact("b", writes=[{"op": "append", "items": [{"expires_at": HOUR}]}])
    with pytest.raises(memactor.InvalidArgument, match=r"writes\[1\].content"):
        memory.transact("b", writes=[chat, {"op": "save_note", "content": b"\xff"}])
    with pytest.raises(memactor.Conflict) as refused:
        memory.transact("b", writes=writes, require=[{"seq": 1}])
    assert refused.value.field.startswith("require[0]")


def test_a_fork_a_diff_and_a_replay_have_typed_parts(memory):
    ids = post(memory, "task")
    forked = memory.fork("b", to="scratch")
    assert forked.originals == ids
    added = memory.append("scratch", items=[{"content": "idea"}]).ids
    changed = memory.diff("scratch", from_seq=forked.seq)
    assert (changed.added, changed.items[0].content) == (added, "idea")

    sent = memory.sync("b", session="s", budget=999, messages=[{"role": "user", "content": "Hi"}])
    (prompt,) = memory.prompts("b", session="s").prompts
    replayed = memory.replay_prompt("b", prompt_id=prompt.prompt_id)
    assert (prompt.prompt_id, replayed.messages) == (sent.prompt_id, sent.messages)
    assert replayed.exact and replayed.origins[-1].verbatim
