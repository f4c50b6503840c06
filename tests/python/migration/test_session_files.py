import json
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import memactor
import pytest


@pytest.fixture
def blueprint(tmp_path):
    path = tmp_path / "blueprint.yaml"
    path.write_text("context:\n  memory:\n    backend: json\n    session_backend: sqlite\n")
    return path


@pytest.fixture
def filing(cli, blueprint):
    return lambda *arguments: cli(*arguments, "--config", blueprint)


@pytest.fixture
def folder(cli):
    return Path(f"{cli.store}.sessions")


def texts(folder):
    """Each file's contents, by its session."""
    files = [json.loads(path.read_text()) for path in folder.glob("*/*.json")]
    return {items[0]["session"]: [each["content"] for each in items] for items in files}


def traces_of(word, folder):
    return [
        path
        for path in folder.rglob("*")
        if word in path.name or (path.is_file() and word.encode() in path.read_bytes())
    ]


def test_each_session_has_a_private_file_that_imports(cli, filing, folder):
    (source,) = filing("append", "--bank", "b", "no session")["ids"]
    filing("append", "--bank", "b", "--session", "ann", "one", "--derived-from", source)
    filing("append", "--bank", "b", "--session", "bob", "two", "--sensitivity", "restricted")
    turns = json.dumps([{"role": "user", "content": "three"}])
    filing("add-messages", "--bank", "b", "--session", "ann", "--messages", turns)
    assert texts(folder) == {"ann": ["one", "three"], "bob": ["two"]}
    (path,) = folder.glob("b.*/ann.*.json")
    assert (path.stat().st_mode | folder.stat().st_mode) & 0o077 == 0
    cli("import", path, "--bank", "again")
    assert [each["kind"] for each in cli.items("again")] == ["note", "message"]


def test_other_backends_make_no_folder_and_memory_has_none(cli, folder, blueprint, program):
    cli("append", "--bank", "b", "--session", "s", "x", "--set", "context.memory.backend=sqlite")
    cli("forget", "--bank", "b", "--all")
    assert not folder.exists()
    done = subprocess.run(
        [program, "status", "--store", ":memory:", "--config", blueprint], capture_output=True
    )
    assert done.returncode == 1 and b"needs a store that is a SQLite file" in done.stderr


def test_no_name_becomes_a_path(filing, folder, tmp_path):
    names = ["../../escape", str(tmp_path / "absolute"), "..", "-rf", "a b", "a/b", "数" * 170]
    for name in names:
        filing("append", "--bank", "../bank", f"--session={name}", "text")
    assert set(texts(folder)) == set(names)
    assert {path.parent.parent for path in tmp_path.rglob("*.json")} == {folder}


def test_a_running_process_follows_every_writer(cli, blueprint, folder):
    command = [cli.program, "batch", "--store", cli.store, "--config", blueprint]
    with subprocess.Popen(command, stdin=subprocess.PIPE):
        for count in (1, 2):
            cli("append", "--bank", "b", "--session", "s", "from elsewhere")
            deadline = time.monotonic() + 60
            while texts(folder) != {"s": ["from elsewhere"] * count}:
                assert time.monotonic() < deadline
                time.sleep(0.05)


def test_python_keeps_them_too(cli, blueprint, folder):
    with memactor.open(cli.store, config=blueprint) as memory:
        items = [{"content": text, "session": "s"} for text in ("a horse", "a zebra")]
        memory.forget("b", ids=memory.append("b", items=items).ids[1:])
        assert texts(folder) == {"s": ["a horse"]}
        memory.append("b", items=[{"content": "a mule", "session": "s"}])
    assert texts(folder) == {"s": ["a horse", "a mule"]}


def test_rollback_and_edits_reach_the_file(cli, filing, folder):
    def sync(*words):
        roles = ("user", "assistant")
        turns = json.dumps([{"role": r, "content": w} for r, w in zip(roles, words, strict=True)])
        return filing("sync", "--bank=b", "--session=s", "--budget=999", "--messages", turns)

    sync("question", "first answer")
    edit = sync("question", "second answer")
    assert texts(folder) == {"s": ["question", "second answer"]}
    cli("rollback", "--bank", "b", edit["transaction"])
    assert texts(folder) == {"s": ["question", "first answer"]}


@pytest.mark.parametrize("selector", [["--source", "leak"], ["--session", "zebra"], ["--all"]])
def test_a_forget_from_any_process_purges_text_names_and_copies(cli, filing, folder, selector):
    (note,) = filing("append", "--bank=b", "--session=zebra", "--source=leak", "a zebra")["ids"]
    filing("append", "--bank=b", "--session=other", "about the zebra", "--derived-from", note)
    filing("append", "--bank=c", "--session=kept", "a horse")
    filing("copy", "--bank=b", note, "--to=c")
    assert len(traces_of("zebra", folder)) == 3
    # What a crash in the middle of a write leaves behind.
    (next(folder.glob("b.*")) / ".draft").write_text("a zebra" * 100)
    assert cli("forget", "--bank", "b", *selector)["state"] == "purged"
    assert traces_of("zebra", folder) == []
    assert texts(folder) == {"kept": ["a horse"]}


def test_a_forget_is_not_purged_while_a_file_cannot_be_replaced(cli, filing, folder):
    filing("append", "--bank=b", "--session=s", "a horse")
    (note,) = filing("append", "--bank=b", "--session=s", "a zebra")["ids"]
    obstacle = next(folder.glob("b.*")) / ".draft"
    obstacle.mkdir()
    reply = cli("forget", "--bank", "b", note)
    assert reply["state"] == "hidden" and "session files" in reply["waiting_for"][0]
    obstacle.rmdir()
    assert cli("forget-status", "--bank", "b", reply["transaction"])["state"] == "purged"
    assert texts(folder) == {"s": ["a horse"]}


def test_racing_processes_leave_whole_files_and_bring_nothing_back(filing, folder):
    filing("append", "--bank=b", "--session=s", "first")

    def work(number):
        (note,) = filing("append", "--bank=b", "--session=s", f"secret {number}")["ids"]
        filing("append", "--bank=b", "--session=s", f"kept {number}")
        filing("forget", "--bank=b", note)
        assert f"secret {number}" not in texts(folder)["s"]

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(12)))
    assert set(texts(folder)["s"]) == {"first", *(f"kept {number}" for number in range(12))}


def test_the_files_follow_a_store_that_is_put_back(cli, filing, folder, tmp_path):
    filing("append", "--bank=b", "--session=s", "before")
    cli("backup", tmp_path / "backup.db")
    filing("append", "--bank=b", "--session=later", "after")
    filing("append", "--bank=c", "--session=elsewhere", "after")
    shutil.copy(tmp_path / "backup.db", cli.store)
    cli("append", "--bank=b", "--session=s", "instead")
    filing("status")
    assert texts(folder) == {"s": ["before", "instead"]}
