"""Claude's signed thinking, through every framework that can carry it."""

import json
from dataclasses import dataclass, field

import agents
import memactor
import pytest
from agents.models.chatcmpl_converter import Converter
from agents.testing import ModelStep, ScriptedModel
from google.adk.agents import LlmAgent
from google.adk.models import BaseLlm, LlmResponse
from google.adk.runners import Runner
from google.genai.types import Content, FunctionCall, Part
from haystack import dataclasses as hay
from haystack.components.agents import Agent as HaystackAgent
from haystack.components.generators.chat import MockChatGenerator
from haystack.hooks.compaction import CompactionHook
from haystack.tools import create_tool_from_function
from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.base.llms import types as llama
from llama_index.core.llms.mock import MockFunctionCallingLLM
from memactor.adapters import adk, haystack, langchain, llamaindex
from memactor.adapters.langgraph import MemactorSaver
from memactor.adapters.openai_agents import MemactorSession
from openai.types.chat import ChatCompletionMessage
from scenario import SUMMARY, order_in, question, track

pytestmark = [pytest.mark.anyio, pytest.mark.filterwarnings("ignore")]

BUDGET = 2500
TURNS = 30
THOUGHT = "The order has to be tracked."
ANSWER = "It is in Lyon."


@dataclass
class Seen:
    """A message as the provider gets it."""

    text: str
    rest: object = None
    signatures: list = field(default_factory=list)


class Claude:
    """Signs each answer's thinking, and holds later prompts to Anthropic's rule."""

    def __init__(self):
        self.system = "You track orders."
        self.made_for = {}
        self.prompts = []
        self.broken = []
        self.meanwhile = lambda: None

    def answer(self, messages, system=None):
        """A new signature, and the order to track if one is asked for."""
        said = [system, *((each.text, each.rest) for each in messages)]
        earlier = []
        for index, message in enumerate(messages):
            for signature in message.signatures:
                prefix, thinking = self.made_for[signature]
                lost_only_the_front = not earlier or thinking[-len(earlier) :] == earlier
                if said[: index + 1] != prefix or not lost_only_the_front:
                    self.broken.append((len(self.prompts), signature))
            earlier += message.signatures
        self.prompts.append(messages)
        signature = f"signature{len(self.prompts)}"
        self.made_for[signature] = said, earlier
        self.meanwhile()
        asked = [each.text for each in messages if not each.text.startswith("<memory")][-1]
        return signature, order_in(asked) if asked.startswith("Where is order") else None

    def check(self):
        assert self.broken == []
        assert len(self.prompts) == 2 * TURNS
        assert not any(track("AB1000") in each.text for each in self.prompts[-1])
        # Stripping everything would follow the rule too.
        kept = [sum(len(each.signatures) for each in prompt) for prompt in self.prompts]
        assert sum(count > 0 for count in kept) > TURNS and max(kept) >= 4


def block(signature):
    return {"type": "thinking", "thinking": THOUGHT, "signature": signature}


def langchain_agent(claude, memory, recall):
    def see(message):
        blocks = [] if isinstance(message.content, str) else message.content
        signatures = [each["signature"] for each in blocks if "signature" in each]
        others = [each for each in blocks if "signature" not in each]
        rest = message.type, others, getattr(message, "tool_calls", None)
        return Seen(str(message.text), rest, signatures)

    class Model(BaseChatModel):
        _llm_type = "scripted"

        def bind_tools(self, tools, **options):
            return self

        def _generate(self, messages, stop=None, run_manager=None, **options):
            signature, order = claude.answer([see(each) for each in messages])
            reply = AIMessage([block(signature), {"type": "text", "text": ANSWER}])
            if order:
                call = {"id": order, "name": "track"}
                use = {"type": "tool_use", "input": {"order": order}, **call}
                calls = [{"args": {"order": order}, **call}]
                reply = AIMessage([block(signature), use], tool_calls=calls)
            return ChatResult(generations=[ChatGeneration(message=reply)])

    agent = create_agent(
        Model(),
        [track],
        system_prompt=claude.system,
        checkpointer=MemactorSaver(memory, bank="b"),
        middleware=[langchain.MemactorMiddleware(memory, budget=BUDGET, bank="b", recall=recall)],
    )
    return lambda text: agent.ainvoke({"messages": text}, {"configurable": {"thread_id": "s"}})


def llamaindex_agent(claude, memory, recall):
    def see(message):
        thoughts = [each for each in message.blocks if isinstance(each, llama.ThinkingBlock)]
        rest = message.role, [each for each in message.blocks if each not in thoughts]
        signatures = [each.additional_information["signature"] for each in thoughts]
        return Seen(message.content or "", rest, signatures)

    def respond(messages, **options):
        signature, order = claude.answer([see(each) for each in messages])
        about = {"signature": signature, "type": "thinking"}
        thought = llama.ThinkingBlock(content=THOUGHT, additional_information=about)
        said = llama.TextBlock(text=ANSWER)
        if order:
            arguments = {"order": order}
            said = llama.ToolCallBlock(tool_call_id=order, tool_name="track", tool_kwargs=arguments)
        return llama.ChatMessage(role="assistant", blocks=[thought, said])

    llm = MockFunctionCallingLLM(response_generator=respond)
    agent = FunctionAgent(llm=llm, tools=[track], streaming=False)
    chat = llamaindex.MemactorMemory(memory, "s", budget=BUDGET, bank="b", recall=recall)
    return lambda text: agent.run(text, memory=chat)


def haystack_agent(claude, memory, recall):
    def see(message):
        contents = [
            each for part in message.reasonings for each in part.extra["reasoning_contents"]
        ]
        signatures = [each["reasoning_content"]["reasoning_text"]["signature"] for each in contents]
        text = message.tool_call_result.result if message.tool_call_result else message.text
        return Seen(text or "", (message.role, message.tool_calls), signatures)

    def respond(messages):
        signature, order = claude.answer([see(each) for each in messages])
        content = {"reasoning_text": {"text": THOUGHT, "signature": signature}}
        extra = {"reasoning_contents": [{"reasoning_content": content}]}
        return hay.ChatMessage.from_assistant(
            None if order else ANSWER,
            tool_calls=[hay.ToolCall("track", {"order": order}, order)] if order else None,
            reasoning=hay.ReasoningContent(THOUGHT, extra),
        )

    compactor = haystack.MemactorCompactor(memory, bank="b")
    hook = CompactionHook(compactor, context_window=BUDGET, compact_at=0.7, compact_to=0.5)
    agent = HaystackAgent(
        chat_generator=MockChatGenerator(response_fn=respond),
        tools=[create_tool_from_function(track)],
        hooks={"before_llm": [hook]},
    )

    async def ask(text):
        messages = [hay.ChatMessage.from_dict(each) for each in getattr(claude, "saved", [])]
        reply = await agent.run_async([*messages, hay.ChatMessage.from_user(text)])
        claude.saved = json.loads(json.dumps([each.to_dict() for each in reply["messages"]]))

    return ask


def openai_agents_agent(claude, memory, recall):
    name = "anthropic/claude"

    def see(message):
        signatures = [each["signature"] for each in message.pop("thinking_blocks", ())]
        content = message["content"] or ""
        text = content if isinstance(content, str) else "".join(each["text"] for each in content)
        return Seen(text, message, signatures)

    def respond(call):
        # These are the SDK's own conversions for LiteLLM.
        messages = Converter.items_to_messages(call.input, name, preserve_thinking_blocks=True)
        signature, order = claude.answer([see(each) for each in messages], claude.system)
        function = {"name": "track", "arguments": json.dumps({"order": order})}
        reply = ChatCompletionMessage(
            role="assistant",
            content=None if order else ANSWER,
            tool_calls=[{"id": order, "type": "function", "function": function}] if order else None,
            thinking_blocks=[block(signature)],
        )
        return Converter.message_to_output_items(reply, {"model": name})

    model = ScriptedModel([ModelStep.respond(respond) for _ in range(2)])
    tools = [agents.function_tool(track)]
    agent = agents.Agent("clerk", instructions=claude.system, model=model, tools=tools)
    session = MemactorSession(memory, "s", budget=BUDGET, bank="b", recall=recall)
    config = agents.RunConfig(call_model_input_filter=session.input_filter, tracing_disabled=True)
    return lambda text: agents.Runner.run(agent, text, session=session, run_config=config)


def adk_runner(claude, memory, recall, name="claude"):
    def see(content):
        others = [each for each in content.parts if not each.thought]
        signatures = [each.thought_signature.decode() for each in content.parts if each.thought]
        texts = [each.text or str(each.function_response or "") for each in others]
        said = [each for each in texts if not each.startswith("<memory")]
        return Seen(said[-1], (content.role, [each.model_dump() for each in others]), signatures)

    class Model(BaseLlm):
        async def generate_content_async(self, llm_request, stream=False):
            messages = [see(each) for each in llm_request.contents]
            signature, order = claude.answer(messages, llm_request.config.system_instruction)
            thought = Part(text=THOUGHT, thought=True, thought_signature=signature.encode())
            call = FunctionCall(id=order, name="track", args={"order": order})
            said = Part(function_call=call) if order else Part(text=ANSWER)
            yield LlmResponse(content=Content(role="model", parts=[thought, said]))

    agent = LlmAgent(
        name="clerk",
        model=Model(model=name),
        instruction=claude.system,
        tools=[track],
        before_model_callback=adk.MemactorCallback(memory, budget=BUDGET, recall=recall),
    )
    return Runner(app_name="a", agent=agent, session_service=adk.MemactorSessionService(memory))


def adk_agent(*given, **options):
    runner = adk_runner(*given, **options)
    return lambda text: runner.run_debug(text, user_id="u", session_id="s", quiet=True)


AGENTS = [langchain_agent, llamaindex_agent, haystack_agent, openai_agents_agent, adk_agent]


def test_the_checker_knows_the_rule():
    def broken_by(change):
        claude, messages = Claude(), []
        for text in "abc":
            messages.append(Seen(text))
            messages.append(Seen("ok", signatures=[claude.answer(messages)[0]]))
        change(messages)
        claude.answer(messages)
        return len(claude.broken)

    assert broken_by(lambda messages: None) == 0
    assert broken_by(lambda messages: messages[1].signatures.clear()) == 0
    assert broken_by(lambda messages: messages[3].signatures.clear()) == 1
    assert broken_by(lambda messages: setattr(messages[2], "text", "B")) == 2
    assert broken_by(lambda messages: messages.pop(0)) == 3


@pytest.mark.parametrize("recall", [False, True])
@pytest.mark.parametrize("agent", AGENTS)
async def test_no_turn_breaks_the_rule_through_compactions_and_restarts(store, agent, recall):
    claude = Claude()
    for number in range(TURNS):
        if number % 7 == 6:
            store.restart()
        if number == 3:
            claude.system = "You track parcels."
        if recall:
            note = {"content": f"Order AB{1000 + number} is fragile."}
            bank = "adk/a/u" if agent is adk_agent else "b"
            store.memory.call("append", bank=bank, items=[note])
        await agent(claude, store.memory, recall)(question(number))
    claude.check()
    if agent is haystack_agent:
        stored = [each["content"] for each in store.items("b", kind="message")]
        assert all(stored.count(question(number)) == 1 for number in range(TURNS - 10))


@pytest.mark.parametrize("agent", [langchain_agent, llamaindex_agent, openai_agents_agent])
async def test_summaries_that_arrive_during_a_run_break_nothing(memory, agent):
    def compact():
        if len(claude.prompts) % 10 == 9:
            memory.call("compact", bank="b", session="s", budget=BUDGET // 2)

    claude = Claude()
    claude.meanwhile = compact
    for number in range(TURNS):
        await agent(claude, memory, False)(question(number))
    claude.check()


class Outage:
    """A store whose summariser is down until `end`, so that it first writes stopgaps."""

    def __init__(self, path):
        self.is_over = False
        settings = {"compaction.fresh_tail": 4, "models.breaker_seconds": 0}
        self.memory = memactor.open(path, settings=settings, summariser=self.summarise)

    def summarise(self, prompt):
        if not self.is_over:
            raise ConnectionError("the model is down")
        return SUMMARY

    def compact(self):
        self.memory.call("compact", bank="b", session="s", budget=BUDGET)

    def end(self):
        self.is_over = True
        # With room for everything it folds nothing, and only rewrites.
        self.memory.call("compact", bank="b", session="s", budget=100 * BUDGET)
        items = self.memory.call("list", bank="b", kind="summary", include_hidden=True)["items"]
        assert any(each.get("hidden") == "superseded" for each in items)


@pytest.fixture
def outage(tmp_path):
    made = Outage(tmp_path / "outage.db")
    yield made
    made.memory.close()


@pytest.mark.parametrize("agent", [langchain_agent, llamaindex_agent, openai_agents_agent])
async def test_stopgaps_that_are_rewritten_during_a_run_break_nothing(outage, agent):
    def end_the_outage():
        if len(claude.prompts) == 2 * TURNS - 5:
            assert any(each.text.startswith("<summary") for each in claude.prompts[-1])
            outage.end()

    claude = Claude()
    claude.meanwhile = end_the_outage
    for number in range(TURNS):
        if number == TURNS - 4:
            outage.compact()
        await agent(claude, outage.memory, False)(question(number))
    assert outage.is_over
    claude.check()


def talk_in(chat):
    chat.put(llama.ChatMessage("I have some orders."))
    for number in range(TURNS):
        chat.put(llama.ChatMessage(track(f"AB{number}"), role="assistant"))
        chat.put(llama.ChatMessage(question(number)))


@pytest.mark.parametrize("removal", ["forget", "retract"])
def test_a_llamaindex_run_keeps_a_rewritten_stopgap_only_while_its_sources_stand(outage, removal):
    chat = llamaindex.MemactorMemory(outage.memory, "s", budget=BUDGET, bank="b")
    talk_in(chat)
    outage.compact()
    before = chat.get(input=question(TURNS - 1))
    outage.end()
    assert chat.get(input=question(TURNS - 1)) == before
    answer = outage.memory.call("list", bank="b")["items"][1]
    outage.memory.call(removal, bank="b", ids=[answer["id"]])
    assert chat.get(input=question(TURNS - 1)) != before


def test_a_summary_that_is_retracted_during_a_llamaindex_run_leaves_its_prompt(memory):
    chat = llamaindex.MemactorMemory(memory, "s", budget=BUDGET, bank="b")
    talk_in(chat)
    (summary,) = memory.call("compact", bank="b", session="s", budget=BUDGET)["summaries"]
    assert f'id="{summary}"' in str(chat.get(input=question(TURNS - 1)))
    memory.call("retract", bank="b", ids=[summary])
    assert f'id="{summary}"' not in str(chat.get(input=question(TURNS - 1)))


async def test_what_is_forgotten_during_a_llamaindex_run_leaves_its_prompt(memory):
    chat = llamaindex.MemactorMemory(memory, "s", bank="b")
    chat.put_messages([llama.ChatMessage("My code is zebra."), llama.ChatMessage("Well?")])
    assert chat.get() == chat.get(input="Well?")
    memory.call("forget", bank="b", ids=[memory.call("list", bank="b")["items"][0]["id"]])
    assert "zebra" not in str(chat.get(input="Well?"))


async def test_geminis_thoughts_stay_and_a_deleted_session_leaves_nothing(store):
    gemini = Claude()
    for number in range(TURNS // 2):
        await adk_agent(gemini, store.memory, False, name="gemini")(question(number))
    answers = [each for each in gemini.prompts[-1] if each.rest[0] == "model"]
    assert gemini.broken and all(each.signatures for each in answers)
    await adk_agent(gemini, store.memory, False)(question(TURNS))
    service = adk.MemactorSessionService(store.memory)
    assert len((await service.list_sessions(app_name="a", user_id="u")).sessions) == 1
    await service.delete_session(app_name="a", user_id="u", session_id="s")
    assert store.items("adk/a/u") == []


REDACTED = {"type": "redacted_thinking", "data": "c2ln"}
TEXT = {"type": "text", "text": ANSWER}


def bedrock(**inner):
    return {"type": "reasoning_content", "reasoning_content": inner}


def llama_says(*blocks, **extra):
    blocks = [*blocks, llama.TextBlock(text=ANSWER)]
    return llama.ChatMessage(role="assistant", blocks=blocks, additional_kwargs=extra)


def hay_says(**extra):
    reasoning = hay.ReasoningContent(THOUGHT, extra) if extra else None
    return hay.ChatMessage.from_assistant(ANSWER, meta={"id": 1}, reasoning=reasoning)


@pytest.mark.parametrize(
    ("adapter", "message", "blocks", "bare"),
    [
        *(
            (langchain, AIMessage([given, TEXT], id="a"), [found], AIMessage([TEXT], id="a"))
            for given, found in [
                (block("s"), block("s")),
                (REDACTED, REDACTED),
                ({"type": "non_standard", "value": REDACTED}, REDACTED),
                (
                    {"type": "reasoning", "reasoning": THOUGHT, "extras": {"signature": "s"}},
                    block("s"),
                ),
                (bedrock(text=THOUGHT, signature="s"), block("s")),
                (bedrock(redacted_content=b"sig"), REDACTED),
            ]
        ),
        (
            langchain,
            AIMessage(ANSWER, additional_kwargs={"thinking_blocks": [block("s")], "n": 1}),
            [block("s")],
            AIMessage(ANSWER, additional_kwargs={"n": 1}),
        ),
        (
            langchain,
            AIMessage([block("s"), TEXT], response_metadata={"model_provider": "google_genai"}),
            None,
            None,
        ),
        (langchain, AIMessage([{"type": "reasoning", "reasoning": THOUGHT}, TEXT]), None, None),
        (llamaindex, llama_says(thinking=block("s"), n=1), [block("s")], llama_says(n=1)),
        (llamaindex, llama_says(llama.ThinkingBlock(content=THOUGHT)), None, None),
        (haystack, hay_says(signature="s"), [block("s")], hay_says()),
        (
            haystack,
            hay_says(reasoning_contents=[{"reasoning_content": {"redacted_thinking": "c2ln"}}]),
            [REDACTED],
            hay_says(),
        ),
        (haystack, hay_says(unsigned=True), None, None),
    ],
)
def test_each_integrations_thinking_is_found_and_taken_out(adapter, message, blocks, bare):
    codec = adapter._Codec()
    (wire,) = codec.encode([message])
    assert wire.get("thinking_blocks") == blocks
    assert codec.decode_prompt([wire]) == [message]
    wire.pop("thinking_blocks", None)
    assert (
        codec.decode_prompt([wire]) == codec.decode_prompt([wire], [message]) == [bare or message]
    )
    assert codec.decode([wire]) == [message]


def without_the_field(wires):
    return [{key: each for key, each in w.items() if key != "thinking_blocks"} for w in wires]


def test_a_store_without_the_field_still_matches_and_keeps_its_thinking(store):
    messages = [HumanMessage("Well?"), AIMessage([block("s"), TEXT])]
    wires, where = langchain._Codec().encode(messages), {"bank": "langchain", "session": "s"}
    store.memory.call("add_messages", messages=without_the_field(wires), **where)
    before = store.memory.call("history", **where)["ids"]
    store.memory.call("sync", messages=wires, mode="full", budget=BUDGET, **where)
    assert store.memory.call("history", **where)["ids"] == before
    assert langchain.MemactorChatMessageHistory(store.memory, "s").messages == messages

    messages = [llama.ChatMessage("Well?"), llama_says(thinking=block("s"))]
    wires = without_the_field(llamaindex._Codec().encode(messages))
    store.memory.call("add_messages", messages=wires, bank="llamaindex", session="s")
    before = [each["id"] for each in store.items("llamaindex")]
    llamaindex.MemactorMemory(store.memory, "s").set(messages)
    assert [each["id"] for each in store.items("llamaindex")] == before
