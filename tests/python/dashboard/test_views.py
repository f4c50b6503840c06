"""What each view shows of a store."""

import sqlite3
from contextlib import closing

from playwright.sync_api import expect


def test_the_ledger_pages_filters_and_marks(server, page, visit, card):
    notes = [{"content": f"reading {number}."} for number in range(120)]
    notes[3] |= {"trust": "verified", "sensitivity": "restricted", "tags": ["audit"]}
    notes[4] |= {"time": "2020-03-04T10:00:00Z"}
    server.call("append", bank="team", items=notes)
    visit(server, "ledger", bank="team")
    rows = card("Items").locator(".row")
    expect(rows).to_have_count(50)
    for link, first in [("Next", 69), ("Next", 19), ("Previous", 69), ("First", 119)]:
        page.get_by_role("link", name=link).click()
        expect(rows.first).to_contain_text(f"reading {first}.")

    page.get_by_label("Trust at least").select_option("verified")
    expect(rows.locator(".text")).to_have_text(["reading 3."])
    expect(rows.get_by_title("Trust: verified")).to_be_visible()
    expect(rows.get_by_title("Sensitivity: restricted")).to_be_visible()
    page.get_by_label("Sensitivity at most").select_option("internal")
    expect(card("Items")).to_contain_text("No item matches")

    page.goto(f"{server.url}/#/ledger?bank=team&until=2021-01-01")
    expect(rows.locator(".text")).to_have_text(["reading 4."])
    expect(page.get_by_label("Trust at least")).to_have_value("")
    page.goto(f"{server.url}/#/ledger?bank=team&tag=audit")
    expect(rows.locator(".text")).to_have_text(["reading 3."])


def test_grep_marks_its_match_and_a_bad_pattern_is_explained(server, page, visit, card):
    server.call("append", bank="team", items=[{"content": "Call F(x"}, {"content": "Call fx"}])
    visit(server, "ledger", bank="team", mode="grep", query="f(x")
    expect(card("Items").locator("mark")).to_have_text(["F(x"])
    page.get_by_label("Way to search").select_option("regex")
    expect(card("Items").get_by_role("alert")).to_contain_text("missing )")


def test_a_rollback_is_previewed_and_its_command_works(server, shell, page, visit, card):
    bank = "the team's"
    claim = server.call("append", bank=bank, items=[{"content": "Acme is insolvent"}])
    derived = {"content": "Stop shipping", "derived_from": claim["ids"]}
    server.call("append", bank=bank, items=[derived, {"content": "Lunch is at noon"}])
    visit(server, "ledger", bank=bank, item=claim["ids"][0])
    expect(card("Lineage").locator(".text")).to_have_text(["Stop shipping"])

    page.get_by_role("button", name="Roll back").click()
    expect(card("Rollback").locator(".text")).to_have_text(["Acme is insolvent", "Stop shipping"])
    assert server.call("status", bank=bank)["items"] == 3

    shell(card("Rollback").locator("pre").inner_text(), MEMACTOR_TOKEN=server.token)
    expect(card("Items").locator(".text")).to_have_text(["Lunch is at noon"])
    expect(card("Lineage")).not_to_contain_text("Stop shipping")


def test_facts_show_their_history_and_their_past(server, page, visit, card):
    for value, year, trust in [
        ("basic", 2020, "user"),
        ("pro", 2021, "user"),
        ("free", 2022, "external"),
    ]:
        fact = {"subject": "acme", "name": "plan", "value": value, "trust": trust}
        server.call("set_fact", bank="crm", valid_from=f"{year}-01-01T00:00:00Z", **fact)
    visit(server, "facts", bank="crm")
    expect(card("Facts").locator(".text")).to_have_text(["pro"])
    card("Facts").get_by_text("pro").click()
    expect(card("History").locator(".text")).to_have_text(["basic", "pro", "free"])
    expect(card("History").locator(".row")).to_contain_text(
        ["superseded", "current", "contradicted"]
    )
    page.get_by_label("As of").fill("2020-06-01")
    expect(card("Facts").locator(".text")).to_have_text(["basic"])


def test_events_are_filtered_and_a_cycle_is_replayed(server, page, visit, card):
    server.call("append", bank="team", items=[{"content": "outside the cycle"}])
    server.call("log_event", bank="team", cycle="c1", type="model_call", tokens_in=900)
    visit(server, "events", bank="team", cycle="c1")
    expect(card("Audit trail").locator(".row")).to_contain_text(["900 in"])
    expect(card("Audit trail").locator(".row")).to_have_count(1)

    server.call("recall", bank="team", query="cycle")
    server.call("append", bank="team", items=[{"content": "later"}])
    expect(card("Live events")).to_contain_text("seq 3")
    expect(card("Live events")).not_to_contain_text("recall")
    page.get_by_label("Include reads").check()
    expect(card("Live events")).to_contain_text("recall")


def test_a_long_chain_is_verified_on_request_and_damage_shows(server, page, visit, card):
    for _ in range(3):
        server.call("append", bank="team", items=[{"content": "an honest reading"}] * 700)
    visit(server)
    expect(card("Queues")).to_contain_text(f"of {server.call('load')['max_pending_requests']:,}")
    expect(card("Chain")).to_contain_text("Not verified yet")
    page.get_by_role("button", name="Verify now").click()
    expect(card("Chain")).to_contain_text("2,100 records verified")

    with closing(sqlite3.connect(server.store, timeout=60)) as store, store:
        store.execute("UPDATE records SET payload = randomblob(length(payload)) WHERE seq = 7")
    page.get_by_role("button", name="Verify now").click()
    expect(card("Chain")).to_contain_text("Broken at seq 7")
