"""Real conversations, from import to the raw message."""

import json

from playwright.sync_api import expect


def test_a_real_conversation_is_searched_and_its_ranking_explained(
    server, command, data, page, visit, card
):
    command("import", data / "locomo/conv-26.jsonl", "--bank", "talk")
    questions = map(json.loads, (data / "locomo/questions.jsonl").read_text().splitlines())
    query = next(questions)["question"]
    hits = server.call("recall", bank="talk", query=query, k=50)["hits"]
    visit(server)
    expect(card("Tiers")).to_contain_text(f"{server.call('status', bank='talk')['items']}items")

    page.get_by_role("link", name="Ledger").click()
    page.get_by_role("searchbox").fill(query)
    page.get_by_role("button", name="Search").click()
    rows = card("Items").locator(".row")
    expect(rows.first).to_contain_text("#1")
    expect(rows.locator(".text")).to_have_text(
        [hit["item"]["content"][:400] + "…" * (len(hit["item"]["content"]) > 400) for hit in hits]
    )

    rows.nth(1).click()
    why = page.get_by_role("group", name="Why it ranked here")
    expect(why).to_contain_text(f"relevance {hits[1]['relevance']:.3f}")
    signals = hits[1]["signals"]
    expect(why.locator(".signals b")).to_have_text(sorted(signals, key=signals.get, reverse=True))
    expect(card("Item")).to_contain_text(hits[1]["item"]["metadata"]["turn"])


def test_a_summary_opens_down_to_the_raw_message(
    server, command, data, tmp_path, page, visit, card
):
    runs = map(json.loads, (data / "tau-bench/airline.jsonl").read_text().splitlines()[:20])
    messages = max((run["messages"] for run in runs), key=len)[1:]
    transcript = tmp_path / "booking.json"
    transcript.write_text(json.dumps({"messages": messages}))
    command("import", transcript, "--bank", "air")
    small_leaves = ["--set", "compaction.leaf_tokens=600", "--set", "compaction.fan_in=2"]
    command("compact", "--bank", "air", "--budget", 2000, *small_leaves)
    pressure = server.call("pressure", bank="air", session="booking")
    depth = server.call("describe", bank="air", id=pressure["roots"][0])["depth"]
    assert depth > 1

    visit(server)
    page.get_by_role("link", name="Sessions").click()
    now = pressure["points"][-1]
    assert now["live_tokens"] < now["stored_tokens"]
    expect(card("Token pressure")).to_contain_text(f"Live {now['live_tokens']:,}")
    expect(card("Token pressure")).to_contain_text(f"Stored {now['stored_tokens']:,}")

    columns = card("Summary graph").locator(".column")
    level = 0
    while (first := columns.nth(level).locator(".node").first).get_attribute(
        "data-kind"
    ) == "summary":
        first.click()
        level += 1
    assert level > 1
    first.click()
    for _ in ("as clicked", "from the link alone"):
        expect(card("Item")).to_contain_text("Raw message")
        assert json.loads(card("Item").locator("pre").inner_text()) == messages[0]
        expect(columns).to_have_count(level + 1)
        page.reload()
