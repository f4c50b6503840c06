"""A hook exits with 0 and prints nothing harmful, whatever it meets."""

import json
import random
import socket
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import events
import pytest

QUESTION = events.prompt("Which port does the invoice exporter use?", session="tuesday")


@pytest.mark.parametrize(
    "text",
    [
        b"",
        b"null",
        b"[]",
        b"{}",
        b'{"hook_event_name": "UserPromptSubmit", "prompt": "cut sh',
        b'{"hook_event_name": "Invented", "session_id": "s", "cwd": "/"}',
        b"[" * 100_000,
        random.Random(1).randbytes(5000),
    ],
    ids=lambda text: repr(text[:20]),
)
def test_garbage(developer, text):
    assert developer.run("hook", "claude-code", stdin=text) == ""


def test_fields_that_are_missing_or_of_another_type(developer):
    choose = random.Random(2).choice
    odd = [None, 7, True, [], {}, "", "\0", "\ud800", "../" * 9, "x" * 5000, [{"text": None}]]
    for event in [events.start(), *events.each_with("ledgers")]:
        event["cwd"] = str(developer.repository)
        for name in event:
            without = {key: value for key, value in event.items() if key != name}
            developer.run("hook", "codex", stdin=json.dumps(without).encode())
            developer.hook(event | {name: choose(odd)})
    assert json.loads(developer.run("verify", "--bank", developer.bank(), "--json"))["valid"]


@pytest.mark.parametrize("odd", [b"\\ud83d", b"\\u0000"])
def test_a_prompt_with_a_broken_character_is_still_stored(developer, odd):
    event = json.dumps(events.prompt("Before @ and after") | {"cwd": str(developer.repository)})
    developer.run("hook", "claude-code", stdin=event.encode().replace(b"@", odd))
    assert developer.item_with("and after")


def test_huge_outputs_do_not_fill_the_store(developer):
    developer.hook(events.shell("cat build.log", "compiling the ledger\n" * 200_000))
    assert developer.item_with("cat build.log")
    developer.hook(events.shell("cat disk.img", "x" * 100_000_000))
    assert len(developer.stored_bytes()) < 1_000_000
    assert "limit" in developer.doctor()


def test_a_huge_prompt(developer):
    developer.hook(events.prompt("ledger " * 300_000))
    assert "ledger" in developer.hook(events.start(session="tuesday"))


@pytest.mark.parametrize(
    "arguments",
    [
        ["hook"],
        ["hook", "notepad"],
        ["hook", "codex", "--from-a-later-version"],
        ["hook", "codex", "--config", "absent.yaml"],
        ["--config", "absent.yaml", "hook", "opencode"],
        ["hook", "codex", "--set", "no.such=setting"],
        ["hook", "codex", "--store", "/dev/null/store.db"],
    ],
    ids=" ".join,
)
def test_a_wrong_command_line(developer, arguments):
    event = QUESTION | {"cwd": str(developer.repository)}
    assert developer.run(*arguments, stdin=json.dumps(event).encode()) == ""


def test_a_locked_store(developer):
    developer.hook(events.prompt("The invoice exporter uses port 7431."))
    assert "UserPromptSubmit" not in developer.doctor()
    with closing(sqlite3.connect(developer.store, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        developer.hook(QUESTION)
    assert "UserPromptSubmit" in developer.doctor()
    assert "7431" in developer.hook(QUESTION | {"session_id": "wednesday"})


@pytest.mark.parametrize("kept", [0, 4096])
def test_a_damaged_store_is_left_as_it_is(developer, kept):
    developer.hook(events.prompt("The invoice exporter uses port 7431."))
    with closing(sqlite3.connect(developer.store)) as other:
        other.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    whole = developer.store.read_bytes()
    damaged = whole[:kept] + random.Random(3).randbytes(len(whole) - kept)
    developer.store.write_bytes(damaged)

    for event in events.start(), QUESTION, events.reply("Unknown"):
        assert developer.hook(event) == ""
    assert developer.store.read_bytes() == damaged
    assert "Stop" in developer.doctor()


@pytest.mark.parametrize("listens", [False, True], ids=["refuses", "never answers"])
def test_a_server_that_cannot_be_reached(developer, listens):
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listens:
            port.listen()
        url = f"http://127.0.0.1:{port.getsockname()[1]}"
        assert developer.hook(QUESTION, "--store", url) == ""
    assert "claude-code" in developer.doctor("--store", url)


def start_hook(developer):
    return subprocess.Popen(
        [developer.program, "hook", "codex"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=developer.env,
        start_new_session=True,
    )


def test_a_client_that_never_ends_the_input(developer):
    with start_hook(developer) as hook:
        assert hook.wait(timeout=60) == 0


def test_a_client_that_has_stopped_listening(developer):
    developer.hook(events.prompt("The invoice exporter uses port 7431."))
    with start_hook(developer) as hook:
        hook.stdout.close()
        hook.stdin.write(json.dumps(QUESTION | {"cwd": str(developer.repository)}).encode())
    assert hook.returncode == 0


def test_no_process_is_left(developer):
    # In a namespace of its own, even a process that has left its parent and its group is listed.
    script = 'for event; do echo "$event" | "$0" hook codex >/dev/null; done; echo /proc/[0-9]*'
    sent = [events.start(), *events.each_with("ledgers"), QUESTION]
    sent = [json.dumps(each | {"cwd": str(developer.repository)}) for each in sent]
    alone = ["unshare", "--map-root-user", "--pid", "--mount-proc", "--kill-child"]
    command = [*alone, "sh", "-c", script, developer.program, *sent]
    assert subprocess.check_output(command, env=developer.env, text=True) == "/proc/1\n"
    assert len(developer.items()) == len(sent) - 1


def test_hooks_that_run_at_once_on_a_new_store_lose_nothing(developer):
    sent = [events.shell(f"make part{number}", "built") for number in range(8)]
    with ThreadPoolExecutor(len(sent)) as pool:
        list(pool.map(developer.hook, sent))
    assert len(developer.items()) == len(sent)
