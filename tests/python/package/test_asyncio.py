"""The asyncio twin."""

import asyncio
import gc
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import memactor
import pytest


class HeldReranker:
    """Keeps a recall pending until it is let go."""

    def __init__(self):
        self.entered, self.go = threading.Event(), threading.Event()

    def __call__(self, query, texts):
        self.entered.set()
        self.go.wait(60)
        return [1.0] * len(texts)


NOTES = [{"content": "launch in May"}, {"content": "launch in June"}]


def test_many_tasks_each_get_their_own_answer_without_a_thread_each(tmp_path):
    async def agent(memory, name):
        for turn in range(10):
            stored = await memory.append("team", items=[{"content": f"{name} {turn}"}])
            assert (await memory.get("team", id=stored.ids[0])).item.content == f"{name} {turn}"
        return len(os.listdir("/proc/self/task"))

    async def main():
        async with memactor.open_async(tmp_path / "store.db") as memory:
            threads = await agent(memory, "first")
            busiest = max(await asyncio.gather(*(agent(memory, name) for name in range(64))))
            assert busiest < threads + 8
            assert (await memory.call("status", bank="team"))["items"] == 650
            with pytest.raises(memactor.NotFound):
                await memory.get("team", id="nothing")
            with pytest.raises(memactor.InvalidArgument, match="did you mean 'query'"):
                await memory.recall("team", qeury="launch")
        with pytest.raises(memactor.Unavailable):
            await memory.banks()

    asyncio.run(main())


def test_a_full_runtime_is_waited_for():
    async def main():
        memory = await memactor.open_async(":memory:", settings={"limits.pending_requests": 2})
        await asyncio.gather(*(memory.append("team", items=NOTES) for _ in range(200)))
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda _: memory.blocking.append("team", items=NOTES), range(50)))
        assert (await memory.status("team")).items == 500

    asyncio.run(main())


def test_the_wait_for_room_ends_at_the_deadline_and_the_loop_stays_free():
    held = HeldReranker()

    async def main(memory):
        await memory.aio.append("team", items=NOTES)
        pending = asyncio.create_task(memory.aio.recall("team", query="launch"))
        await asyncio.to_thread(held.entered.wait)
        with pytest.raises(memactor.Overloaded):
            await memory.aio.banks(timeout_ms=50)
        with pytest.raises(memactor.Overloaded):
            memory.banks(timeout_ms=50)
        held.go.set()
        assert len((await pending).hits) == 2

    with memactor.open(
        ":memory:", settings={"limits.pending_requests": 1}, reranker=held
    ) as memory:
        asyncio.run(main(memory))


def test_an_answer_that_nobody_awaits_any_more_does_no_harm(caplog):
    held = HeldReranker()

    async def give_up(memory):
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(memory.recall("team", query="launch"), 0.05)

    async def go_on(memory):
        await give_up(memory)
        held.go.set()
        assert len((await memory.recall("team", query="launch")).hits) == 2
        await memory.close()

    memory = memactor.open(":memory:", reranker=held)
    memory.append("team", items=NOTES)
    asyncio.run(give_up(memory.aio))
    asyncio.run(go_on(memory.aio))
    assert not caplog.records


def test_loops_come_and_go_on_many_threads_and_leave_no_descriptor():
    with memactor.open(":memory:") as memory, ThreadPoolExecutor(4) as pool:
        memory.append("team", items=NOTES)
        gc.collect()
        before = len(os.listdir("/proc/self/fd"))
        list(pool.map(lambda _: asyncio.run(memory.aio.append("team", items=NOTES)), range(60)))
        gc.collect()
        assert len(os.listdir("/proc/self/fd")) < before + 5
        assert memory.status("team").items == 122


def test_a_stream_gives_every_event_in_order_and_ends_with_the_store():
    async def main():
        async with memactor.open_async(":memory:") as memory:
            stream = memory.events(types=["write"], banks=["team"])
            await memory.append("other", items=NOTES)
            written = [(await memory.append("team", items=NOTES)).ids for _ in range(400)]
        assert [event.ids async for event in stream] == written

    asyncio.run(main())


def test_a_slow_reader_is_told_how_many_events_it_missed():
    async def main():
        async with memactor.open_async(":memory:") as memory:
            async with memory.events(types=["write"], capacity=1) as stream:
                for _ in range(400):
                    await memory.append("team", items=NOTES)
            events = [event async for event in stream]
        missed = sum(event.counts["events"] for event in events if event.type == "missed")
        assert missed > 0
        assert missed + sum(event.type == "write" for event in events) == 400

    asyncio.run(main())
