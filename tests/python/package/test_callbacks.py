"""Python callables as models, as the token counter and as subscribers."""

import asyncio
import queue

import memactor
import numpy as np
import pytest

TURNS = [
    {"role": role, "content": f"Turn {turn} is about topic {turn}. " + "Some more words. " * 20}
    for turn, role in enumerate(["user", "assistant"] * 15)
]
COMPACT = {"session": "chat", "budget": 1500}


def prompt_after_compaction(memory):
    memory.add_messages("team", session="chat", messages=TURNS)
    assert memory.compact("team", **COMPACT).summaries
    return str(memory.context("team", **COMPACT).messages)


def test_a_summariser_writes_the_summaries():
    asked = []

    def summarise(prompt):
        asked.append(prompt)
        return "They went through the topics."

    with memactor.open(":memory:", summariser=summarise) as memory:
        assert "They went through the topics." in prompt_after_compaction(memory)
    assert "topic 0" in asked[0].user and asked[0].system and asked[0].max_tokens > 0


def test_a_coroutine_summariser_runs_on_the_loop_that_opened_the_store():
    loops = set()

    async def summarise(prompt):
        loops.add(asyncio.get_running_loop())
        return "They went through the topics."

    async def main():
        async with memactor.open_async(":memory:", summariser=summarise) as memory:
            assert "went through" in await asyncio.to_thread(
                prompt_after_compaction, memory.blocking
            )
        assert loops == {asyncio.get_running_loop()}

    asyncio.run(main())
    with memactor.open(":memory:", summariser=summarise) as memory:
        assert "went through" in prompt_after_compaction(memory)


@pytest.mark.parametrize(
    ("summariser", "cause"), [(lambda _: 1 / 0, "ZeroDivisionError"), (lambda _: None, "NoneType")]
)
def test_a_failing_summariser_is_logged_and_the_built_in_one_steps_in(summariser, cause, caplog):
    with memactor.open(":memory:", summariser=summariser) as memory:
        assert "<summary" in prompt_after_compaction(memory)
    assert cause in caplog.text


def test_an_embedder_finds_what_shares_no_word():
    def embed(texts):
        return np.array([[1, 0] if "cat" in t or "pet" in t else [0, 1] for t in texts], np.float32)

    embed.name = "pets"
    with memactor.open(":memory:", embedder=embed) as memory:
        memory.append("team", items=[{"content": "a cat"}, {"content": "a car"}])
        assert memory.reindex("team").model == "pets"
        assert memory.recall("team", query="pet").hits[0].item.content == "a cat"


@pytest.mark.parametrize("favourite", ["launch in May", "launch in June"])
def test_a_reranker_decides_between_equals(favourite):
    def rerank(query, texts):
        return np.array([favourite in text for text in texts], np.float32)

    with memactor.open(":memory:", reranker=rerank) as memory:
        memory.append("team", items=[{"content": "launch in May"}, {"content": "launch in June"}])
        assert memory.recall("team", query="launch").hits[0].item.content == favourite


@pytest.mark.parametrize("reranker", [lambda *_: 1 / 0, lambda *_: [], lambda *_: [np.nan] * 2])
def test_a_failing_reranker_leaves_a_warning_and_the_hits(reranker):
    with memactor.open(":memory:", reranker=reranker) as memory:
        memory.append("team", items=[{"content": "launch in May"}, {"content": "launch in June"}])
        reply = memory.recall("team", query="launch")
    assert len(reply.hits) == 2 and "reranker" in reply.warnings[0]


def test_counts_follow_the_token_counter_across_restarts(tmp_path):
    with memactor.open(tmp_path / "store.db", token_counter=lambda text: len(text)) as memory:
        memory.append("team", items=[{"content": "three short words"}])
        assert memory.list("team").items[0].tokens == 17
    with memactor.open(tmp_path / "store.db", token_counter=lambda t: len(t.split())) as memory:
        assert memory.list("team").items[0].tokens == 3


def test_a_failing_token_counter_fails_only_its_request():
    def count(text):
        return -1 if "poison" in text else len(text)

    with memactor.open(":memory:", token_counter=count) as memory:
        with pytest.raises(memactor.Error, match="negative count"):
            memory.append("team", items=[{"content": "poison"}])
        memory.append("team", items=[{"content": "fine"}])
        assert [item.content for item in memory.list("team").items] == ["fine"]


def test_a_subscriber_gets_matching_events_until_it_cancels():
    events = []
    with memactor.open(":memory:", settings={"working.max_items": 1}) as memory:
        with memory.subscribe(events.append, types=["tier_move"], banks=["team"]):
            for bank in ("team", "other"):
                memory.append(bank, items=[{"content": "note", "session": "chat"}] * 2)
        memory.append("team", items=[{"content": "note", "session": "chat"}])
        with pytest.raises(memactor.InvalidArgument, match="did you mean 'write'"):
            memory.subscribe(print, types=["writ"])
    assert [(e.bank, e.from_, e["to"]) for e in events] == [("team", "working", "session")]


def test_a_subscriber_may_read_the_store_cancel_itself_and_close_it():
    seen = queue.Queue()

    def once(event):
        content = memory.get(event.bank, id=event.ids[0]).item.content
        subscription.cancel()
        memory.close()
        seen.put(content)

    with memactor.open(":memory:") as memory:
        subscription = memory.subscribe(once, types=["write"])
        memory.append("team", items=[{"content": "first"}])
        assert seen.get(timeout=60) == "first"


def test_a_subscriber_that_raises_is_logged_and_told_what_it_missed(caplog):
    seen = []

    def fussy(event):
        if event.seq == 1:
            raise ValueError("not this one")
        seen.append(event.type)

    with memactor.open(":memory:") as memory:
        memory.subscribe(fussy, types=["write"])
        for _ in range(2):
            memory.append("team", items=[{"content": "note"}])
    assert seen == ["missed", "write"] and "not this one" in caplog.text
