"""Values are shown whole, and links, searches and dates lead where they should."""

import re

from playwright.sync_api import expect

LONG = 1234567890123456789


def test_a_long_integer_keeps_every_digit(server, visit, page, card):
    server.call("set_fact", bank="team", subject="acme", name="account", value=LONG)
    note = {"content": {"order": LONG}, "metadata": {"row": -LONG}}
    (item,) = server.call("append", bank="team", items=[note])["ids"]
    visit(server, "facts", bank="team", item=item)
    expect(card("Facts").locator(".text")).to_have_text([str(LONG)])
    expect(card("Item")).to_contain_text(f'"order": {LONG}')
    expect(card("Item")).to_contain_text(f'"row":-{LONG}')


def test_grants_and_json_output_are_readable(server, agent, visit, card):
    agent("scout")
    for output in ({"plan": {"steps": [1, 2]}}, [{"a": 1}], LONG, False):
        server.call("log_event", bank="team", cycle="c1", type="step", output=output)
    visit(server, "events", bank="team")
    expect(card("Audit trail").locator(".text")).to_have_text(
        ["grantee: scout", 'plan: {"steps":[1,2]}', '[{"a":1}]', str(LONG), "false"]
    )


def test_a_link_reaches_a_late_hit(server, visit, card):
    server.call("append", bank="team", items=[{"content": f"pump {n}"} for n in range(60)])
    hit = server.call("recall", bank="team", query="pump", k=50)["hits"][30]
    visit(server, "ledger", bank="team", query="pump", item=hit["item"]["id"])
    expect(card("Items").locator("[aria-current]")).to_be_in_viewport()


def test_a_link_reaches_a_folded_turn(server, page, visit, card):
    turns = [{"role": "user", "content": f"Crate {number} is loaded."} for number in range(200)]
    ids = server.call("add_messages", bank="dock", session="shift", messages=turns)["ids"]
    server.call("compact", bank="dock", budget=1000)
    assert ids[70] not in server.call("pressure", bank="dock", session="shift")["roots"]
    visit(server, "ledger", bank="dock", item=ids[70])
    card("Item").get_by_role("link", name="shift").click()
    turn = card("Summary graph").locator("[aria-current]")
    expect(turn).to_contain_text("Crate 70 is")
    expect(turn).to_be_in_viewport()


def test_sessions_are_searched_beyond_the_first_page(server, page, visit, card):
    for start in (0, 600):
        notes = [{"content": "x", "session": f"Chat-{start + n:04}"} for n in range(600)]
        server.call("append", bank="team", items=notes)
    visit(server, "sessions", bank="team", session="Chat-0000", tab="summaries")
    page.get_by_label("Find a session").fill("chat-1177")
    page.keyboard.press("Enter")
    expect(card("Sessions").locator(".name")).to_have_text(["Chat-1177"])


def test_typing_a_date_is_one_step_back(server, page, visit, card):
    notes = [{"content": "old", "time": "2020-03-04T10:00:00Z"}, {"content": "new"}]
    server.call("append", bank="team", items=notes)
    visit(server, "ledger", bank="team")
    lines = card("Items").locator(".text")
    page.get_by_label("Before").press_sequentially("01152021")
    expect(page).to_have_url(re.compile("until=2021-01-15"))
    page.keyboard.press("ArrowUp")
    expect(page).to_have_url(re.compile("until=2022-01-15"))
    expect(lines).to_have_text(["old"])
    page.go_back()
    expect(lines).to_have_text(["new", "old"])
    expect(page.get_by_label("Before")).to_have_value("")


def test_intact_says_when(server, page, visit, card):
    server.call("append", bank="team", items=[{"content": "hello"}])
    page.clock.set_fixed_time("2025-07-25T10:00:00Z")
    visit(server)
    expect(card("Chain")).to_contain_text("Intact1 record verified at 2025-07-25 10:00:00")


def test_no_view_is_wider_than_a_phone(server, agent, page, visit, card):
    hello = [{"role": "user", "content": "unbroken" * 40}]
    server.call("sync", agent("scout"), bank="team", session="s", messages=hello, budget=4000)
    page.set_viewport_size({"width": 390, "height": 800})
    visit(server)
    for view, title in [("Sessions", "Prompt"), ("Timeline", "Timeline"), ("Ledger", "Items")]:
        page.get_by_role("link", name=view, exact=True).click()
        expect(card(title)).to_contain_text("unbroken")
        assert page.locator("main").evaluate("main => main.scrollWidth") <= 390
