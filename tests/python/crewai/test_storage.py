import asyncio
import copy
import re
from datetime import datetime, timedelta
from pathlib import Path

import memactor
import pytest
from crewai import Agent, BaseLLM, Crew, Memory, Task
from crewai.memory.storage.backend import EmbeddingDimensionMismatchError, StorageBackend
from crewai.memory.types import MemoryRecord
from crewai.tools import tool
from memactor.adapters.crewai import MemactorStorage

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

WORDS = ["order", "lyon", "paris", "code", "tea"]
DAY = datetime(2026, 1, 10, 8, 30)


def embed(texts):
    return [[0.01, *(float(word in text.lower()) for word in WORDS)] for text in texts]


@tool
def track(order: str) -> str:
    """Tells where an order is."""
    return f"Order {order} is in Lyon."


class Clerk(BaseLLM):
    prompts: list = []  # noqa: RUF012

    def call(self, messages, *arguments, **options):
        self.prompts.append("\n".join(each["content"] for each in messages))
        if found := re.search(r"Observation: (Order .*)", self.prompts[-1]):
            return f"Thought: I know it.\nFinal Answer: {found[1]}"
        return 'Thought: I will look.\nAction: track\nAction Input: {"order": "AB1000"}'


class Analyst(BaseLLM):
    """Answers the memory's own questions, each by the shape of reply that it asks for."""

    def supports_function_calling(self):
        return True

    def call(self, messages, *arguments, response_model=None, **options):
        asked = messages[-1]["content"]
        if response_model.__name__ == "ExtractedMemories":
            return response_model(memories=re.findall(r"Order \w+ is in \w+\.", asked)[:1])
        if response_model.__name__ == "ConsolidationPlan":
            (known,) = set(re.findall(r"[0-9a-f-]{36}", asked))
            merge = {
                "action": "update",
                "record_id": known,
                "new_content": "Order is still in Lyon.",
            }
            return response_model(actions=[merge], insert_new=False)
        if response_model.__name__ == "MemoryAnalysis":
            return response_model(suggested_scope="/orders", categories=["shipping"])
        return response_model()


def memory_on(memory):
    return Memory(storage=MemactorStorage(memory), embedder=embed, llm=Analyst(model="scripted"))


def run_crew(memory):
    clerk, remembered = Clerk(model="scripted"), memory_on(memory)
    agent = Agent(role="clerk", goal="Track orders", backstory="Careful.", llm=clerk, tools=[track])
    task = Task(description="Is order AB1000 in Lyon?", expected_output="A city", agent=agent)
    output = Crew(agents=[agent], tasks=[task], memory=remembered).kickoff()
    remembered.close()
    assert output.raw == "Order AB1000 is in Lyon."
    return clerk.prompts[0]


def test_a_crew_goes_through_tools_a_restart_and_a_consolidation(tmp_path):
    with memactor.open(tmp_path / "store.db") as memory:
        assert "Order AB1000 is in Lyon." not in run_crew(memory)
    with memactor.open(tmp_path / "store.db") as memory:
        assert "Order AB1000 is in Lyon." in run_crew(memory)
        (record,) = MemactorStorage(memory).list_records()
        assert (record.content, record.categories) == ("Order is still in Lyon.", ["shipping"])


def test_one_memory_shows_bob_nothing_of_alices(memory):
    shared = memory_on(memory)
    shared.scope("/users/alice").remember("The code is zebra.")
    shared.remember("The tea is green.", scope="/team", source="alice", private=True)
    for depth in ("shallow", "deep"):
        found = shared.recall("code", scope="/users/alice", depth=depth)
        assert [each.record.content for each in found] == ["The code is zebra."]
        assert shared.recall("tea", scope="/team", source="alice", depth=depth)
        assert shared.recall("tea", scope="/team", source="bob", depth=depth) == []
        for scope in ("/users/bob", "/users/ali"):
            assert shared.recall("code", scope=scope, depth=depth) == []
    shared.close()


def record(name, content, scope, days=0, **more):
    moment = DAY + timedelta(days=days)
    (vector,) = embed([content])
    return MemoryRecord(
        id=name, content=content, scope=scope, embedding=vector, created_at=moment, **more
    )


RECORDS = [
    record("a", "Order in Lyon", "/ops", 2, categories=["x", "y"], metadata={"n": {"m": None}}),
    record("b", "Order in Paris", "/ops/north", 0, categories=["y"], source="mia", private=True),
    record("c", "Order of tea", "/ops2", 1, importance=0.9, metadata={"n": 1}),
    MemoryRecord(id="d", content="No vector", created_at=DAY - timedelta(days=1)),
]


@pytest.fixture
def storage(memory):
    backend = MemactorStorage(memory)
    asyncio.run(backend.asave(RECORDS))
    return backend


def test_records_come_back_unchanged(storage):
    assert isinstance(storage, StorageBackend)
    assert [copy.deepcopy(storage).get_record(each.id) for each in RECORDS] == RECORDS
    assert storage.get_record("unknown") is None
    assert [each.id for each in storage.list_records(limit=2, offset=1)] == ["c", "b"]


def test_search_scores_by_cosine_and_filters(storage):
    def found(**options):
        hits = asyncio.run(storage.asearch(embed(["order lyon"])[0], **options))
        return {each.id: round(score, 2) for each, score in hits}

    assert found() == {"a": 1, "b": 0.5, "c": 0.5}
    assert found(limit=1) == found(min_score=0.6) == {"a": 1}
    assert found(scope_prefix="/ops/") == found(categories=["y", "z"]) == {"a": 1, "b": 0.5}
    assert found(metadata_filter={"n": 1}, limit=1) == found(scope_prefix="/ops2") == {"c": 0.5}
    with pytest.raises(EmbeddingDimensionMismatchError):
        storage.search([1.0, 0.0])
    with pytest.raises(EmbeddingDimensionMismatchError):
        storage.save([MemoryRecord(content="Narrow", embedding=[1.0])])


def test_filters_apply_before_the_nearest_are_chosen(storage):
    crowd = [record(f"near{n}", "Order in Lyon", "/ops", metadata={"n": 2}) for n in range(1001)]
    storage.save(crowd)

    def found(**options):
        return [each.id for each, _ in storage.search(embed(["order lyon"])[0], **options)]

    assert found(categories=["y", "z"]) == ["a", "b"]
    assert found(metadata_filter={"n": 1}) == ["c"]
    assert found(metadata_filter={"n": None}) == ["b"]
    assert found(metadata_filter={"n": {"m": None}}, categories=["x"]) == ["a"]
    assert storage.delete(record_ids=[each.id for each in crowd]) == 1001
    assert storage.count() == 4


def test_a_metadata_filter_is_pythons_equality(memory):
    values = [1, 1.0, True, 0, "1", "é", "e\u0301", [1], [], [[1.0]], {"m": 1}, {"m": 1.0}, {}]
    values += [None, {"$gt": 0}, "x" * 300, "two\nlines", 2**62]
    given = [{}, {"n.m": 1}, {"": 1}, {"$or": 1}, *({"n": each} for each in values)]
    storage = MemactorStorage(memory)
    storage.save([record(str(n), "tea", "/", metadata=each) for n, each in enumerate(given)])
    for wanted in [*given, {"n.m": None}, {"n": (1,)}, {"n": DAY}, {"n": 10**30}]:
        passing = {
            str(n) for n, each in enumerate(given) if all(each.get(k) == wanted[k] for k in wanted)
        }
        for limit in (1, 100):
            hits = storage.search(embed(["tea"])[0], metadata_filter=wanted, limit=limit)
            found = {each.id for each, _ in hits}
            assert found <= passing and len(found) == min(limit, len(passing)), wanted


def test_scopes_are_described(storage):
    assert storage.list_scopes() == ["/ops", "/ops2"]
    assert storage.list_categories("/ops") == {"x": 1, "y": 2}
    assert (storage.count(), storage.count("/ops"), storage.count("/op")) == (4, 2, 0)
    assert storage.get_scope_info("/ops/").model_dump() == {
        "path": "/ops",
        "record_count": 2,
        "categories": ["x", "y"],
        "oldest_record": DAY,
        "newest_record": DAY + timedelta(days=2),
        "child_scopes": ["/ops/north"],
    }


@pytest.mark.parametrize(
    ("conditions", "left"),
    [
        ({}, ""),
        ({"record_ids": []}, "abcd"),
        ({"record_ids": ["a", "c"], "scope_prefix": "/ops"}, "bcd"),
        ({"categories": ["y"]}, "cd"),
        ({"older_than": DAY + timedelta(days=1)}, "ac"),
        ({"metadata_filter": {"n": 1}}, "abd"),
    ],
)
def test_delete_takes_what_meets_every_condition(storage, conditions, left):
    assert asyncio.run(storage.adelete(**conditions)) == 4 - len(left)
    assert "".join(sorted(each.id for each in storage.list_records())) == left


def test_a_deleted_record_leaves_no_version_in_the_file(storage, tmp_path):
    def files():
        return b"".join(each.read_bytes() for each in tmp_path.glob("store.db*"))

    storage.update(record("a", "Order of a zebra", "/moved"))
    assert [each.id for each in storage.list_records("/ops")] == ["b"]
    assert all(each.content != "Order in Lyon" for each, _ in storage.search(RECORDS[0].embedding))
    assert b"Lyon" in files()
    storage.reset("/moved")
    assert b"Lyon" not in files() and b"zebra" not in files() and storage.count() == 3


def test_a_delete_reaches_what_was_retracted_and_spares_what_has_moved(memory, tmp_path):
    def files():
        return b"".join(each.read_bytes() for each in tmp_path.glob("store.db*"))

    storage = MemactorStorage(memory)
    assert storage.delete() == 0
    storage.save([record("a", "Order in Lyon", "/ops"), record("b", "Order in Paris", "/ops")])
    storage.save([record("a", "A zebra", "/ops"), record("c", "A heron", "/ops")])
    memory.retract("crewai", ids=[each.id for each in memory.list("crewai").items[-2:]])
    storage.update(record("b", "Order of tea", "/moved"))
    assert b"zebra" in files() and b"heron" in files()
    assert storage.delete("/ops") == 1
    assert not any(word in files() for word in (b"Lyon", b"zebra", b"heron"))
    assert [each.id for each in storage.list_records()] == ["b"] and b"Paris" in files()


def test_the_example_in_the_manual_runs(tmp_path, monkeypatch):
    page = (Path(__file__).parents[3] / "docs/reference/adapters.md").read_text()
    blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    (example,) = [each for each in blocks if "adapters.crewai" in each]
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(blocks[0] + example, names)
    with names["memory"] as memory:
        assert memory.call("status")["items"] == 1
