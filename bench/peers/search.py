"""Recall beside other ways to search the same items."""

from datetime import datetime
from functools import partial

import memactor
from pyagent_context import ContextItem, ContextLedger, TrustAwareRetriever

from .engines import HITS, Fts5, Tantivy, keywords
from .figures import Figure, Outcome, Row, require, take_turns, time_searches
from .processes import run_job
from .workshop import BANK, Workshop


def recall(memory: memactor.Memory, question: str) -> list[memactor.results.RecallHit]:
    hits: list[memactor.results.RecallHit] = memory.recall(BANK, query=question, k=HITS).hits
    return hits


def over_many_questions(shop: Workshop, memory: memactor.Memory) -> Figure:
    """A slow peer allows too few questions for a p99. This pass also warms the bank."""
    questions = shop.questions(shop.scaled(1000, at_least=100))
    recall(memory, "wake the bank")
    seconds = time_searches(partial(recall, memory), questions)
    return Figure.of_calls(f"memactor, {len(questions):,} questions once each", [seconds])


def against_pyagent(shop: Workshop) -> Outcome:
    ledger = ContextLedger()
    for item in shop.items(shop.small):
        time = datetime.fromisoformat(item["time"]).timestamp()
        ledger.append(ContextItem(item["content"], item["source"], timestamp=time))
    require(len(ledger.items) == shop.small, "the ledger holds every item")
    retrieve = partial(TrustAwareRetriever().retrieve, ledger, top_k=HITS)
    questions = shop.questions(15)
    with memactor.open(shop.store(shop.small)) as memory:
        many = over_many_questions(shop, memory)
        seconds = take_turns(
            2,
            {
                "memactor": partial(time_searches, partial(recall, memory), questions),
                "pyagent-context": partial(time_searches, retrieve, questions),
            },
        )
    ours, theirs = (Figure.of_calls(*each) for each in seconds.items())
    work = f"Recall, {shop.small:,} items"
    row = Row(
        work, theirs.median / ours.median, "times as fast as pyagent-context", "at least", 100
    )
    return Outcome([row], [ours, theirs, many])


def against_fts5(shop: Workshop) -> Outcome:
    engine = Fts5(shop)
    questions = shop.questions(30)
    with memactor.open(shop.store(shop.large)) as memory:
        many = over_many_questions(shop, memory)
        seconds = take_turns(
            2,
            {
                "memactor": partial(time_searches, partial(recall, memory), questions),
                "FTS5": partial(time_searches, engine.search, list(map(keywords, questions))),
            },
        )
    ours, theirs = (Figure.of_calls(*each) for each in seconds.items())
    work = f"Recall, {shop.large:,} items"
    row = Row(work, theirs.median / ours.median, "times as fast as FTS5", "at least", 20)
    return Outcome([row], [ours, theirs, many])


def against_tantivy(shop: Workshop) -> Outcome:
    engine = Tantivy(shop)
    store = str(shop.store(shop.large))
    questions = shop.questions(300)
    queries = list(map(keywords, questions))
    time_searches(engine.search, queries)
    with memactor.open(store) as memory:
        recall(memory, "wake the bank")
        seconds = take_turns(
            3,
            {
                "memactor, recall": partial(time_searches, partial(recall, memory), questions),
                "memactor, BM25 stage": partial(
                    run_job, "bm25", store=store, bank=BANK, queries=queries
                ),
                "tantivy": partial(time_searches, engine.search, queries),
            },
        )
    whole, stage, theirs = figures = [Figure.of_calls(*each) for each in seconds.items()]
    rows = [
        Row(work, ours.median / theirs.median, "times tantivy's time", "at most", 2)
        for work, ours in [
            (f"Recall, {shop.large:,} items, against plain BM25", whole),
            (f"BM25 stage, {shop.large:,} items", stage),
        ]
    ]
    return Outcome(rows, figures)
