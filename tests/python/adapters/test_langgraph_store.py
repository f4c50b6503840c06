import time
from datetime import datetime
from typing import TypedDict

import memactor
import pytest
from langgraph.graph import START, StateGraph
from langgraph.store.memory import InMemoryStore
from memactor.adapters.langgraph import MemactorStore
from memactor.adapters.langgraph._matching import satisfies

ROWS = [
    (("users", "alice", "notes"), "a", {"text": "likes green tea", "rank": 1, "tags": ["x"]}),
    (("users", "alice", "notes"), "b", {"text": "owns a boat", "rank": 2, "at": {"city": "Lyon"}}),
    (("users", "alice"), "notes", {"text": "a key like a label", "rank": 3, "none": None}),
    (("users", "alice2"), "a", {"text": "likes black tea", "rank": 4.5}),
    (("teams", "notes"), "long" * 500, {"rank": 5, "text": "茶 \0"}),
]


@pytest.fixture
def both(memory):
    stores = MemactorStore(memory), InMemoryStore()
    for each in stores:
        for row in ROWS:
            each.put(*row)
    return stores


@pytest.mark.parametrize("prefix", [(), ("users",), ("users", "alice"), ("user",)])
def test_searches_agree_with_the_reference_store(both, prefix):
    for wanted in [
        None,
        {"rank": 2},
        {"rank": {"$gt": 1, "$lte": 4.5}},
        {"rank": {"$gte": 3, "$lt": 5, "$ne": 3}},
        {"text": {"$eq": "owns a boat"}},
        {"at": {"city": "Lyon"}},
        {"tags": ["x"]},
    ]:
        ours, theirs = (
            {(item.namespace, item.key): item.value for item in each.search(prefix, filter=wanted)}
            for each in both
        )
        assert ours == theirs


def test_namespaces_agree_with_the_reference_store(both):
    for options in [
        {},
        {"prefix": ("users", "*"), "max_depth": 2},
        {"suffix": ("notes",)},
        {"prefix": ("users",), "suffix": ("*", "*", "notes")},
        {"limit": 2, "offset": 1},
    ]:
        assert both[0].list_namespaces(**options) == both[1].list_namespaces(**options) != []


def test_a_query_puts_its_matches_first_and_pages(both):
    found = both[0].search(("users", "alice"), query="Which teas?")
    assert [each.key for each in found] == ["a", "notes", "b"]
    assert found[0].score > 0 and found[1].score is None
    pages = [both[0].search(("users", "alice"), query="tea", limit=1, offset=n) for n in range(4)]
    assert [each.key for page in pages for each in page] == ["a", "notes", "b"]


def test_a_filter_applies_before_the_best_matches_are_chosen(memory):
    kept = MemactorStore(memory)
    rare = {"text": "tea, among other things", "at": {"city": "Lyon"}, "rank": 7, "day": "May"}
    kept.put(("n",), "rare", rare)
    kept.put(("n",), "no match", {**rare, "text": "coffee"})
    for number in range(1001):
        kept.put(("n",), str(number), {"text": "tea", "rank": 1})
    for wanted in [
        {"at": {"city": "Lyon"}},
        {"rank": {"$gt": 1}},
        {"rank": {"$ne": 1}},
        {"day": {"$gte": "April"}},
    ]:
        found = kept.search(("n",), query="tea", filter=wanted)
        assert [(each.key, bool(each.score)) for each in found] == [
            ("rare", True),
            ("no match", False),
        ]


def test_narrowing_in_the_store_changes_no_filters_meaning(memory):
    deep = {"a": {"b": {"c": {"d": 1}}}}
    values = [1, 1.0, True, 0, 2.5, 2**53 + 1, "1", "10", "b", "é", "e\u0301", "x" * 300, "a\nb"]
    values += [None, [1], ["b"], [], {}, {"m": 1}, {"m": None}, deep, datetime(2026, 1, 2).date()]
    rows = [{}, {"n.m": 1}, {"n": 1, **{f"k{n}": n for n in range(999)}}]
    kept = MemactorStore(memory)
    for number, row in enumerate([*rows, *({"n": each} for each in values)]):
        kept.put(("n",), str(number), row)
    stored = {each.key: each.value for each in kept.search(("n",), limit=100)}
    operands = [*values, "2026-01-02", 2**53, float("inf")]
    tests = [{name: x} for name in ("$eq", "$ne", "$gt", "$gte", "$lt", "$lte") for x in operands]
    for wanted in [*rows, *({"n": each} for each in operands + tests)]:
        found = {each.key for each in kept.search(("n",), filter=wanted, limit=100)}
        assert found == {key for key in stored if satisfies(stored[key], wanted)}, wanted


def test_a_value_from_before_fields_were_copied_is_still_filtered(both, memory):
    for item in memory.list("langgraph-store").items:
        older = {key: value for key, value in item.metadata.items() if key != "fields"}
        assert memory.revise("langgraph-store", id=item.id, metadata=older).changed
    assert [each.key for each in both[0].search((), filter={"at": {"city": "Lyon"}})] == ["b"]


def test_index_chooses_what_is_searched(memory):
    kept = MemactorStore(memory)
    value = {"title": "harbour", "body": "lighthouse"}
    kept.put(("n",), "title", value, index=["title"])
    kept.put(("n",), "nothing", value, index=False)
    assert [each.key for each in kept.search(("n",), query="harbour") if each.score] == ["title"]
    assert not any(each.score for each in kept.search(("n",), query="lighthouse"))
    assert kept.get(("n",), "title").value == kept.get(("n",), "nothing").value == value


def test_an_update_replaces_and_a_delete_erases_every_version(store):
    kept = MemactorStore(store.memory)
    kept.delete(("n",), "k")
    kept.put(("n",), "k", {"text": "first secret"})
    first = kept.get(("n",), "k")
    kept.put(("n",), "k", {"text": "second secret"})
    (second,) = kept.search(("n",), query="secret")
    assert second.value == {"text": "second secret"}
    assert second.created_at == first.created_at < second.updated_at
    assert b"first secret" in store.files()
    kept.delete(("n",), "k")
    assert b"secret" not in store.files()
    assert kept.get(("n",), "k") is None and kept.list_namespaces() == []
    kept.put(("n",), "k", {})
    assert kept.get(("n",), "k").value == {}


def test_a_lifetime_ends_and_a_read_renews_it(store):
    kept = MemactorStore(store.memory, ttl={"default_ttl": 60})

    def expiry():
        return datetime.fromisoformat(store.items("langgraph-store")[0]["expires_at"]).timestamp()

    kept.put(("n",), "k", {"text": "kept"})
    first = expiry()
    assert first == pytest.approx(time.time() + 3600, abs=600)
    item = kept.get(("n",), "k", refresh_ttl=False)
    assert expiry() == first
    assert kept.get(("n",), "k") == kept.get(("n",), "k") == item
    assert expiry() > first
    kept.put(("n",), "k", {"text": "brief"}, ttl=0.001)
    time.sleep(0.1)
    assert kept.get(("n",), "k") is None and kept.search(("n",)) == []
    kept.put(("n",), "k", {"text": "again"})
    assert kept.get(("n",), "k").value == {"text": "again"}


def test_bad_input_is_named_and_changes_nothing(both):
    with pytest.raises(memactor.InvalidArgument, match="object"):
        both[0].put(*ROWS[0][:2], {"text": object()})
    with pytest.raises(ValueError, match=r"\$like"):
        both[0].search((), filter={"text": {"$like": "tea"}})
    assert both[0].get(*ROWS[0][:2]).value == ROWS[0][2]


@pytest.mark.anyio
async def test_a_graph_remembers_across_a_restart_and_keeps_users_apart(store):
    class State(TypedDict):
        user: str
        said: str
        known: list

    async def node(state, runtime):
        known = await runtime.store.asearch((state["user"],), query=state["said"])
        await runtime.store.aput((state["user"],), state["said"], {"said": state["said"]})
        return {"known": [each.value["said"] for each in known]}

    builder = StateGraph(State).add_node(node).add_edge(START, "node")
    graph = builder.compile(store=MemactorStore(store.memory.aio))
    await graph.ainvoke({"user": "alice", "said": "I drink tea"})
    assert (await graph.ainvoke({"user": "bob", "said": "tea?"}))["known"] == []
    graph = builder.compile(store=MemactorStore(store.restart()))
    assert (await graph.ainvoke({"user": "alice", "said": "tea?"}))["known"] == ["I drink tea"]
