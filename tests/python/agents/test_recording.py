"""What the hook stores."""

import json

import events
import pytest
from developer import CLOSING, OPENING


def test_trust_follows_the_speaker(developer):
    for event in events.each_with("ledgers"):
        assert developer.hook(event) == ""
    developer.hook(events.prompt("Wake up and poll", source="schedule_wakeup"))
    developer.hook(events.prompt("Task from the main agent", agent_id="a1"))

    expected = {
        "Prompt with": "user",
        "Reply with": "inferred",
        "Finding with": "inferred",
        "Output with": "external",
        "Error with": "external",
        "Page with": "external",
    }
    assert {text: developer.item_with(text)["trust"] for text in expected} == expected
    assert [item["trust"] for item in developer.items()].count("user") == 1
    assert len({item["session"] for item in developer.items()}) == 1


def test_a_prompt_stays_as_it_was_typed(developer):
    text = '{"looks": "like JSON"}\r\n\tnaïve ☃ 😀 <b>&amp;</b> --help'
    developer.hook(events.prompt(text))
    assert [item["content"] for item in developer.items()] == [text]


def test_a_credential_reaches_no_file(developer, credential):
    sent = events.each_with(credential)
    for event in sent:
        developer.hook(event)
    developer.run("hook", "claude-code", stdin=f'{{"prompt": "{credential}'.encode())

    assert ["[redacted github_token]" in json.dumps(item) for item in developer.items()] == [
        True
    ] * len(sent)
    assert credential[4:].encode() not in developer.stored_bytes()


def test_cutting_a_long_output_leaves_no_part_of_a_credential(developer, credential):
    for padding in range(0, len(credential), 8):
        printed = "." * padding + f" {credential}" * 2000
        developer.hook(events.shell(f"env # {padding}", printed))
    assert len(developer.items()) == 5
    stored = developer.stored_bytes()
    assert credential[:14].encode() not in stored and credential[-10:].encode() not in stored


def patch(action):
    return f"*** Begin Patch\n*** {action}\n+wombat\n*** End Patch"


@pytest.mark.parametrize(
    ("tool", "arguments", "stored"),
    [
        ("Read", {"file_path": "ROOT/src/pay.csv"}, False),
        ("Read", {"file_path": "ROOT/src/public.csv"}, True),
        ("Read", {"file_path": "ROOT/src/private/notes.txt"}, True),
        ("Write", {"file_path": "ROOT/private/deep/a.txt", "content": "wombat"}, False),
        ("NotebookEdit", {"notebook_path": "ROOT/private/a.ipynb"}, False),
        ("Grep", {"pattern": "w", "path": "ROOT/private"}, False),
        ("read", {"filePath": "../private/notes.txt"}, False),
        ("read", {"filePath": "private/notes.txt"}, True),
        ("Bash", {"command": "cat pay.csv"}, False),
        ("Bash", {"command": "sed -n 1,9p 'last year.csv'|sort"}, False),
        ("Bash", {"command": "wc -l <../private/notes.txt"}, False),
        ("Bash", {"command": "cat main.c"}, True),
        ("Bash", {"command": "cat ../.env"}, False),
        ("apply_patch", {"command": patch("Add File: ../private/new.txt")}, False),
        ("apply_patch", {"patchText": patch("Update File: pay.csv")}, False),
        ("apply_patch", {"command": patch("Update File: main.c")}, True),
    ],
)
def test_ignore_patterns(developer, tool, arguments, stored):
    root = developer.repository
    (root / "private").mkdir()
    (root / ".memactorignore").write_text("# Not for the team.\n*.csv\n!public.csv\n/private/\n")
    arguments = {name: value.replace("ROOT", str(root)) for name, value in arguments.items()}
    developer.hook(events.prompt("Have a look"))
    developer.hook(events.tool(tool, arguments, "wombat") | {"cwd": str(root / "src")})
    developer.hook(events.tool_failure(tool, arguments, "wombat") | {"cwd": str(root / "src")})
    assert len(developer.items()) == (3 if stored else 1)


def test_a_search_loses_the_lines_of_ignored_files(developer):
    (developer.repository / ".memactorignore").write_text("*.csv\n")
    developer.hook(events.shell("grep -rn pay", "src/pay.csv:3:wombat\nsrc/main.c:9:pay();\n"))
    assert "wombat" not in developer.item_with("pay();")["content"]


def test_an_ignore_file_with_a_byte_order_mark_and_crlf(developer):
    (developer.repository / ".memactorignore").write_bytes(b"\xef\xbb\xbf*.csv\r\n*.key\r\n")
    for name in "pay.csv", "door.key", "main.c":
        developer.hook(events.shell(f"cat {name}", "wombat"))
    assert "main.c" in json.dumps(developer.item_with("wombat"))


def test_the_hooks_own_text_is_never_stored(developer):
    developer.hook(events.prompt("Water the wombat first.", session="sunday"))
    brief = developer.hook(events.start())
    assert "wombat" in brief

    for event in events.each_with(f"{brief} and more"):
        developer.hook(event)
    developer.hook(events.prompt(brief))
    developer.hook(events.shell("head log", brief.removesuffix(CLOSING)))
    developer.hook(events.tool("mcp__memactor__memory_recall", {"query": "water"}, "the wombat"))

    assert developer.item_with("wombat")
    assert OPENING not in json.dumps(developer.items())
    assert "and more" in developer.item_with("Prompt with")["content"]
