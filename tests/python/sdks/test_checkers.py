"""The type check and the rule checkers notice what they are there for."""

import prompt_rules
import pytest
from provider_rules import broken_rules
from sdk_types import MESSAGE_TYPES, is_valid


def user(*content):
    return {"role": "user", "content": list(content)}


def assistant(*content):
    return {"role": "assistant", "content": list(content)}


def calling(*ids):
    function = {"name": "look", "arguments": "{}"}
    calls = [{"id": each, "type": "function", "function": function} for each in ids]
    return {"role": "assistant", "tool_calls": calls}


def tool(call_id):
    return {"role": "tool", "tool_call_id": call_id, "content": "Found."}


def model(*parts):
    return {"role": "model", "parts": list(parts)}


TEXT = {"type": "text", "text": "Go."}
ASK = user(TEXT)
MARKED = {**TEXT, "cache_control": {"type": "ephemeral"}}
USE = {"type": "tool_use", "id": "t1", "name": "look", "input": {}}
RESULT = {"type": "tool_result", "tool_use_id": "t1"}
SEARCH = {**USE, "type": "server_tool_use", "name": "web_search"}
THOUGHT = {"type": "thinking", "thinking": "Look.", "signature": "c2ln"}
STORED_IMAGE = {"type": "image", "source": {"type": "url", "url": "gs://bucket/file"}}
REASONING = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "c2ln"}
CALL = {"type": "function_call", "id": "fc_1", "call_id": "c1", "name": "look", "arguments": "{}"}
OUTPUT = {"type": "function_call_output", "call_id": "c1", "output": "Found."}
GEMINI_ASK = {"role": "user", "parts": [{"text": "Go."}]}
GEMINI_CALL = {"functionCall": {"name": "look", "args": {}}}
GEMINI_SIGNED = {**GEMINI_CALL, "thought_signature": "c2ln"}
GEMINI_RESULT = {"role": "user", "parts": [{"functionResponse": {"name": "look", "response": {}}}]}
GEMINI_MIXED = {"role": "user", "parts": GEMINI_RESULT["parts"] + GEMINI_ASK["parts"]}


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("openai", user({"type": "text"})),
        ("openai", {"role": "assistant", "tool_calls": [{"id": "c1", "type": "function"}]}),
        ("openai_responses", {"type": "shell_call_output", "call_id": "c1", "output": "Done."}),
        ("openai_responses", {**OUTPUT, "type": "apply_patch_call_output"}),
        ("anthropic", user({**RESULT, "content": [{"type": "text", "text": 1}]})),
        ("anthropic", user({**TEXT, "extra": 1})),
        ("anthropic_beta", assistant({**USE, "input": "{}"})),
        ("gemini", model({"functionCall": {"name": "look", "args": "{}"}})),
    ],
)
def test_the_types_refuse(name, message):
    assert not is_valid(MESSAGE_TYPES[name], message)


@pytest.mark.parametrize(
    ("format", "messages", "problem"),
    [
        ("openai", [ASK, calling("c1"), ASK], "a call has no result"),
        ("openai", [ASK, tool("c1")], "a result has no call"),
        ("openai", [ASK, calling("c1", "c1"), tool("c1"), tool("c1")], "an id is used twice"),
        ("openai", [ASK, calling("c" * 41), tool("c" * 41)], "an id is malformed"),
        ("openai", [ASK, {**assistant(TEXT), "tool_calls": []}], "a list is empty"),
        ("openai_responses", [ASK, CALL], "a call has no result: function_call"),
        ("openai_responses", [ASK, OUTPUT], "a result has no call: function_call_output"),
        ("openai_responses", [ASK, REASONING, ASK], "a reasoning item has no follower"),
        ("anthropic", [assistant(TEXT), ASK], "the first message is not the user's"),
        ("anthropic", [ASK, ASK], "roles do not alternate"),
        ("anthropic", [ASK, assistant(USE), ASK], "a call has no result"),
        ("anthropic", [user(RESULT)], "a result has no call"),
        ("anthropic", [ASK, assistant(USE), user(TEXT, RESULT)], "results do not open a user"),
        ("anthropic", [ASK, assistant(SEARCH), ASK], "a server tool's call has no result"),
        ("anthropic", [user({**TEXT, "text": "\n"})], "a text is blank"),
        ("anthropic", [user(*[MARKED] * 5)], "there are more than four cache marks"),
        ("anthropic", [user(STORED_IMAGE)], "an image is of a kind"),
        ("gemini", [GEMINI_ASK, model(GEMINI_SIGNED), GEMINI_ASK], "a call has no result"),
        ("gemini", [GEMINI_ASK, GEMINI_RESULT], "a result has no call"),
        ("gemini", [GEMINI_ASK, GEMINI_ASK], "roles do not alternate"),
        ("gemini", [GEMINI_ASK, model(GEMINI_SIGNED), GEMINI_MIXED], "text follows results"),
        ("gemini", [GEMINI_ASK, model(GEMINI_CALL), GEMINI_RESULT], "a call of the current turn"),
        ("gemini", [GEMINI_ASK, model()], "a part is empty"),
    ],
)
def test_a_providers_rule_is_checked(format, messages, problem):
    (found,) = broken_rules(format, messages)
    assert found.startswith(problem)


@pytest.mark.parametrize(
    ("format", "history", "prompt"),
    [
        ("anthropic", [assistant(THOUGHT)], [assistant({**THOUGHT, "thinking": "Lo"})]),
        ("anthropic", [ASK, assistant(THOUGHT)], [user(TEXT, TEXT), assistant(THOUGHT)]),
        ("openai", [ASK, assistant(TEXT), ASK], [ASK, ASK]),
        ("openai_responses", [REASONING, CALL, OUTPUT], [CALL, OUTPUT]),
        ("openai_responses", [REASONING, CALL, OUTPUT], [REASONING, assistant(TEXT)]),
        ("gemini", [model(GEMINI_SIGNED)], [model(GEMINI_CALL)]),
    ],
)
def test_a_prompt_is_compared_with_its_history(format, history, prompt):
    def problems(messages):
        yield from prompt_rules.check_signatures(format, messages, history)
        yield from prompt_rules.check_well_formed(format, messages, history)

    assert not list(problems(history))
    assert list(problems(prompt))


def test_a_question_that_is_only_in_a_summary_is_missing():
    prompt = [{"role": "user", "content": '<summary id="1">Where is MK1Q?</summary>'}]
    assert list(prompt_rules.check_question(prompt, "Where is MK1Q?"))


def test_a_prompt_over_its_budget_is_noticed_whatever_it_claims():
    assert list(prompt_rules.check_size({"tokens": 101, "messages": []}, 100))
    long = {"role": "user", "content": "The ferry for MK1Q leaves pier 1 at noon. " * 50}
    assert list(prompt_rules.check_size({"tokens": 100, "messages": [long]}, 100))
