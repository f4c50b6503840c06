"""Who wrote and read what, the state of tasks, and lineage."""

from playwright.sync_api import expect


def note(server, text, token=None, **fields):
    item = {"content": text, **fields}
    return server.call("append", token or server.token, bank="team", items=[item])["ids"][0]


def test_it_shows_who_wrote_and_read_what(serve, page, visit, card):
    server = serve("--set", "audit.keep_events=true")
    for name in ("scout", "writer"):
        server.call("grant", bank="team", grantee=name, role="write")
    server.call("append", bank="team", agent="scout", items=[{"content": "The crane is down"}])
    visit(server, "timeline", bank="team")
    server.call("recall", bank="team", agent="writer", query="crane")
    events = card("Timeline").locator(".event")
    expect(events.first).to_contain_text("writerread 1 itemrecall")
    expect(events.first).to_contain_text("The crane is down")
    expect(events.nth(1)).to_contain_text("scoutwrote 1 note")
    expect(card("Timeline")).not_to_contain_text("keep_events")

    own = events.filter(has_text="ownerread")
    page.get_by_label("Dashboard's reads").check()
    expect(own.first).to_be_visible()
    page.get_by_label("Dashboard's reads").uncheck()
    expect(own).to_have_count(0)

    page.get_by_label("Agent").fill("scout")
    page.keyboard.press("Enter")
    expect(events.locator(".agent")).to_have_text(["scout"])

    hello = [{"role": "user", "content": "Hello"}]
    server.call("sync", bank="team", agent="scout", session="s", messages=hello, budget=500)
    page.get_by_role("link", name="was given a prompt").click()
    expect(card("Prompt").locator(".message .text")).to_have_text(["Hello"])


def test_it_pages_backwards_and_says_how_to_keep_reads(server, page, visit, card):
    for number in range(45):
        note(server, f"reading {number}")
    visit(server, "timeline", bank="team")
    lines = card("Timeline").locator(".text")
    expect(lines).to_have_text([f"reading {number}" for number in range(44, 4, -1)])
    expect(card("Timeline")).to_contain_text("--set audit.keep_events=true")
    page.get_by_role("link", name="Older").click()
    expect(lines).to_have_text([f"reading {number}" for number in range(4, -1, -1)])
    page.get_by_role("link", name="this call").first.click()
    expect(lines).to_have_text(["reading 4"])


def test_a_task_is_followed_through_a_lapse_until_it_is_done(server, agent, page, visit, card):
    first, second = agent("first"), agent("second")
    note(server, "Check the crane")
    visit(server, "timeline", bank="team")
    held = server.call("claim", first, bank="team", lease_seconds=600)["claim"]
    expect(card("Tasks")).to_contain_text("claimedfirstattempt 1Check the crane")
    server.call("renew_claim", first, bank="team", claim=held, lease_seconds=0.05)
    held = server.call("claim", second, bank="team", wait_ms=20_000)["claim"]
    server.call("release_claim", second, bank="team", claim=held)
    held = server.call("claim", second, bank="team")["claim"]
    server.call("release_claim", second, bank="team", claim=held, done=True)
    expect(card("Tasks")).to_contain_text("donesecondattempt 3")
    expect(card("Timeline").locator(".event")).to_contain_text(
        ["secondfinished", "secondgave a task up", "A lease ran out", "firstrenewed", "firstclaim"]
    )
    page.get_by_label("State").select_option("open")
    expect(card("Tasks")).to_contain_text("No task is open")
    page.get_by_role("link", name="Events").click()
    page.get_by_label("Type").select_option("lapse")
    expect(card("Live events").locator(".badge")).to_have_text(["lapse"])


def test_lineage_is_a_graph_with_authors(server, agent, visit, card):
    crane = note(server, "The crane is down", agent("scout"))
    tide = note(server, "The tide is low")
    late = note(server, "We are late", agent("writer"), derived_from=[crane, tide])
    plan = note(server, "Reroute", agent("planner"), derived_from=[late, crane])
    visit(server, "ledger", bank="team", item=late)
    expect(card("Lineage").locator(".agent")).to_have_text(["scout", "owner", "writer", "planner"])
    edges = card("Lineage").locator("path")
    drawn = edges.evaluate_all("all => all.map(({dataset}) => [dataset.from, dataset.to])")
    assert sorted(drawn) == sorted([[crane, late], [tide, late], [late, plan], [crane, plan]])
    card("Lineage").get_by_text("Reroute").click()
    expect(card("Item")).to_contain_text("Reroute")
