import memactor
import pytest
import scenario
from memactor.adapters.pyagent import MemactorLedger
from pyagent_context.item import ContextItem, Sensitivity, TrustLevel
from pyagent_patterns.base import Agent, Message, MockLLM
from pyagent_patterns.orchestration import Pipeline
from scenario import BUDGET, TURNS, question, track

pytestmark = pytest.mark.anyio


async def test_a_pipeline_goes_through_a_compaction_and_a_restart(store):
    finder = MockLLM([track(f"AB{1000 + number}") for number in range(TURNS + 1)])
    writer = MockLLM(["It is in Lyon."])

    def pipeline(memory):
        ledger = MemactorLedger(memory, "s", budget=BUDGET)
        stages = [Agent("finder", finder), Agent("writer", writer)]
        return Pipeline([each.set_context(ledger) for each in stages])

    for number in range(TURNS):
        await pipeline(store.memory).run(question(number))
    store.await_summary("pyagent")
    await pipeline(store.restart()).run(question(TURNS))
    context = [each.content for each in writer.call_log[-1][:-1]]
    assert scenario.SUMMARY in context[0]
    assert context[-1] == "[inferred, finder] " + track(f"AB{1000 + TURNS}")
    assert memactor.estimate_tokens("\n".join(context)) <= BUDGET
    assert len(MemactorLedger(store.memory, "s").query()) == 2 * (TURNS + 1)
    assert MemactorLedger(store.memory, "bob").to_messages() == []


async def test_items_come_back_and_are_shown_as_labelled_data(store):
    ledger = MemactorLedger(store.memory, "s")
    page = ledger.add(scenario.INJECTION, "web", TrustLevel.EXTERNAL, expires_at=4e9)
    rule = ContextItem("Ship on Fridays.", "boss", 5.25, TrustLevel.VERIFIED, Sensitivity.PUBLIC)
    ledger.append(rule)
    ledger.add("Order tea.", "planner", derived_from=page.id)
    ledger = MemactorLedger(store.restart(), "s")
    assert ledger.query()[:2] == [page, rule]
    assert ledger.query(min_trust=TrustLevel.INFERRED) == [rule]
    shown = ledger.to_messages()[0]
    assert shown.role == "user" and shown.content.startswith("[external, web] ")
    assert "\n[verified]" not in shown.content
    store.memory.call("forget", bank="pyagent", source="web")
    assert ledger.query() == [rule]
    ledger.clear()
    assert b"Fridays" not in store.files()


async def test_a_failure_that_the_agent_swallows_is_logged(memory, caplog):
    agent = Agent("clerk", MockLLM(["Hello."]))
    await agent.set_context(MemactorLedger(memory, "s", agent="stranger")).run([Message.user("Hi")])
    assert "could not read" in caplog.text and "could not add to" in caplog.text
