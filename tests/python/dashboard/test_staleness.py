"""Text leaves the page when the right to it does, and a hanging server is noticed."""

import signal

import pytest
from playwright.sync_api import expect


@pytest.fixture
def watching(server, agent, page, visit, card):
    """An agent's page with a note open. It is paused, so no routine refresh can clear it."""
    token = agent("scout", "read", clearance="restricted")
    note = {"content": "The valve code", "sensitivity": "restricted"}
    (item,) = server.call("append", bank="team", items=[note])["ids"]
    visit(server, "ledger", token, bank="team", item=item)
    for title in ("Items", "Item"):
        expect(card(title)).to_contain_text("The valve code")
    page.keyboard.press("p")
    expect(page.get_by_role("button", name="Paused")).to_be_visible()
    return page.locator("body")


def test_a_revoked_grant(server, watching, card):
    server.call("revoke", bank="team", grantee="scout")
    expect(watching).not_to_contain_text("The valve code")
    expect(card("Items")).to_contain_text("no right")


def test_a_grant_that_is_given_again(server, watching, page, card):
    server.call("revoke", bank="team", grantee="scout")
    expect(page.get_by_role("region", name="Items")).to_contain_text("no right")
    page.keyboard.press("p")
    server.call("grant", bank="team", grantee="scout", role="read", clearance="restricted")
    expect(card("Items")).to_contain_text("The valve code")


def test_a_lowered_clearance(server, watching):
    server.call("grant", bank="team", grantee="scout", role="read")
    expect(watching).not_to_contain_text("The valve code")


def test_a_revoked_token(server, watching, page):
    server.call("revoke_token", id=server.call("list_tokens")["tokens"][0]["id"])
    expect(page.get_by_label("Access token")).to_be_visible()
    assert "The valve code" not in page.content()


@pytest.mark.parametrize("keeps_access", [False, True])
def test_an_erased_bank(server, watching, keeps_access):
    if keeps_access:
        server.call("grant", bank="*", grantee="scout", role="read", clearance="restricted")
    server.call("forget", bank="team", all=True)
    expect(watching).not_to_contain_text("The valve code")


def test_a_hanging_server_is_not_called_live(server, page, visit):
    server.call("append", bank="team", items=[{"content": "hello"}])
    visit(server)
    warning = page.get_by_role("alert").filter(has_text="not answering")
    server.process.send_signal(signal.SIGSTOP)
    try:
        expect(page.get_by_role("button", name="Not answering")).to_be_visible()
        expect(warning).to_be_visible()
    finally:
        server.process.send_signal(signal.SIGCONT)
    expect(page.get_by_role("button", name="Live", exact=True)).to_be_visible()
    expect(warning).to_be_hidden()
