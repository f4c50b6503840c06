"""The cost of building a prompt."""

import asyncio
import statistics
import time
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import memactor
from openlcm import LCMEngine

from . import corpus
from .appends import rows_in
from .figures import Figure, Outcome, Row, require, take_turns, timed
from .processes import run_job
from .workshop import BANK, Workshop

Message = dict[str, Any]
SESSION = "chat"
CONTEXT_BUDGET = 8000
# OpenLCM's defaults fold nothing until 20,000 tokens lie outside its fresh tail.
SYNC_BUDGET = 32_000


class LongSession:
    def __init__(self, shop: Workshop, length: int) -> None:
        self.memory = memactor.open(shop.new_store())
        roles = cycle(["user", "assistant"])
        self._turns = ({"role": next(roles), "content": item["content"]} for item in corpus.items())
        for first in range(0, length, 500):
            self._add(min(500, length - first))
            self.memory.compact(BANK, session=SESSION, budget=CONTEXT_BUDGET)
        require(self.memory.status(BANK).items >= length, "the session holds every message")

    def _add(self, count: int) -> None:
        self.memory.add_messages(BANK, session=SESSION, messages=list(islice(self._turns, count)))

    def time_context(self) -> list[float]:
        ask = partial(self.memory.context, BANK, session=SESSION, budget=CONTEXT_BUDGET)
        seconds = []
        for _ in range(20):
            # As in a conversation, no call sees the session as the last one did.
            self._add(1)
            taken, prompt = timed(ask)
            require(prompt.kept and prompt.summaries, "the prompt is complete")
            seconds.append(taken)
        return seconds


def context(shop: Workshop) -> Outcome:
    short, long = 1000, shop.scaled(100_000, at_least=2000)
    sessions = {length: LongSession(shop, length) for length in (short, long)}
    turns = {f"{length:,} messages": each.time_context for length, each in sessions.items()}
    figures = [Figure.of_calls(*each) for each in take_turns(5, turns).items()]
    for each in sessions.values():
        each.memory.close()
    ratio = figures[1].median / figures[0].median
    row = Row(f"`context`, {long:,} messages", ratio, f"times its time at {short:,}", "at most", 2)
    return Outcome([row], figures)


def chained_turns(runs: int) -> list[list[Message]]:
    """The messages that are new before each model turn, under the first run's system prompt."""
    lines = corpus.read_lines(corpus.data_folder() / "tau-bench" / "airline.jsonl", runs)
    turns = [lines[0]["messages"][:1]]
    for line in lines:
        for message in line["messages"][1:]:
            if message["role"] == "assistant":
                turns.append([])
            turns[-1].append(message)
    return turns


class StubSummariser:
    def __init__(self) -> None:
        self.calls = 0

    def __call__(self, *_: object) -> str:
        self.calls += 1
        return f"Summary {self.calls}. " + "The customer and the agent discussed a booking. " * 10


def sync_memactor(store: Path, turns: list[list[Message]], only_new: bool) -> list[float]:
    summariser = StubSummariser()
    seconds = []
    stored = 0
    prompt: list[Message] = []
    with memactor.open(store, summariser=summariser) as memory:
        sync = partial(memory.sync, BANK, session=SESSION, budget=SYNC_BUDGET)
        for new in turns:
            start = time.perf_counter()
            reply = sync(messages=new, mode="append") if only_new else sync(messages=prompt + new)
            prompt = reply["messages"]
            seconds.append(time.perf_counter() - start)
            stored += len(reply.ids)
    require(stored == sum(map(len, turns)), "memactor stores each message once")
    require(summariser.calls, "memactor compacts")
    return seconds


async def sync_openlcm(store: Path, turns: list[list[Message]]) -> list[float]:
    summariser = StubSummariser()
    engine = LCMEngine(summarize_fn=summariser, db_path=store)
    engine.bind_session(SESSION, context_length=SYNC_BUDGET)
    seconds = []
    prompt: list[Message] = []
    for new in turns:
        start = time.perf_counter()
        prompt = prompt + new
        if engine.should_compress_preflight(prompt):
            prompt = await engine.compress(prompt)
        seconds.append(time.perf_counter() - start)
    require(rows_in(store, "messages") == sum(map(len, turns)), "OpenLCM stores each message once")
    require(summariser.calls, "OpenLCM compacts")
    return seconds


def sync(shop: Workshop) -> Outcome:
    turns = chained_turns(shop.scaled(200, at_least=25))
    seconds = take_turns(
        3,
        {
            "memactor": lambda: sync_memactor(shop.new_store(), turns, only_new=False),
            "OpenLCM": lambda: asyncio.run(sync_openlcm(shop.new_store(), turns)),
            "memactor, `mode: append`": lambda: sync_memactor(
                shop.new_store(), turns, only_new=True
            ),
        },
    )
    means = [
        Figure.of_rounds(f"{name}, mean", "ms", [1000 * statistics.mean(each) for each in rounds])
        for name, rounds in seconds.items()
    ]
    row = Row(
        "`sync` per turn",
        means[1].median / means[0].median,
        "times as fast as OpenLCM",
        "at least",
        2,
    )
    return Outcome([row], means + [Figure.of_calls(*each) for each in seconds.items()])


def sync_from_cpp(shop: Workshop) -> Outcome:
    turns = chained_turns(shop.scaled(200, at_least=25))
    rounds = [run_job("sync", turns=turns, budget=CONTEXT_BUDGET) for _ in range(3)]
    commit, usual, large = figures = [
        Figure.of_rounds(name, "ms", [1000 * each[key] for each in rounds])
        for key, name in {
            "commit": "SQLite, one synced commit",
            "sync": f"memactor, budget of {CONTEXT_BUDGET:,}, mean",
            "sync_large": f"memactor, budget of {10 * CONTEXT_BUDGET:,}, mean",
        }.items()
    ]
    work = "`sync` with `mode: append`"
    rows = [
        Row(f"{work}, C++", usual.median / commit.median, "times a synced commit", "at most", 3),
        Row(
            f"{work} at 10 times the budget",
            large.median / usual.median,
            "times the time",
            "at most",
            1.5,
        ),
    ]
    return Outcome(rows, figures)
