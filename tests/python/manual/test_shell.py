import json
import re
import sys
from dataclasses import dataclass

import pytest
from claims import claimed
from pages import ROOT, blocks_of
from shell import run_blocks


@dataclass
class Page:
    before: str = ""  # One line of commands, for what the page takes as given.
    fails: tuple = ()  # The start of each command that is meant to fail.
    prints: tuple = ()  # What its comments and prose promise, with … for any text in a line.
    exports: str = ""  # What must reach the collector.


TEAM = 'memactor append --bank team "Acme renewal: revenue is up" --source analyst'
OWN_FILES = f"{sys.executable} {ROOT}/tests/python/manual/own_files.py"

PAGES = {
    "README.md": Page(
        before=OWN_FILES,
        prints=(
            "The launch moved to May",
            "Which kayak",
            "25.2B",
            "valid: true",
            "token: memactor_",
        ),
    ),
    "docs/guide.md": Page(prints=("scout…A forum mentions a merger",)),
    "docs/reference/cluster.md": Page(
        prints=("lease_seconds_left", "The launch moved to May", "banks: 1")
    ),
    "docs/reference/conversations.md": Page(
        prints=("text: Booking ZFA04Y must not be refunded.\n",)
    ),
    "docs/reference/importing.md": Page(
        before=OWN_FILES,
        prints=("Which kayak", "notes/boats.md…shed", "kayak.py", "in the bank already"),
    ),
    "docs/reference/local-models.md": Page(
        before=f"export MEMACTOR_MODELS_FOLDER={ROOT}/build/downloaded-models",
        prints=("The puppy needs a walk",),
    ),
    "docs/reference/mcp.md": Page(
        before="export MEMACTOR_TOKEN=$(openssl rand -hex 24); memactor serve --store team.db",
        prints=("Ada prefers tea",),
    ),
    "docs/reference/recall.md": Page(before=TEAM, prints=("Acme renewal",)),
    "docs/reference/server.md": Page(prints=("The launch moved to May",)),
    "docs/reference/traces.md": Page(
        fails=("memactor get --bank team no-such-id",), exports="0af7651916cd43dd8448eb211c80319c"
    ),
    "docs/reference/trust.md": Page(prints=("valid: true", "tool_run")),
}


def shows(printed, shown):
    return re.search(".*".join(map(re.escape, shown.split("…"))), printed) is not None


def check_output(block, printed):
    """A bare block is a run of printed lines. A JSON block is a field of the last reply."""
    if block.language == "json":
        fields = json.loads(printed.splitlines()[-1]).values()
        assert shows("\n".join(map(json.dumps, fields)), _respelt(block.text)), (block, printed)
    else:
        assert shows(printed, block.text), f"{block} is not in:\n{printed}"


def _respelt(text):
    return json.dumps(json.loads(text)).replace("\\u2026", "…")


@pytest.mark.parametrize("name", sorted({block.page for block in claimed("shell")} | set(PAGES)))
def test_a_page_does_what_it_says(name, newcomer, loopback):
    page = PAGES.get(name, Page())
    blocks = [block for block in claimed("shell") if block.page == name]
    assert blocks
    ran = run_blocks(blocks, newcomer, loopback, page.before)

    assert len(ran.failed) == len(page.fails), (ran.failed, ran.errors)
    assert all(map(str.startswith, ran.failed, page.fails)), (ran.failed, ran.errors)
    for block in claimed("output"):
        if block.page == name:
            check_output(block, ran.printed[block.previous])
    printed = "".join(ran.printed.values())
    assert [each for each in page.prints if not shows(printed, each)] == [], printed
    assert page.exports in json.dumps(loopback.requests)


def test_a_wrong_command_is_noticed_wherever_it_stands(newcomer, loopback):
    wrong = [
        "memactor list --limt 1",
        "found=$(memactor get --bank team nothing --json | jq .)",
        "memactor serve --tls-cert missing.pem",
        "curl http://127.0.0.1:9999/healthz",
    ]
    blocks = list(blocks_of("page", "\n".join(["Text", "```sh", *wrong, "true", "```"])))
    failed = run_blocks(blocks, newcomer, loopback).failed
    assert failed == [loopback.redirect(each) for each in wrong]


def test_a_page_that_names_postgresql_gets_a_database(newcomer, loopback):
    commands = [
        "export MEMACTOR_STORE=postgresql://app@db.example/memory",
        'memactor append --bank team "Kept in the database"',
        "memactor list --bank team --store 'postgres://other.example/memory'",
    ]
    (block,) = blocks_of("page", "\n".join(["Text", "```sh", *commands, "```"]))
    ran = run_blocks([block], newcomer, loopback)
    assert ran.failed == [], ran.errors
    assert "Kept in the database" in ran.printed[block]


@pytest.mark.parametrize("address", ["https://example.com/v1", "http://localhost/", "0.0.0.0:1"])
def test_an_address_that_cannot_be_redirected_is_refused(address, loopback):
    with pytest.raises(ValueError, match="not a loopback address"):
        loopback.redirect(address)
