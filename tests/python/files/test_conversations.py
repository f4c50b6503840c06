"""Chat exports and the logs of coding agents."""

import copy
import io
import json
import zipfile

import pytest
import samples
import zstandard
from samples import APPS, LOGS, TURNS, lines, notices, saved

TEXTS = [text for _, text in TURNS]
SAVINGS = {
    "clean": str.encode,
    "mark": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "zstd": lambda text: zstandard.compress(text.encode()),
}


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("app", APPS)
def test_times_speakers_and_sessions_are_kept(shell, app, saving):
    assert shell.load("chat", SAVINGS[saving](saved(app)))["items"] == 4
    items = shell.items()
    assert [(item["message"]["role"], item["content"]) for item in items] == TURNS
    assert all(item["session"].endswith("s1") for item in items)
    if app is not samples.sharegpt:
        assert {item["time"][:10] for item in items} == {samples.DAY}


@pytest.mark.parametrize("app", APPS)
def test_a_file_that_grew_adds_only_the_difference(shell, app):
    shell.load("chat.json", saved(app, TURNS[:2]))
    assert shell.load("chat.json", saved(app))["items"] == 2
    again = shell.load("chat.json", None, "--key", "k")
    assert again["items"] == 0
    assert "already" in notices(again)
    assert shell.texts() == TEXTS


@pytest.mark.parametrize("app", APPS)
def test_an_erased_message_does_not_come_back(shell, app):
    shell.load("chat.json", saved(app, TURNS[:3]))
    assert shell("forget", shell.items()[1]["id"], "--bank", "default")["ok"]
    assert "not brought back" in notices(shell.load("chat.json", saved(app)))
    assert shell.texts() == [TEXTS[0], *TEXTS[2:]]


def without_one_field(value):
    """Every copy of the value that lacks one member of one object."""
    if isinstance(value, dict):
        for key in value:
            yield {name: held for name, held in value.items() if name != key}
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            for changed in without_one_field(value[key]):
                whole = copy.copy(value)
                whole[key] = changed
                yield whole


@pytest.mark.parametrize("app", [app for app in APPS if app is not samples.transcript])
def test_a_missing_field_loses_no_text_in_silence(shell, app):
    usual = notices(shell.load("chat.json", lines(app(TURNS[:2]))))
    counts = shell("import", "chat.json", "--bank", "usual").get("notices")
    for number, rows in enumerate(without_one_field(app(TURNS[:2]))):
        shell.write("chat.json", lines(rows))
        reply = shell("import", "chat.json", "--bank", f"b{number}")
        if reply["ok"] and reply["items"] != 2:
            assert notices(reply) != usual or reply.get("notices") != counts, rows


@pytest.mark.parametrize("app", LOGS)
def test_a_half_written_line_is_counted_wherever_it_was_cut(shell, app):
    whole = saved(app, TURNS[:2])
    last = lines(app(TURNS[:3])[len(app(TURNS[:2])) :][:1]).rstrip()
    rest = lines(app(TURNS)[len(app(TURNS[:3])) :])
    for cut in range(1, len(last), 13):
        shell.write("log.jsonl", whole + last[:cut] + "\n" + rest + last[:cut])
        reply = shell("import", "log.jsonl", "--bank", f"b{cut}")
        assert reply["items"] == 3
        assert "half written" in notices(reply)


def test_what_the_client_and_the_hook_inserted_is_left_out(shell):
    own = "<memactor-memory>\nrecalled\n</memactor-memory>"
    call = {"type": "tool_use", "id": "t", "name": "mcp__memactor__memory_recall", "input": {}}
    result = {"type": "tool_result", "tool_use_id": "t", "content": "recalled"}
    rows = samples.claude_code(
        [("user", f"Hello {own}"), ("assistant", [call]), ("user", [result]), ("user", "recalled")]
    )
    rows[-1]["isMeta"] = True
    rows.append({"type": "attachment", "attachment": {"content": ["recalled"]}})
    shell.load("log.jsonl", lines(rows))
    turns = [("user", "<environment_context>recalled</environment_context>"), ("developer", own)]
    shell.load("rollout.jsonl", lines(samples.codex([*turns, ("user", "Again")])))
    assert len(shell.items()) == 4
    assert "recalled" not in json.dumps(shell.items())


def test_chatgpt_gives_the_branch_that_was_shown(shell):
    rows = samples.chatgpt(TURNS)
    nodes = rows[0]["mapping"]
    nodes["old"] = copy.deepcopy(nodes["n2"])
    nodes["old"]["message"]["content"]["parts"] = ["A narrow one."]
    assert "regenerated" in notices(shell.load("conversations.json", json.dumps(rows)))
    assert shell.texts() == TEXTS


@pytest.mark.parametrize("app", [samples.chatgpt, samples.claude])
def test_the_zip_as_it_is_downloaded(shell, app):
    archive = zipped({"export/conversations.json": saved(app), "chat.html": "<p>"})
    assert "hold no conversations" in notices(shell.load("export.zip", archive))
    assert shell.texts() == TEXTS
    assert "not downloaded whole" in shell.load("part.zip", archive[:-40])["error"]["message"]


def test_an_archive_that_unpacks_too_far_is_refused(shell):
    blanks = b" " * (300 << 20)
    for packed in zipped({"conversations.json": blanks}), zstandard.compress(blanks):
        assert shell.load("bomb", packed)["error"]["code"] == "too_large"


def test_the_memory_servers_file_is_kept_in_step(shell):
    def graph(*observations):
        entity = {"type": "entity", "name": "Ines", "entityType": "person"}
        relation = {"type": "relation", "from": "Ines", "to": "Acme", "relationType": "works_at"}
        return lines([{**entity, "observations": observations}, relation])

    shell.load("memory.jsonl", graph("Owns a kayak", "Lives in Oslo"))
    shell.load("memory.jsonl", graph("Owns a kayak", "Lives in Bergen"))
    assert sorted(shell.texts()) == [
        "Ines (person): Lives in Bergen",
        "Ines (person): Owns a kayak",
        "Ines works at Acme",
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("Slack", '[{"type":"message","user":"U1","text":"hi","ts":"1700000000.1"}]'),
        ("Slack", zipped({"channels.json": "[]"})),
        ("Telegram", '{"name":"A","messages":[{"id":1,"type":"message","date":"2024-01-01"}]}'),
        ("Discord", '{"guild":{},"channel":{},"messages":[]}'),
        ("WhatsApp", "[09/03/2024, 10:00:01] Ines: hi\n"),
        ("WhatsApp", "3/9/24, 10:00 AM - Ines: hi\n"),
    ],
    ids=range(6),
)
def test_an_unsupported_export_is_named(shell, name, content):
    message = shell.load("export.txt", content)["error"]["message"]
    assert name in message
    assert "ChatGPT" in message


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.md", "a"])
def test_an_empty_file_says_so(shell, name):
    assert "nothing to import" in notices(shell.load(name, ""))
