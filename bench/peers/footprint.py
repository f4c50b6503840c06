"""Memory, idle processor time and disk space."""

import asyncio
import time
from functools import partial
from pathlib import Path

import memactor

from . import corpus
from .figures import Figure, Outcome, Row, require, take_turns
from .processes import in_new_process, resident_bytes, run_program
from .workshop import BANK, MEGABYTE, Workshop, bytes_in


def resident_after_recalls(store: Path, questions: list[str], filled: bool) -> float:
    with memactor.open(store) as memory:
        for question in questions:
            require(
                bool(memory.recall(BANK, query=question).hits) == filled, "hits are as expected"
            )
        return resident_bytes() / MEGABYTE


def open_bank(shop: Workshop) -> Outcome:
    measure = partial(in_new_process, resident_after_recalls)
    questions = shop.questions(100)
    size = f"{shop.large:,} items"
    resident = take_turns(
        3,
        {
            f"Resident, {size}": partial(measure, shop.store(shop.large), questions, True),
            "Resident, empty store": partial(measure, shop.new_store(), questions, False),
        },
    )
    full, empty = (Figure.of_rounds(name, "MB", rounds) for name, rounds in resident.items())
    text = sum(len(item["content"].encode()) for item in shop.items(shop.large)) / MEGABYTE
    row = Row(
        f"Memory, {size}", (full.median - empty.median) / text, "times their text", "at most", 0.6
    )
    return Outcome([row], [full, empty, Figure.of_rounds("The items' text", "MB", [text])])


async def write_banks(memory: memactor.AsyncMemory, count: int, text: str) -> None:
    numbers = iter(range(count))

    async def write() -> None:
        for number in numbers:
            await memory.append(f"user-{number}", items=[{"content": text}])

    await asyncio.gather(*(write() for _ in range(64)))


def idle_after_writing(
    store: Path, count: int, text: str, seconds: int
) -> tuple[float, list[float]]:
    """Gives the resident megabytes, and the per cent of a core in each of three windows."""
    with memactor.open(store) as memory:
        asyncio.run(write_banks(memory.aio, count, text))
        shares = []
        for _ in range(3):
            before = time.process_time()
            time.sleep(seconds)
            shares.append(100 * (time.process_time() - before) / seconds)
        resident = resident_bytes() / MEGABYTE
        if count:
            require(memory.status(f"user-{count - 1}").items == 1, "the last bank is written")
    return resident, shares


def idle_banks(shop: Workshop) -> Outcome:
    count, seconds = shop.scaled(100_000), shop.scaled(4, at_least=2)
    (text,) = shop.texts(1)
    figures = []
    for banks in (count, 0):
        resident, shares = in_new_process(
            idle_after_writing, shop.new_store(), banks, text, seconds
        )
        figures.append(Figure.of_rounds(f"Resident, {banks:,} banks", "MB", [resident]))
        figures.append(Figure.of_rounds(f"Processor, {banks:,} banks", "% of a core", shares))
    extra = figures[0].median - figures[2].median
    rows = [
        Row(f"Memory, {count:,} idle banks", extra, "MB more than none", "at most", 50),
        Row(f"Processor, {count:,} idle banks", figures[1].median, "% of a core", "at most", 1),
    ]
    return Outcome(rows, figures)


def disk(shop: Workshop) -> Outcome:
    locomo = shop.new_store()
    conversations = corpus.conversation_files()
    run_program(locomo, "import", *conversations)
    turns = sum(len(corpus.read_lines(file)) for file in conversations)
    require(run_program(locomo, "status")["items"] == turns, "every turn is imported")
    rows, figures = [], []
    for name, store, files in [
        ("LoCoMo", locomo, conversations),
        (f"{shop.large:,} items", shop.store(shop.large), [shop.corpus_file(shop.large)]),
    ]:
        given = sum(file.stat().st_size for file in files) / MEGABYTE
        taken = bytes_in(store.parent) / MEGABYTE
        rows.append(Row(f"Disk, {name}", taken / given, "times the input files", "at most", 3))
        figures.append(Figure.of_rounds(f"{name}, store", "MB", [taken]))
        figures.append(Figure.of_rounds(f"{name}, input", "MB", [given]))
    return Outcome(rows, figures)
