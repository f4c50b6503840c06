"""Durable appends of one item a call."""

import asyncio
import sqlite3
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import memactor
from langgraph.checkpoint.base import empty_checkpoint
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from notmemory import AgentMemory, MemoryConfig
from openlcm import LCMEngine
from pyagent_context import ContextItem, SessionMemory

from .figures import Figure, Outcome, Row, require, take_turns
from .processes import run_job
from .workshop import BANK, Workshop

TASKS = 64
RATE = "appends/s"


def from_cpp(shop: Workshop) -> Outcome:
    texts = shop.texts(TASKS * shop.scaled(500, at_least=10))
    rounds = [run_job("appends", texts=texts) for _ in range(5)]
    callers, crowd, alone, batched, single = figures = [
        Figure.of_rounds(name, RATE, [each[key] for each in rounds])
        for key, name in {
            "asynchronous": "memactor, 64 asynchronous callers",
            "crowd": "memactor, 64 threads",
            "one_agent": "memactor, 1 agent",
            "sqlite_batched": "SQLite, 64 rows a commit",
            "sqlite_one": "SQLite, 1 row a commit",
        }.items()
    ]
    rows = [
        Row(
            work,
            ours.median / theirs.median,
            f"times the rate of {theirs.name}",
            "at least",
            target,
        )
        for work, ours, theirs, target in [
            ("Appends, 64 threads", crowd, single, 5),
            ("Appends, 64 threads, against batches", crowd, batched, 0.25),
            ("Appends, 64 asynchronous callers, against batches", callers, batched, 0.4),
            ("Appends, 1 agent", alone, single, 0.7),
        ]
    ]
    return Outcome(rows, figures)


async def from_all_tasks(
    texts: list[str], append: Callable[[int, str], Awaitable[object]]
) -> float:
    async def one_task(task: int) -> None:
        for text in texts[task::TASKS]:
            await append(task, text)
            # An agent awaits other things between writes, even if its library blocks.
            await asyncio.sleep(0)

    start = time.perf_counter()
    await asyncio.gather(*map(one_task, range(TASKS)))
    return time.perf_counter() - start


def rows_in(database: Path, table: str) -> int:
    with closing(sqlite3.connect(database)) as connection:
        return int(connection.execute(f"SELECT count(*) FROM {table}").fetchone()[0])


async def with_memactor(store: Path, texts: list[str]) -> tuple[float, int]:
    async with memactor.open_async(store) as memory:
        seconds = await from_all_tasks(
            texts,
            lambda task, text: memory.append(
                BANK, items=[{"content": text, "source": f"agent{task}"}]
            ),
        )
        start = time.perf_counter()
        # This waits for the index to hold everything.
        require((await memory.recall(BANK, query=texts[-1])).hits, "the last item is found")
        return seconds + time.perf_counter() - start, (await memory.status(BANK)).items


async def with_pyagent(store: Path, texts: list[str]) -> tuple[float, int]:
    sessions = [SessionMemory(str(task), "sqlite", store.parent) for task in range(TASKS)]

    async def append(task: int, text: str) -> None:
        sessions[task].add(ContextItem(text, f"agent{task}"))
        sessions[task].save()

    return await from_all_tasks(texts, append), rows_in(
        store.parent / "sessions.db", "context_items"
    )


async def with_openlcm(store: Path, texts: list[str]) -> tuple[float, int]:
    engines = [LCMEngine(summarize_fn=lambda *_: "", db_path=store) for _ in range(TASKS)]
    histories: list[list[dict[str, str]]] = [[] for _ in engines]
    for task, engine in enumerate(engines):
        engine.bind_session(str(task), context_length=200_000)

    async def append(task: int, text: str) -> None:
        histories[task].append({"role": "user", "content": text})
        # Its cheapest documented call that stores new messages.
        engines[task].should_compress_preflight(histories[task])

    return await from_all_tasks(texts, append), rows_in(store, "messages")


async def with_notmemory(store: Path, texts: list[str]) -> tuple[float, int]:
    async with AgentMemory(MemoryConfig(db_url=f"sqlite+aiosqlite:///{store}")) as memory:
        # Its connections otherwise contend for SQLite's lock, and fork the bank's hash chain.
        turn = asyncio.Lock()

        async def append(task: int, text: str) -> None:
            async with turn:
                await memory.retain(bank_id=BANK, content={"text": text}, source=f"agent{task}")

        seconds = await from_all_tasks(texts, append)
    return seconds, rows_in(store, "memory_entries")


async def with_langgraph(store: Path, texts: list[str]) -> tuple[float, int]:
    async with AsyncSqliteSaver.from_conn_string(str(store)) as saver:
        await saver.setup()

        async def append(task: int, text: str) -> None:
            checkpoint = empty_checkpoint()
            checkpoint["channel_values"] = {"note": text}
            thread = {"configurable": {"thread_id": str(task), "checkpoint_ns": ""}}
            await saver.aput(thread, checkpoint, {}, {})

        seconds = await from_all_tasks(texts, append)
    return seconds, rows_in(store, "checkpoints")


def from_python(shop: Workshop) -> Outcome:
    texts = shop.texts(TASKS * shop.scaled(20, at_least=3))

    def rate(
        contender: Callable[[Path, list[str]], Coroutine[Any, Any, tuple[float, int]]],
    ) -> float:
        seconds, stored = asyncio.run(contender(shop.new_store(), texts))
        require(stored == len(texts), f"{contender.__name__} stores every item")
        return stored / seconds

    contenders = {
        "memactor": with_memactor,
        "pyagent-context": with_pyagent,
        "OpenLCM": with_openlcm,
        "notmemory": with_notmemory,
        "LangGraph's saver": with_langgraph,
    }
    rates = take_turns(3, {name: partial(rate, each) for name, each in contenders.items()})
    ours, *libraries, _ = figures = [Figure.of_rounds(name, RATE, rates[name]) for name in rates]
    best = max(libraries, key=lambda figure: figure.median)
    unit = f"times the rate of {best.name}, the fastest library"
    return Outcome(
        [Row("Appends, 64 asyncio tasks", ours.median / best.median, unit, "at least", 5)], figures
    )
