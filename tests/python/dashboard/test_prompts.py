"""A session's prompts, as they were sent."""

import json

import pytest
from playwright.sync_api import expect


def turns(count):
    return [
        {"role": ("user", "assistant")[number % 2], "content": f"Crate {number} is on the quay."}
        for number in range(count)
    ]


def sync(server, messages, budget=4000, **fields):
    return server.call(
        "sync", bank="team", session="shift", messages=messages, budget=budget, **fields
    )


def test_a_prompt_with_a_preview_has_its_true_size(server, page, visit, card):
    call = {"id": "c1", "type": "function", "function": {"name": "read_log", "arguments": "{}"}}
    log = "\n".join(f"line {number}: pump pressure is normal" for number in range(2500))
    sent = sync(
        server,
        [
            {"role": "user", "content": "Read the log."},
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "c1", "content": log},
        ],
    )
    stored = server.call("pressure", bank="team", session="shift")["points"][-1]["live_tokens"]
    assert sent["tokens"] < 4000 < stored
    share = f"{int(sent['tokens'] / 40 + 0.5)}%"

    visit(server)
    expect(card("Token pressure")).to_contain_text(f"The prompt took {share} of budget")
    page.get_by_role("link", name="Sessions").click()
    expect(card("Prompt")).to_contain_text(f"{sent['tokens']:,}tokens sent{share}of budget 4,000")
    expect(card("Prompt").locator(".message .text")).to_contain_text(
        ["Read the log.", "read_log({})", "<preview"]
    )
    expect(card("Left out")).to_contain_text("such as a preview")
    page.get_by_role("button", name="Show as JSON").click()
    assert json.loads(card("Prompt").locator("pre").inner_text())["messages"] == sent["messages"]


def test_a_prompt_is_compared_with_the_same_agents_last(server, agent, page, visit, card):
    alice, bob = agent("alice"), agent("bob")
    first = sync(server, turns(3), token=alice)
    sync(server, turns(5), token=bob)
    visit(server, "sessions", bank="team")
    expect(card("Prompt")).to_contain_text("first prompt")

    last = sync(server, turns(7), token=alice)
    growth = last["tokens"] - first["tokens"]
    expect(card("Prompt")).to_contain_text(f"4 new messages, 0 changed, 0 dropped, +{growth} tok")
    expect(card("Prompt").locator(".prefix")).to_contain_text("ends here · 3 messages")
    expect(card("Prompt").locator(".prefix + .message")).to_contain_text("Crate 3 ")

    page.get_by_role("link", name="its last prompt").click()
    expect(card("Prompt").locator(".message")).to_have_count(3)
    card("Prompts").locator("[aria-current]").press("ArrowRight")
    page.keyboard.press("Enter")
    expect(card("Prompt").locator(".agent")).to_have_text("bob")


@pytest.mark.parametrize(("policy", "why"), [("dag", "summarised"), ("fifo", "over budget")])
def test_what_was_left_out_has_its_reason(server, visit, card, policy, why):
    sync(server, turns(5), budget=1000, policy=policy)
    sent = sync(server, turns(201), budget=1000, policy=policy, explain=True)
    assert {each["reason"] for each in sent["left_out"]} == {why.replace(" ", "_")}
    visit(server, "sessions", bank="team")
    expect(card("Left out")).to_contain_text(f"{why}{len(sent['left_out'])} items")
    first = server.call("get", bank="team", id=sent["left_out"][0]["id"])["item"]
    expect(card("Left out")).to_contain_text(first["content"])


@pytest.mark.parametrize(
    ("form", "message"),
    [
        ("anthropic", {"role": "user", "content": [{"type": "text", "text": "Any news?"}]}),
        ("gemini", {"role": "user", "parts": [{"text": "Any news?"}]}),
    ],
)
def test_a_changed_system_prompt_ends_the_prefix(server, visit, card, form, message):
    sync(server, [message], format=form, system="Be brief.")
    sync(server, [message], format=form, system="Be kind.")
    visit(server, "sessions", bank="team")
    expect(card("Prompt").locator(".message .text")).to_have_text(["Be kind.", "Any news?"])
    expect(card("Prompt")).to_contain_text("The system prompt changed.")
    expect(card("Prompt")).to_contain_text("No message is in a shared prefix")


def test_an_erased_turn_leaves_the_prompt_with_a_warning(server, page, visit, card):
    sync(server, turns(3))
    visit(server, "sessions", bank="team")
    expect(card("Prompt")).to_contain_text("Crate 1 ")
    server.call("forget", bank="team", matching={"pattern": "Crate 1 "})
    expect(card("Prompt")).to_contain_text("not exactly what was sent")
    expect(page.locator("body")).not_to_contain_text("Crate 1 ")


def test_older_prompts_are_paged(server, page, visit, card):
    for count in range(1, 90, 2):
        sync(server, turns(count))
    visit(server, "sessions", bank="team")
    expect(card("Prompts").locator(".bars a")).to_have_count(40)
    page.get_by_role("link", name="Older").click()
    expect(card("Prompts").locator(".bars a")).to_have_count(5)
    page.get_by_role("button", name="Show 6 earlier messages").click()
    expect(card("Prompt").locator(".message")).to_have_count(9)
