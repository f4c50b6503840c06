"""Operations whose cost should not grow with the bank."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import count, islice
from pathlib import Path

import memactor

from .figures import Figure, Outcome, Row, require, take_turns, timed
from .processes import in_new_process, run_program
from .workshop import BANK, Workshop


def cold_append(shop: Workshop) -> Outcome:
    large, empty = shop.copy_of_store(shop.large), shop.new_store()
    for store in (large, empty):
        run_program(store, "grant", "--bank", BANK, "scout", "write")
    text = shop.texts(1)[0]
    keys = count()

    def append(store: Path, flagged: bool, times: int) -> list[float]:
        seconds = []
        for key in islice(keys, times):
            flags = ["--agent", "scout", "--session", "notes", "--key", key] if flagged else []
            taken, reply = timed(
                partial(run_program, store, "append", "--bank", BANK, text, *flags)
            )
            require(len(reply["ids"]) == 1, "the item is stored")
            seconds.append(taken)
        return seconds

    size, flags = f"{shop.large:,} items", "with `--agent`, `--session` and `--key`"
    seconds = take_turns(
        5,
        {
            "Empty store": partial(append, empty, False, 5),
            size: partial(append, large, False, 5),
            f"Empty store, {flags}": partial(append, empty, True, 3),
            f"{size}, {flags}": partial(append, large, True, 3),
        },
    )
    figures = [Figure.of_calls(*each) for each in seconds.items()]
    unit = "times an empty store's time"
    rows = [
        Row(f"Cold `append`, {full.name}", full.median / bare.median, unit, "at most", 2)
        for bare, full in (figures[:2], figures[2:])
    ]
    return Outcome(rows, figures)


def open_and_recall(store: Path, question: str) -> tuple[float, list[str]]:
    start = time.perf_counter()
    with memactor.open(store) as memory:
        hits = memory.recall(BANK, query=question, timeout_ms=600_000).hits
        return time.perf_counter() - start, [hit.item.id for hit in hits]


def first_recall(shop: Workshop) -> Outcome:
    intact, bare = shop.store(shop.large), shop.copy_of_store(shop.large)
    (question,) = shop.questions(1)

    def rebuild() -> tuple[float, list[str]]:
        with closing(sqlite3.connect(bare)) as database, database:
            require(database.execute("DELETE FROM derived").rowcount, "there were checkpoints")
        return in_new_process(open_and_recall, bare, question)

    runs = take_turns(
        3,
        {
            "From checkpoints": lambda: in_new_process(open_and_recall, intact, question),
            "Rebuilding the index": rebuild,
        },
    )
    answers = {tuple(ids) for rounds in runs.values() for _, ids in rounds}
    require(len(answers) == 1 and all(answers), "both give the same hits")
    woken, rebuilt = (
        Figure.of_rounds(name, "s", [seconds for seconds, _ in rounds])
        for name, rounds in runs.items()
    )
    work = f"First recall, {shop.large:,} items"
    row = Row(work, woken.median / rebuilt.median, "times a rebuild's time", "at most", 0.03)
    return Outcome([row], [woken, rebuilt])


def forget_some(
    memory: memactor.Memory, questions: Iterator[str]
) -> tuple[list[float], list[float]]:
    """Times forgetting a question's best hit, and then asking again."""
    forgets, recalls = [], []
    for question in islice(questions, 5):
        ask = partial(memory.recall, BANK, query=question)
        target = ask().hits[0].item.id
        seconds, reply = timed(partial(memory.forget, BANK, ids=[target]))
        require(reply.erased == [target] and reply.state == "purged", "the item is purged")
        forgets.append(seconds)
        seconds, after = timed(ask)
        require(all(hit.item.id != target for hit in after.hits), "the item is gone")
        recalls.append(seconds)
    return forgets, recalls


def forget(shop: Workshop) -> Outcome:
    with (
        memactor.open(shop.copy_of_store(shop.small)) as small,
        memactor.open(shop.copy_of_store(shop.large)) as large,
    ):
        runs = take_turns(
            5,
            {
                f"{shop.small:,} items": partial(forget_some, small, iter(shop.questions(25))),
                f"{shop.large:,} items": partial(forget_some, large, iter(shop.questions(25))),
            },
        )
    figures = [
        Figure.of_calls(f"{step}, {size}", [each[place] for each in rounds])
        for place, step in enumerate(["`forget`", "The next recall"])
        for size, rounds in runs.items()
    ]
    ratio = figures[1].median / figures[0].median
    row = Row(
        f"`forget`, {shop.large:,} items", ratio, f"times its time at {shop.small:,}", "at most", 3
    )
    return Outcome([row], figures)
