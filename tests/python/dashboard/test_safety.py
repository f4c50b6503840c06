"""Stored text stays text, and a token shows only what it may."""

import json
import os
import subprocess

from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)>"


def test_markup_and_control_characters_are_shown_as_text(server, page, visit, card):
    text = f"{MARKUP} \x1b[2J\x07 pay \u202e001"
    shown = f"{MARKUP} U+001B[2JU+0007 pay U+202E001"
    labels = {"source": MARKUP, "session": MARKUP, "tags": [MARKUP], "metadata": {MARKUP: text}}
    note = server.call("append", bank=MARKUP, cycle=MARKUP, items=[{"content": text, **labels}])
    server.call("set_fact", bank=MARKUP, subject=MARKUP, name=MARKUP, value=text)
    server.call("log_event", bank=MARKUP, cycle=MARKUP, type=MARKUP, output=text)
    visit(server)
    expect(page.get_by_label("Bank")).to_have_text(MARKUP)

    def check(title):
        expect(card(title)).to_contain_text(shown)
        expect(page.locator("main img, aside img")).to_have_count(0)
        assert not set("\x1b\x07\u202e") & set(page.content())

    check("Latest items")
    for view, title in [
        ("Sessions", "Summary graph"),
        ("Facts", "Facts"),
        ("Events", "Audit trail"),
        ("Timeline", "Timeline"),
        ("Ledger", "Items"),
    ]:
        page.get_by_role("link", name=view, exact=True).click()
        check(title)
    card("Items").locator(f"[data-key='{note['ids'][0]}']").click()
    check("Item")


def test_the_policy_forbids_markup_and_nothing_comes_from_elsewhere(server, page, visit):
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    visit(server)
    assert addresses and all(address.startswith(f"{server.url}/") for address in addresses)
    policy = server.request("/", token=None)[1]["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "require-trusted-types-for 'script'" in policy
    assert "unsafe" not in policy


def test_an_agent_sees_only_its_bank_at_its_clearance(server, page, visit, card):
    secret = {"content": "The safe code", "sensitivity": "restricted"}
    server.call("append", bank="board", items=[{"content": "The merger"}])
    server.call("append", bank="field", items=[{"content": "The bridge is out"}, secret])
    server.call("grant", bank="field", grantee="scout", role="read")
    visit(server, token=server.call("create_token", grantee="scout")["token"])
    expect(page.get_by_label("Bank").locator("option")).to_have_text(["field"])
    expect(card("Latest items").locator(".text")).to_have_text(["The bridge is out"])
    expect(card("Queues")).to_contain_text("no right")

    card("Latest items").get_by_text("The bridge is out").click()
    expect(card("Actions")).to_contain_text("no right")
    expect(card("Actions").get_by_role("button")).to_have_count(0)
    expect(card("Item")).to_contain_text("The bridge is out")

    page.goto(f"{server.url}/#/ledger?bank=board")
    expect(card("Items")).to_contain_text("no right")


def test_the_token_leaves_the_address_and_outlives_a_reload(server, page, visit, card):
    server.call("append", bank="team", items=[{"content": "hello"}])
    visit(server)
    assert server.token not in page.url
    page.reload()
    expect(card("Latest items")).to_contain_text("hello")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Access token")).to_be_visible()


def test_signing_in_leads_to_the_linked_view(server, page, card):
    server.call("append", bank="team", items=[{"content": "hello"}])
    page.goto(f"{server.url}/#/ledger?bank=team&query=hello")
    field = page.get_by_label("Access token")
    field.fill("not-the-token")
    field.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("refused")
    field.fill(server.token)
    field.press("Enter")
    expect(card("Items")).to_contain_text("hello")


def test_no_token_is_asked_for_without_authentication(serve, command, page, card):
    command("append", "--bank", "team", "hello")
    page.goto(serve("--no-auth").url)
    expect(card("Latest items")).to_contain_text("hello")
    expect(page.get_by_role("button", name="Sign out")).to_be_hidden()


def test_the_address_that_viz_prints_is_signed_in(program, command, tmp_path, page, card):
    command("append", "--bank", "team", "hello")
    with subprocess.Popen(
        [program, "viz", "--no-open", "--json", "--store", tmp_path / "store.db"],
        stdout=subprocess.PIPE,
        env={**os.environ, "XDG_CONFIG_HOME": str(tmp_path)},
    ) as viz:
        try:
            page.goto(json.loads(viz.stdout.readline())["dashboard"])
            expect(card("Latest items")).to_contain_text("hello")
        finally:
            viz.terminate()
