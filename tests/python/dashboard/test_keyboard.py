"""Use without a pointer, and the themes."""

from playwright.sync_api import expect


def test_search_and_inspection_need_only_keys(server, page, visit, card):
    texts = ["The north gate jams", "The south gate is fine", "Lunch is at noon"]
    server.call("append", bank="team", items=[{"content": text} for text in texts])
    visit(server)
    keys = page.keyboard
    keys.type("/north gate\n")
    rows = card("Items").locator(".row")
    expect(rows.locator(".text")).to_have_text(texts[:2])
    for key in ("Escape", "j", "ArrowDown"):
        keys.press(key)
    expect(rows.nth(1)).to_be_focused()
    expect(rows.nth(1)).to_have_css("outline-style", "solid")

    keys.press("Enter")
    expect(card("Item")).to_contain_text(texts[1])
    keys.press("i")
    expect(page.get_by_role("complementary")).to_be_focused()
    keys.press("Escape")
    expect(card("Item")).to_be_hidden()
    expect(rows.nth(1)).to_be_focused()

    keys.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Search the ledger")
    keys.press("Escape")
    keys.press("4")
    expect(card("Facts")).to_be_visible()


def test_the_graph_and_the_chart_are_walked_with_arrows(server, page, visit, card):
    turns = [{"role": "user", "content": f"Crate {number} is loaded."} for number in range(200)]
    server.call("add_messages", bank="dock", session="shift", messages=turns)
    server.call("compact", bank="dock", budget=1000)
    visit(server, "sessions", bank="dock")
    columns = card("Summary graph").locator(".column")
    columns.first.locator(".node").first.press("Enter")
    expect(columns).to_have_count(2)
    for key in ("ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(columns).to_have_count(3)
    for key in ("ArrowRight", "j", "Enter"):
        page.keyboard.press(key)
    expect(card("Item")).to_contain_text("Crate 1 is loaded.")

    points = server.call("pressure", bank="dock", session="shift")["points"]
    page.get_by_role("slider").press("Home")
    page.keyboard.press("ArrowRight")
    expect(card("Token pressure")).to_contain_text(f"seq {points[1]['seq']} ·")


def test_writes_made_during_a_pause_show_on_resuming(server, page, visit, card):
    server.call("append", bank="team", items=[{"content": "first"}])
    visit(server)
    page.keyboard.press("p")
    expect(page.get_by_role("button", name="Paused")).to_be_visible()
    server.call("append", bank="team", items=[{"content": "second"}])
    page.keyboard.press("p")
    expect(card("Live events")).to_contain_text("seq 2")
    expect(card("Latest items")).to_contain_text("second")


def test_the_theme_follows_the_system_until_one_is_chosen(server, page, visit):
    def is_dark():
        colour = page.locator("body").evaluate("body => getComputedStyle(body).backgroundColor")
        return int(colour.removeprefix("rgb(").partition(",")[0]) < 128

    visit(server)
    assert not is_dark()
    page.emulate_media(color_scheme="dark")
    assert is_dark()
    page.keyboard.press("t")
    assert not is_dark()
    page.reload()
    expect(page.get_by_role("button", name="Theme")).to_be_visible()
    assert not is_dark()
    page.get_by_role("button", name="Theme").click()
    assert is_dark()
