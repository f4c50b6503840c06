"""Calls whose cost `growth` compares. Each sets up a bank of a given size, and yields a round."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from itertools import count, cycle
from pathlib import Path
from typing import Any

import memactor

from . import corpus
from .figures import require, timed
from .processes import run_program
from .workshop import BANK, Workshop

# Makes some calls, checks their replies, and gives the seconds of each.
Round = Callable[[], list[float]]

CALLS = 10
BUDGET = 8000
SESSION = "chat"
PATIENCE_MS = 600_000
RARE_ITEMS = 20
RARE_FILTERS: dict[str, dict[str, Any]] = {
    "tag": {"tags": ["rare"]},
    "source": {"source": "visitor"},
    "session": {"session": "aside"},
}


def opened(store: Path, **settings: object) -> memactor.Memory:
    """A shape that is too slow should give its figure, and not a timeout."""
    return memactor.open(store, settings={"limits.timeout_ms": PATIENCE_MS, **settings})


def in_batches(rows: list[dict[str, Any]]) -> Iterator[list[dict[str, Any]]]:
    return (rows[first : first + 5000] for first in range(0, len(rows), 5000))


def wait_for_index(memory: memactor.Memory) -> None:
    """Waking and indexing belong to no timed call."""
    memory.recall(BANK, query="wake the bank")


def warmed(call: Callable[[], float], calls: int = CALLS) -> Round:
    call()
    return lambda: [call() for _ in range(calls)]


def fact(subject: str, name: str, value: object) -> dict[str, Any]:
    return {"kind": "fact", "subject": subject, "name": name, "value": value}


def customer_facts(size: int) -> list[dict[str, Any]]:
    return [fact(f"customer{each // 5}", f"detail{each % 5}", each) for each in range(size)]


def import_newest_first(store: Path, size: int) -> float:
    versions = [
        {**fact("meter", "reading", hour), "valid_from": corpus.START + timedelta(hours=hour)}
        for hour in range(size, 0, -1)
    ]
    with opened(store) as memory:
        seconds, reply = timed(partial(memory.import_items, BANK, items=versions))
        require(len(reply.ids) == size, "every version is stored")
        return seconds + read_newest(memory, size)


def read_newest(memory: memactor.Memory, size: int) -> float:
    seconds, reply = timed(partial(memory.facts, BANK, subject="meter"))
    require([each.value for each in reply.facts] == [size], "the newest version holds")
    return seconds


@contextmanager
def fact_import(shop: Workshop, size: int) -> Iterator[Round]:
    yield lambda: [import_newest_first(shop.new_store(), size)]


@contextmanager
def fact_wake(shop: Workshop, size: int) -> Iterator[Round]:
    store = shop.new_store()
    import_newest_first(store, size)

    def wake() -> list[float]:
        with opened(store) as memory:
            return [read_newest(memory, size)]

    yield wake


@contextmanager
def sync_with_facts(shop: Workshop, size: int) -> Iterator[Round]:
    others = customer_facts(size)
    texts = cycle(shop.texts(100))
    with opened(shop.new_store()) as memory:
        for batch in in_batches([fact("mia", "seat", "aisle"), *others]):
            memory.import_items(BANK, items=batch)
        wait_for_index(memory)
        sync = partial(
            memory.sync, BANK, session=SESSION, budget=BUDGET, mode="append", facts=["mia"]
        )

        def call() -> float:
            turn = [{"role": role, "content": next(texts)} for role in ("assistant", "user")]
            seconds, reply = timed(partial(sync, messages=turn))
            require("mia.seat=aisle" in json.dumps(reply["messages"]), "the prompt has the fact")
            return seconds

        yield warmed(call)


def store_with_rare_items(shop: Workshop, size: int) -> Path:
    """The corpus, in which items at even steps pass every rare filter and hold a question each."""

    def fill(folder: Path) -> None:
        questions = shop.questions(RARE_ITEMS)
        rare = {step * size // RARE_ITEMS: each for step, each in enumerate(questions)}
        file = shop.new_folder() / "items.jsonl"
        with file.open("w") as lines:
            for place, item in enumerate(shop.items(size)):
                if place in rare:
                    item["content"] += f" {rare[place]}"
                    for fields in RARE_FILTERS.values():
                        item.update(fields)
                lines.write(json.dumps(item) + "\n")
        run_program(folder / "store.db", "import", file, "--bank", BANK)

    return shop.kept_store(f"rare-items-{size}", fill)


@contextmanager
def rare_recall(only: dict[str, Any], shop: Workshop, size: int) -> Iterator[Round]:
    questions = cycle(shop.questions(RARE_ITEMS))
    with opened(store_with_rare_items(shop, size)) as memory:
        require(memory.status(BANK).items == size, "the bank holds every item")

        def call() -> float:
            question = next(questions)
            seconds, reply = timed(partial(memory.recall, BANK, query=question, **only))
            found = [hit.item for hit in reply.hits]
            require(any(question in each.content for each in found), "the rare item is found")
            require(all(each.tags == ["rare"] for each in found), "only rare items are found")
            return seconds

        yield warmed(call, RARE_ITEMS)


@contextmanager
def session_pages(shop: Workshop, size: int) -> Iterator[Round]:
    notes = [{"content": text, "session": f"s{each}"} for each, text in enumerate(shop.texts(size))]
    with opened(shop.new_store()) as memory:
        for batch in in_batches(notes):
            memory.import_items(BANK, items=batch)
        wait_for_index(memory)

        def all_pages() -> list[Any]:
            pages = [memory.sessions(BANK)]
            while cursor := pages[-1].cursor:
                pages.append(memory.sessions(BANK, cursor=cursor))
            return pages

        def call() -> float:
            seconds, pages = timed(all_pages)
            names = {each.name for page in pages for each in page.sessions}
            require(len(names) == size, "every session is listed")
            return seconds

        yield warmed(call, 2)


@contextmanager
def fifo_context(shop: Workshop, size: int) -> Iterator[Round]:
    turns = [
        {"role": role, "content": item["content"]}
        for item, role in zip(shop.items(size), cycle(["user", "assistant"]))
    ]
    later = cycle(turns)
    with opened(shop.new_store()) as memory:
        for batch in in_batches(turns):
            memory.add_messages(BANK, session=SESSION, messages=batch)
        wait_for_index(memory)
        ask = partial(memory.context, BANK, session=SESSION, budget=BUDGET, policy="fifo")

        def call() -> float:
            # No call sees the session as the last one did.
            (newest,) = memory.add_messages(BANK, session=SESSION, messages=[next(later)]).ids
            seconds, prompt = timed(ask)
            require(newest in prompt.kept and prompt.omitted, "the prompt has the newest turns")
            return seconds

        yield warmed(call)


def add_note(memory: memactor.Memory, number: int) -> str:
    """Changes the bank, so that the last call's reply cannot be given again."""
    reply = memory.append(BANK, items=[{"content": f"Parcel {number} has arrived."}])
    return str(reply.ids[0])


@contextmanager
def bank_context(shop: Workshop, size: int) -> Iterator[Round]:
    numbers = count()
    with opened(shop.copy_of_store(size)) as memory:

        def call() -> float:
            newest = add_note(memory, next(numbers))
            seconds, prompt = timed(partial(memory.context, BANK, budget=BUDGET))
            require(newest in prompt.kept and prompt.omitted, "the prompt has the newest items")
            return seconds

        yield warmed(call)


def conflict_round(memory: memactor.Memory) -> Round:
    numbers = count()
    memory.set_fact(BANK, subject="mia", name="seat", value="aisle", trust="user")
    memory.set_fact(BANK, subject="mia", name="seat", value="window", trust="external")

    def call() -> float:
        add_note(memory, next(numbers))
        seconds, reply = timed(partial(memory.conflicts, BANK, limit=1))
        require(len(reply.conflicts) == 1 and reply.health < 100, "a conflict is found")
        return seconds

    return warmed(call)


@contextmanager
def first_conflict(shop: Workshop, size: int) -> Iterator[Round]:
    with opened(shop.copy_of_store(size)) as memory:
        yield conflict_round(memory)


@contextmanager
def first_conflict_among_facts(shop: Workshop, size: int) -> Iterator[Round]:
    with opened(shop.new_store()) as memory:
        for batch in in_batches(customer_facts(size)):
            memory.import_items(BANK, items=batch)
        yield conflict_round(memory)


@contextmanager
def first_duplicate(shop: Workshop, size: int) -> Iterator[Round]:
    """Only notes without a session can be duplicates, and each new one may repeat any other."""
    texts = shop.texts(size + 100)
    later = cycle(texts[size:])
    with opened(shop.new_store()) as memory:
        for batch in in_batches([{"content": text} for text in [texts[0], *texts[:size]]]):
            memory.import_items(BANK, items=batch)

        def call() -> float:
            memory.append(BANK, items=[{"content": next(later)}])
            seconds, reply = timed(partial(memory.conflicts, BANK, limit=1))
            require(reply.conflicts[0].type == "duplicate", "a duplicate is found")
            return seconds

        yield warmed(call)


@contextmanager
def session_file(shop: Workshop, size: int) -> Iterator[Round]:
    """Revises a note of the bank's oldest session, which rewrites its file before it answers."""
    store = shop.copy_of_store(size)
    numbers = count()
    with opened(store, session_files=True) as memory:
        note = memory.list(BANK, session="s1", limit=1).items[0].id

        def call() -> float:
            nonlocal note
            text = f"Parcel {next(numbers)} has arrived."
            seconds, reply = timed(partial(memory.revise, BANK, id=note, content=text))
            note = reply.id
            (file,) = store.parent.glob(f"{store.name}.sessions/*/s1.*.json")
            require(text in file.read_text(), "the file has the new text")
            return seconds

        yield warmed(call)
