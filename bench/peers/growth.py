"""Each shape of work at one size and at ten times that size, with its limit."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from functools import partial

from . import shapes, streams, vectors
from .figures import Figure, Outcome, Row, take_turns
from .shapes import Round
from .workshop import Workshop

# The limit where the call asks for the same at either size.
SAME_WORK = 2
# The limit where the call itself asks for ten times as much.
MORE_WORK = 12


@dataclass(frozen=True)
class Shape:
    work: str
    prepare: Callable[[Workshop, int], AbstractContextManager[Round]]
    size: int
    of: str
    limit: int
    rounds: int = 5
    # What a run at a small scale still needs.
    least_size: int = 1

    def __call__(self, shop: Workshop) -> Outcome:
        small = shop.scaled(self.size, at_least=self.least_size)
        with ExitStack() as stack:
            sides = {
                f"{self.work}, {size:,} {self.of}": stack.enter_context(self.prepare(shop, size))
                for size in (small, 10 * small)
            }
            seconds = take_turns(self.rounds, sides)
        few, many = figures = [Figure.of_calls(*each) for each in seconds.items()]
        unit = f"times its time at {small:,}"
        return Outcome(
            [Row(many.name, many.median / few.median, unit, "at most", self.limit)], figures
        )


SHAPES: dict[str, Callable[[Workshop], Outcome]] = {
    # Every version is written.
    "fact-import": Shape(
        "Import of one fact, newest first",
        shapes.fact_import,
        1000,
        "versions",
        MORE_WORK,
        rounds=3,
    ),
    # Waking loads every version.
    "fact-wake": Shape(
        "Waking one fact, newest first", shapes.fact_wake, 1000, "versions", MORE_WORK
    ),
    # The subject that is asked for has the same facts.
    "sync-facts": Shape(
        "`sync` with `facts`", shapes.sync_with_facts, 10_000, "other facts", SAME_WORK
    ),
    # The filter passes the same number of items.
    **{
        f"recall-{name}": Shape(
            f"Recall by a rare {name}",
            partial(shapes.rare_recall, only),
            30_000,
            "items",
            SAME_WORK,
        )
        for name, only in shapes.RARE_FILTERS.items()
    },
    # Every session is returned.
    "session-pages": Shape(
        "Paging through sessions", shapes.session_pages, 2000, "sessions", MORE_WORK, rounds=3
    ),
    # The budget is the same, and so is the prompt's size.
    "context-fifo": Shape(
        "`context` under `fifo`", shapes.fifo_context, 10_000, "messages", SAME_WORK, least_size=500
    ),
    "context-bank": Shape(
        "`context` without a session",
        shapes.bank_context,
        10_000,
        "items",
        SAME_WORK,
        least_size=500,
    ),
    # One conflict is asked for. The reply also has the whole bank's health, but that is one number,
    # and one new note changes little of it. A limit of 12 would pass a scan of all that is stored.
    "conflicts": Shape(
        "`conflicts` with `limit` 1", shapes.first_conflict, 10_000, "items", SAME_WORK, rounds=3
    ),
    "conflicts-facts": Shape(
        "`conflicts` with `limit` 1", shapes.first_conflict_among_facts, 10_000, "facts", SAME_WORK
    ),
    "conflicts-notes": Shape(
        "`conflicts` with `limit` 1",
        shapes.first_duplicate,
        10_000,
        "notes without a session",
        SAME_WORK,
    ),
    # The session and its file have the same length.
    "session-file": Shape(
        "A session file's rewrite", shapes.session_file, 10_000, "items", SAME_WORK
    ),
    # Waking loads every vector.
    "vectors": partial(vectors.waking, limit=MORE_WORK),
    # The append is the same, and its writer need not wait for those who listen.
    "event-streams": Shape(
        "An append over HTTP",
        streams.append_under_streams,
        20,
        "event streams",
        SAME_WORK,
        least_size=20,
    ),
}


def shapes_at_two_sizes(shop: Workshop) -> Outcome:
    wanted = os.environ.get("MEMACTOR_BENCH_SHAPE", "")
    chosen = [shape for name, shape in SHAPES.items() if wanted in name]
    if not chosen:
        raise ValueError(f"MEMACTOR_BENCH_SHAPE is part of none of: {', '.join(SHAPES)}")
    rows, figures = [], []
    for shape in chosen:
        outcome = shape(shop)
        shop.clear_scratch()
        rows += outcome.rows
        figures += outcome.figures
    return Outcome(rows, figures, is_whole=len(chosen) == len(SHAPES))
