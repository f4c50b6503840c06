import base64
import operator
import random
from typing import Annotated, TypedDict

import memactor
import pytest
from langgraph.channels import DeltaChannel
from langgraph.channels.transcript import TranscriptChannel
from langgraph.checkpoint.conformance import checkpointer_test, validate
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt
from memactor.adapters.langgraph import MemactorSaver


def thread(name, **more):
    return {"configurable": {"thread_id": name}, **more}


def graph_of(saver, node, channel=operator.add, kind=list, again=lambda state: False):
    builder = StateGraph(TypedDict("State", {"notes": Annotated[kind, channel]}))
    builder.add_node("node", node).add_edge(START, "node")
    builder.add_conditional_edges("node", lambda state: "node" if again(state) else END)
    return builder.compile(checkpointer=saver)


def count(state):
    return {"notes": [len(state["notes"])]}


def extend(notes, batches):
    return [*notes, *(note for batch in batches for note in batch)]


@pytest.mark.anyio
@pytest.mark.parametrize("is_remote", [False, True])
async def test_the_conformance_suite_passes_with_its_optional_parts(memory, serve, is_remote):
    if is_remote:
        server = serve()
        memory = memactor.open(server.url, token=server.token)

    @checkpointer_test(name="memactor")
    async def saver():
        yield MemactorSaver(memory, bank=f"bank{len(memory.call('banks')['banks'])}")

    results = (await validate(saver)).results
    assert [failure for each in results.values() for failure in each.failures] == []
    assert all(each.detected and each.tests_passed for each in results.values())
    assert {"prune", "copy_thread", "delete_for_runs"} <= results.keys()


@pytest.mark.parametrize("kind", [list, str])
def test_500_checkpoints_that_each_add_a_kilobyte_take_a_few_megabytes(store, kind):
    noise = random.Random(1)
    pieces = [base64.b85encode(noise.randbytes(820)).decode() for _ in range(500)]
    left = list(pieces)
    graph = graph_of(
        MemactorSaver(store.memory),
        lambda state: {"notes": [left.pop(0)] if kind is list else left.pop(0)},
        kind=kind,
        again=lambda state: bool(left),
    )
    graph.invoke({"notes": kind()}, thread("t", recursion_limit=600))
    saver = MemactorSaver(store.restart())
    assert len(store.files()) < 6_000_000
    whole = list if kind is list else "".join
    for step in (1, 62, 63, 64, 333, 500):
        (saved,) = saver.list(thread("t"), filter={"step": step})
        assert saved.checkpoint["channel_values"]["notes"] == whole(pieces[:step])


def test_delete_thread_leaves_no_bytes_and_spares_other_threads(store):
    saver = MemactorSaver(store.memory)
    graph = graph_of(saver, count)
    for name in ("alice", "alice/2", "alice#checkpoints"):
        graph.invoke({"notes": [f"secret of {name}"]}, thread(name))
    items = store.items("langgraph", session="alice#checkpoints", tags=["checkpoint"])
    packed = [each["metadata"]["data"].encode() for each in items]
    assert packed and all(each in store.files() for each in packed)
    saver.delete_thread("alice")
    assert not any(each in store.files() for each in packed)
    assert saver.get_tuple(thread("alice")) is None
    left = {each.config["configurable"]["thread_id"] for each in saver.list(None)}
    assert left == {"alice/2", "alice#checkpoints"}
    assert store.memory.call("verify")["valid"]
    assert graph.invoke({"notes": ["anew"]}, thread("alice")) == {"notes": ["anew", 1]}


def test_one_saver_shows_bob_nothing_of_alices(memory):
    graph = graph_of(MemactorSaver(memory), count)
    graph.invoke({"notes": ["alice's"]}, thread("alice"))
    assert graph.invoke({"notes": ["bob's"]}, thread("bob")) == {"notes": ["bob's", 1]}
    assert "alice" not in str(list(graph.get_state_history(thread("bob"))))


def test_an_interrupt_is_resumed_after_a_restart(store):
    def ask(state):
        return {"notes": [interrupt("first?"), interrupt("second?")]}

    graph_of(MemactorSaver(store.memory), ask).invoke({"notes": []}, thread("t"))
    graph = graph_of(MemactorSaver(store.restart()), ask)
    assert graph.invoke(Command(resume="a"), thread("t"))["__interrupt__"][0].value == "second?"
    assert graph.invoke(Command(resume="b"), thread("t")) == {"notes": ["a", "b"]}


@pytest.mark.parametrize("channel", [operator.add, DeltaChannel(extend, snapshot_frequency=5)])
def test_history_and_forks_are_those_of_the_reference_saver(memory, channel):
    def history(saver):
        graph = graph_of(saver, count, channel)
        for turn in range(6):
            graph.invoke({"notes": [f"turn {turn}"]}, thread("t"))
        earlier = list(graph.get_state_history(thread("t")))[6]
        graph.invoke({"notes": ["fork"]}, earlier.config)
        return [(each.values, each.next) for each in graph.get_state_history(thread("t"))]

    assert history(MemactorSaver(memory)) == history(InMemorySaver())


@pytest.mark.parametrize("frequency", [None, 3, 1000])
def test_prune_keeps_the_state(store, frequency):
    channel = DeltaChannel(extend, snapshot_frequency=frequency) if frequency else operator.add
    saver = MemactorSaver(store.memory)
    graph = graph_of(saver, count, channel)
    for turn in range(7):
        before = graph.invoke({"notes": [f"turn {turn}"]}, thread("t"))
    saver.prune(["t"])
    left = len(list(saver.list(thread("t"))))
    assert left == 1 if frequency is None else left < 8 if frequency == 3 else left > 15
    assert graph.get_state(thread("t")).values == before
    assert graph.invoke({"notes": ["more"]}, thread("t"))["notes"] == [*before["notes"], "more", 15]
    with pytest.raises(ValueError, match="strategy"):
        saver.prune(["t"], strategy="keep_none")


def test_a_transcript_channel_is_refused(memory):
    channel = TranscriptChannel(list)
    graph = graph_of(MemactorSaver(memory), lambda state: {"notes": [("ai", "Hi.")]}, channel)
    with pytest.raises(TypeError, match="does not store transcripts"):
        graph.invoke({"notes": [("user", "Hello.")]}, thread("t"))


def test_the_latest_is_the_greatest_id_in_whatever_order_they_are_put(memory):
    source, saver = InMemorySaver(), MemactorSaver(memory)
    graph_of(source, count).invoke({"notes": ["moved"]}, thread("t"))
    for each in source.list(thread("t")):
        saver.put(each.parent_config or thread("t"), each.checkpoint, each.metadata, {})
    assert saver.get(thread("t")) == source.get(thread("t"))


def test_deleting_the_last_run_returns_to_the_one_before(memory):
    saver = MemactorSaver(memory)
    graph = graph_of(saver, count)
    first = graph.invoke({"notes": ["one"]}, thread("t", metadata={"run_id": "r1"}))
    graph.invoke({"notes": ["two"]}, thread("t", metadata={"run_id": "r2"}))
    saver.delete_for_runs(["r2"])
    assert graph.get_state(thread("t")).values == first
    assert graph.invoke({"notes": ["three"]}, thread("t")) == {"notes": ["one", 1, "three", 3]}


def test_pruning_and_deleting_reach_what_was_retracted(memory):
    def hidden():
        return [i.id for i in memory.list("langgraph", include_hidden=True).items if i.hidden]

    saver = MemactorSaver(memory)
    graph_of(saver, count).invoke({"notes": []}, thread("t"))
    memory.retract("langgraph", ids=[memory.list("langgraph", tags=["writes"]).items[0].id])
    assert hidden()
    saver.prune(["t"])
    assert not hidden()
    memory.retract("langgraph", ids=[each.id for each in memory.list("langgraph").items])
    assert hidden()
    saver.delete_thread("t")
    assert not hidden()
