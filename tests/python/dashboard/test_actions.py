"""Changing items from the page, and the commands that it suggests."""

import json
import os
import subprocess

import pytest
from playwright.sync_api import expect


def texts(server, bank="team"):
    return [item["content"] for item in server.call("list", bank=bank)["items"]]


@pytest.fixture
def rumour(server):
    """The id of a note that shares its transaction with a second, and led to a third."""
    ids = server.call("append", bank="team", items=[{"content": "Rumour"}, {"content": "Lunch"}])
    server.call("append", bank="team", items=[{"content": "Plan", "derived_from": ids["ids"][:1]}])
    return ids["ids"][0]


@pytest.fixture
def press(card):
    return lambda name: card("Actions").get_by_role("button", name=name, exact=True).click()


@pytest.mark.parametrize(
    ("action", "confirmation", "gone", "outcome"),
    [
        ("Retract", "Retract 2 items", ["Rumour", "Plan"], "Retracted 2 items"),
        ("Roll back", "Roll back 3 items", ["Rumour", "Lunch", "Plan"], "Rolled back 3 items"),
        ("Forget", "Erase 2 items for good", ["Rumour", "Plan"], "Erased 2 items"),
    ],
)
def test_a_removal_takes_what_its_preview_showed(
    server, rumour, visit, card, press, action, confirmation, gone, outcome
):
    before = texts(server)
    visit(server, "ledger", bank="team", item=rumour)
    press(action)
    expect(card("Actions").locator(".text")).to_have_text(gone)
    assert texts(server) == before
    press(confirmation)
    expect(card("Actions").get_by_role("status")).to_contain_text(outcome)
    assert texts(server) == [text for text in before if text not in gone]
    expect(card("Items")).not_to_contain_text("Rumour")


def test_a_revision_shows_both_texts_and_what_it_supersedes(
    server, rumour, page, visit, card, press
):
    visit(server, "ledger", bank="team", item=rumour)
    press("Revise")
    page.get_by_label("New text").fill("")
    page.keyboard.type("Put right")
    server.call("append", bank="team", items=[{"content": "Meanwhile"}])
    expect(card("Items")).to_contain_text("Meanwhile")
    press("Preview")
    expect(card("Revision").locator("del, ins, .row .text")).to_have_text(
        ["Rumour", "Put right", "Plan"]
    )
    assert "Rumour" in texts(server)
    press("Save the revision")
    expect(card("Item")).to_contain_text("Put right")
    assert texts(server) == ["Lunch", "Meanwhile", "Put right"]
    expect(card("Lineage").locator(".row").first).to_contain_text("superseded")


def test_a_facts_value_is_revised_as_json_with_every_digit(server, page, visit, card, press):
    server.call("set_fact", bank="team", subject="acme", name="account", value=1)
    (fact,) = server.call("facts", bank="team")["facts"]
    visit(server, "facts", bank="team", item=fact["id"])
    press("Revise")
    page.get_by_label("New JSON").fill("{oops")
    press("Preview")
    expect(card("Actions").get_by_role("alert")).to_contain_text("not JSON")
    page.get_by_label("New JSON").fill("1234567890123456789")
    press("Preview")
    press("Save the revision")
    expect(card("Facts")).to_contain_text("1234567890123456789")
    assert server.call("facts", bank="team")["facts"][0]["value"] == 1234567890123456789


def test_a_preview_that_is_out_of_date_is_not_carried_out(server, rumour, page, visit, card, press):
    visit(server, "ledger", bank="team", item=rumour, preview="forget")
    expect(card("Erasure")).to_contain_text("erase 2 items")
    page.keyboard.press("p")
    server.call("copy", bank="team", ids=[rumour], to="archive")
    press("Erase 2 items for good")
    expect(card("Actions").get_by_role("alert")).to_contain_text("changed since the preview")
    expect(card("Erasure")).to_contain_text("1 item in the bank archive")
    assert "Rumour" in texts(server)


def test_a_writer_is_offered_only_its_own_items(server, agent, rumour, page, visit, card):
    scout = agent("scout")
    server.call("append", scout, bank="team", items=[{"content": "Mine"}])
    visit(server, "ledger", scout, bank="team", item=rumour, preview="forget")
    expect(card("Actions")).to_contain_text("no right")
    card("Items").get_by_text("Mine").click()
    expect(card("Actions").get_by_role("button")).to_have_text(["Revise", "Retract", "Roll back"])


def test_the_servers_refusal_is_shown(server, agent, page, visit, card, press):
    (item,) = server.call("append", bank="team", items=[{"content": "Law", "trust": "verified"}])[
        "ids"
    ]
    token = agent("clerk", "admin")
    request = {"bank": "team", "id": item, "content": "Whim"}
    refusal = json.loads(server.request("/v1/revise", request, token)[2])["error"]["message"]
    visit(server, "ledger", token, bank="team", item=item, preview="revise")
    page.get_by_label("New text").fill("Whim")
    press("Preview")
    press("Save the revision")
    expect(card("Actions").get_by_role("alert")).to_have_text(f"Not done (denied): {refusal}")
    assert texts(server) == ["Law"]


def test_a_command_names_the_file_that_viz_opened(program, shell, tmp_path, page, card):
    store = tmp_path / "the team's $notes.db"
    with subprocess.Popen(
        [program, "viz", "--no-open", "--json", "--store", store.name],
        stdout=subprocess.PIPE,
        cwd=tmp_path,
        env={**os.environ, "XDG_CONFIG_HOME": str(tmp_path)},
    ) as viz:
        try:
            page.goto(json.loads(viz.stdout.readline())["dashboard"])
            shell("cd / && " + card("No banks yet").locator("pre").inner_text())
            card("Latest items").get_by_text("The launch moved").click()
            page.get_by_role("button", name="Retract").click()
            shell("cd / && " + card("Retraction").locator("pre").inner_text())
            expect(card("Latest items")).to_contain_text("no items")
        finally:
            viz.terminate()


@pytest.mark.parametrize("bank", ["-a 'b' $HOME; `c`", "pay\u202e001"])
def test_an_agents_command_names_the_server(server, shell, visit, card, bank):
    server.call("grant", bank=bank, grantee="scout", role="write")
    token = server.call("create_token", grantee="scout")["token"]
    (item,) = server.call("append", token, bank=bank, items=[{"content": "Rumour"}])["ids"]
    visit(server, "ledger", token, bank=bank, item=item, preview="retract")
    expect(card("Retraction")).to_contain_text(f"--store={server.url} ")
    expect(card("Retraction")).to_contain_text("MEMACTOR_TOKEN")
    shell(card("Retraction").locator("pre").inner_text(), MEMACTOR_TOKEN=token)
    assert texts(server, bank) == []
