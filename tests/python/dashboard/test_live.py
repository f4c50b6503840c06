"""The page follows the store."""

import os
import subprocess
from pathlib import Path

from playwright.sync_api import expect


def test_writes_by_another_process_arrive_and_erased_text_leaves(
    server, command, page, visit, card
):
    visit(server)
    expect(card("No banks yet")).to_be_visible()
    command("append", "--bank", "team", "The pump is leaking")
    expect(card("Latest items")).to_contain_text("The pump is leaking")

    # The page also reloads on a slow timer, so the event itself is the proof of the stream.
    written = command("append", "--bank", "team", "The valve code is 4471")
    expect(card("Live events")).to_contain_text(f"seq {written['seq']}")
    expect(card("Chain")).to_contain_text("2 records verified")
    card("Latest items").get_by_text("4471").click()
    expect(card("Item")).to_contain_text("4471")

    command("forget", "--bank", "team", written["ids"][0])
    expect(card("Live events")).to_contain_text("forget")
    expect(card("Item")).to_contain_text("No readable item")
    expect(page.locator("body")).not_to_contain_text("code is 4471")


def test_a_refresh_keeps_focus_and_unsent_typing(server, command, page, visit, card):
    command("append", "--bank", "team", "first")
    visit(server, "ledger", bank="team")
    rows = card("Items").locator(".row")
    rows.first.focus()
    command("append", "--bank", "team", "second")
    expect(rows).to_have_count(2)
    expect(rows.filter(has_text="first")).to_be_focused()

    page.get_by_role("searchbox").press_sequentially("half a thou")
    command("append", "--bank", "team", "third")
    expect(rows).to_have_count(3)
    expect(page.get_by_role("searchbox")).to_have_value("half a thou")


def test_it_reconnects_and_catches_up_after_a_restart(server, program, command, page, visit, card):
    command("append", "--bank", "team", "before")
    visit(server, "ledger", bank="team")
    server.stop()
    expect(page.get_by_role("button", name="Reconnecting")).to_be_visible()
    command("append", "--bank", "team", "while it was down")
    address = server.url.removeprefix("http://")
    with subprocess.Popen(
        [program, "serve", "--store", server.store, "--listen", address],
        env={
            **os.environ,
            "MEMACTOR_TOKEN": server.token,
            "XDG_CONFIG_HOME": str(Path(server.store).parent),
        },
    ) as again:
        try:
            expect(page.get_by_role("button", name="Live", exact=True)).to_be_visible()
            expect(card("Items")).to_contain_text("while it was down")
        finally:
            again.terminate()


def test_its_own_logged_reads_cause_no_refreshes(serve, command, page, visit, card):
    server = serve("--set", "audit.log_reads=true")
    command("append", "--bank", "team", "only note")
    requests = []
    page.on("request", lambda request: requests.append(request.url.rpartition("/")[2]))
    visit(server)
    expect(card("Latest items")).to_contain_text("only note")
    # The queues are polled whatever happens. A loop would leave no two polls without a read.
    for _ in range(10):
        requests.clear()
        for _ in range(2):
            page.wait_for_event("request", lambda request: request.url.endswith("/load"))
        if "list" not in requests:
            break
    assert "list" not in requests
    assert server.call("status", bank="team")["seq"] > 1
