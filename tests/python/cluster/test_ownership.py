"""Where work is done, and the clients that can ask for it."""

import queue
import time

import memactor
import pytest
from local_cluster import wait_for
from rig import Rig, events, note


@pytest.fixture(scope="module")
def rig(module_cleanup, program):
    return Rig(
        module_cleanup, program, lease=60, flags=["--set=lifecycle.sweep_interval_seconds=1"]
    )


def test_background_compaction_runs_once_on_the_owner(rig):
    owner = rig.await_routing("chat")
    messages = [
        {"role": role, "content": f"Order {turn} goes to depot {turn * 7}. " * 8}
        for turn in range(40)
        for role in ("user", "assistant")
    ]
    rig.nodes[0].call("add_messages", bank="chat", session="s", messages=messages)

    def prompts():
        return [node.call("context", bank="chat", session="s", budget=2000) for node in rig.nodes]

    wait_for("summaries in every prompt", lambda: all(each["summaries"] for each in prompts()))
    made = wait_for("the compaction's event", lambda: events(owner, "compaction"))
    assert [events(node, "compaction") for node in rig.others(owner)] == [[], []]
    summaries = owner.call("list", bank="chat", kind="summary", limit=1000)["items"]
    assert {each for event in made for each in event["ids"]} <= {each["id"] for each in summaries}
    folded = [
        child
        for summary in summaries
        for child in owner.call("describe", bank="chat", id=summary["id"])["children"]
    ]
    assert len(folded) == len(set(folded)) > 0


def test_a_background_sweep_runs_once_on_the_owner(rig):
    owner = rig.await_routing("brief")
    # A search of several banks is not forwarded, so it wakes the bank on every node.
    for node in rig.nodes:
        node.call("recall", banks=["brief", "other"], query="there")
    item = {"content": "Soon gone", "expires_at": time.time() + 1}
    rig.others(owner)[0].call("append", bank="brief", items=[item])
    wait_for("a sweep", lambda: events(owner, "sweep"))
    assert [len(events(node, "sweep")) for node in (owner, *rig.others(owner))] == [1, 0, 0]


@pytest.mark.parametrize("scheme", ["postgresql", "cluster"])
def test_the_python_package(rig, scheme):
    store = {"postgresql": rig.database.url(), "cluster": rig.url}[scheme]
    with memactor.open(store, settings={"cluster.certificates": rig.certificates}) as memory:
        heard = queue.Queue()
        subscription = memory.subscribe(heard.put, types=["write"], banks=[scheme])
        written = memory.append(scheme, items=note("The launch moved to May"), key="k")
        assert heard.get(timeout=60).transaction == written.transaction
        subscription.cancel()
        assert memory.append(scheme, items=note("The launch moved to May"), key="k") == written

        rig.nodes[1].call("append", bank=scheme, items=note("The launch needs a venue"))
        assert len(memory.recall(scheme, query="launch").hits) == 2
        assert memory.forget(scheme, ids=written.ids).state == "hidden"
        for node in rig.nodes:
            [hit] = node.call("recall", bank=scheme, query="launch")["hits"]
            assert hit["item"]["content"] == "The launch needs a venue"
        with pytest.raises(memactor.Error, match="stranger") as refusal:
            memory.list(scheme, agent="stranger")
        assert refusal.value.code == "denied"
        assert memory.verify(bank=scheme).valid
        assert len(memory.cluster().nodes) == 3


def test_a_new_node_takes_banks_from_the_others_and_moves_no_more(rig):
    for number in range(100):
        rig.nodes[number % 3].call("append", bank=f"bank-{number}", items=note("Hello"))
    before = rig.owners(rig.nodes[0])
    assert set(before.values()) == set(rig.nodes)
    added = rig.add_node()
    after = rig.owners(added)
    moved = [bank for bank in before if after[bank] is not before[bank]]
    assert {after[bank] for bank in moved} == {added}

    def epoch():
        banks = added.call("cluster", limit=1000)["banks"]
        return next(each["epoch"] for each in banks if each["name"] == moved[0])

    old_epoch = epoch()
    assert rig.await_routing(moved[0]) is added
    assert epoch() > old_epoch
