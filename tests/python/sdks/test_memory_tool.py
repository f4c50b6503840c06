"""The memory tool's backend, beside the SDK's own and under its tool runner."""

import asyncio
import json
import random
import re
import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import anthropic
import memactor
import pytest
from anthropic.lib.tools import ToolError
from anthropic.tools.memory import BetaLocalFilesystemMemoryTool
from memactor.adapters.memory_tool import AsyncMemactorMemoryTool, MemactorMemoryTool

BANK = "memory-tool"
NAMES = ["a", "a", "b", "b", "a.md", "é B", ".hidden"]
PIECES = [
    "tea",
    "tea",
    "aa",
    "a",
    "\n",
    "\n",
    "\n\n",
    "\r\n",
    " ",
    "$&",
    "\\1",
    "日本🚀",
    "x" * 700,
]


@pytest.fixture
def memory(tmp_path):
    with memactor.open(tmp_path / "store.db") as opened:
        yield opened


@pytest.fixture
def tool(memory):
    return MemactorMemoryTool(memory)


def create(tool, name, text="text"):
    return tool.call({"command": "create", "path": f"/memories/{name}", "file_text": text})


def replace(tool, name, old, new):
    path = f"/memories/{name}"
    return tool.call({"command": "str_replace", "path": path, "old_str": old, "new_str": new})


def rename(tool, old, new):
    paths = {"old_path": f"/memories/{old}", "new_path": f"/memories/{new}"}
    return tool.call({"command": "rename", **paths})


def delete(tool, name):
    return tool.call({"command": "delete", "path": f"/memories/{name}"})


def files_in(memory, bank=BANK):
    notes = memory.list(bank, tags=["memory-file"], limit=1000).items
    return {note.external_id: note.content for note in notes if note.external_id[-1] != "/"}


def on_disk(folder):
    files = (each for each in folder.rglob("*") if each.is_file())
    return {f"/{each.relative_to(folder)}": each.read_bytes().decode() for each in files}


def random_command(dice, existing):
    def fresh():
        names = dice.choices(NAMES, k=dice.choice([0, 1, 1, 2, 2, 2, 3, 3]))
        return "/".join(["/memories", *names]) + dice.choice(["", "", "", "", "/", "/.", "/x/.."])

    def path():
        known = dice.choice([*existing, fresh()])
        return dice.choice([known, known, known, known.rpartition("/")[0] or "/etc", fresh()])

    def text(most):
        return "".join(dice.choices(PIECES, k=dice.randint(0, most)))

    span = [dice.randint(-1, 5), dice.randint(-2, 8)]
    name, fields = dice.choice(
        [
            ("view", {"path": path()}),
            ("view", {"path": path(), "view_range": span}),
            *[("create", {"path": fresh(), "file_text": text(12)})] * 2,
            *[("str_replace", {"path": path(), "old_str": text(2), "new_str": text(3)})] * 3,
            (
                "insert",
                {"path": path(), "insert_line": dice.randint(-1, 4), "insert_text": text(3)},
            ),
            ("delete", {"path": path()}),
            ("rename", {"old_path": path(), "new_path": fresh()}),
        ]
    )
    return {"command": name, **fields}


def outcome(call, command):
    """A folder's size is left out, since the SDK gives the file system's."""
    try:
        reply = call(command)
    except ToolError:
        return None
    if reply.startswith("Here're"):
        heading, _, *entries = reply.split("\n")
        return [heading, *(re.sub(r"^\S+(?=\t.*/$)", "", each) for each in entries)]
    return reply


@pytest.mark.parametrize("seed", range(6))
def test_random_commands_agree_with_the_file_backend(memory, tmp_path, seed):
    folder = tmp_path / "files"
    theirs = BetaLocalFilesystemMemoryTool(str(folder))
    waited = AsyncMemactorMemoryTool(memory.aio)
    ours = (lambda c: asyncio.run(waited.call(c))) if seed % 2 else MemactorMemoryTool(memory).call
    dice, seen = random.Random(seed), Counter()
    for _ in range(300):
        command = random_command(dice, sorted(on_disk(folder)))
        folders = {each for each in folder.rglob("*") if each.is_dir()}
        expected = outcome(theirs.call, command)
        if expected is None:
            # A rename that the SDK refuses can leave the folders that it made for it.
            for each in sorted({*folder.rglob("*")} - folders, reverse=True):
                if each.is_dir():
                    each.rmdir()
        assert outcome(ours, command) == expected, command
        assert files_in(memory) == on_disk(folder), command
        seen[command["command"], expected is None] += 1
    assert len(seen) == 12, "each command must both succeed and fail"


def test_the_layout_is_the_one_that_typescript_keeps(memory, tool):
    layout = json.loads(Path(__file__).with_name("memory_tool_layout.json").read_text())
    for command in layout["commands"]:
        tool.call(command)
    notes = memory.list(**layout["selector"], include_hidden=True).items
    files = list(dict.fromkeys(note.metadata["memory_file"] for note in notes))
    assert layout["notes"] == [
        [
            *(note.external_id, note.content, note.hidden),
            *(files.index(note.metadata["memory_file"]), note.metadata["memory_paths"]),
        ]
        for note in notes
    ]
    assert memory.facts(BANK).text.strip() == layout["facts"]


@pytest.mark.parametrize(
    "path",
    [
        *[
            "/etc/x",
            "memories/x",
            "",
            "/memoriesx",
            "/memories/../x",
            "/memories/a/../../memories/x",
        ],
        *["/memories/a\nb", "/memories/a\0", "/memories/\ud800", "/memories/" + "x" * 600, None, 7],
    ],
    ids=lambda path: ascii(path)[:40],
)
def test_a_bad_path_is_refused(memory, tool, path):
    create(tool, "kept")
    for command in [
        {"command": "create", "path": path, "file_text": "x"},
        {"command": "view", "path": path},
        {"command": "delete", "path": path},
        {"command": "rename", "old_path": "/memories/kept", "new_path": path},
    ]:
        with pytest.raises(ToolError):
            tool.call(command)
    assert files_in(memory) == {"/memories/kept": "text"}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ({"command": "create"}, "needs `file_text`"),
        ({"command": "insert", "insert_text": "x", "insert_line": "top"}, "from 0 to 3"),
        ({"command": "view", "view_range": [1]}, "two line numbers"),
        ({"command": "str_replace", "old_str": "a\nb", "new_str": ""}, "in lines: 1, 2."),
        ({"command": "str_replace", "old_str": "c", "new_str": ""}, "does not hold `c`"),
    ],
)
def test_an_error_tells_the_model_what_to_mend(tool, command, message):
    create(tool, "f", "a\nb a\nb")
    with pytest.raises(ToolError, match=message):
        tool.call({"path": "/memories/f", **command})


def test_recall_finds_only_the_current_text(memory, tool):
    create(tool, "mia", "Mia lives in Berlin")
    create(tool, "noah", "Noah lives in Oslo")
    replace(tool, "mia", "Berlin", "Lisbon")
    rename(tool, "mia", "people/mia")
    delete(tool, "noah")
    hits = memory.recall(BANK, query="lives").hits
    assert [(hit.item.external_id, hit.item.content) for hit in hits] == [
        ("/memories/people/mia", "Mia lives in Lisbon")
    ]


def test_a_reader_gets_the_versions_and_cannot_write(memory, tool):
    create(tool, "a", "one")
    replace(tool, "a", "one", "two")
    rename(tool, "a", "b")
    memory.grant(BANK, grantee="guest", role="read")
    guest = MemactorMemoryTool(memory, agent="guest")
    assert [(each.external_id, each.content) for each in guest.versions("/memories/b")] == [
        ("/memories/a", "one"),
        ("/memories/a", "two"),
        ("/memories/b", "two"),
    ]
    assert guest.versions("/memories/a") == []
    with pytest.raises(ToolError):
        replace(guest, "b", "two", "three")


def test_writers_of_any_trust_share_the_tree(memory, tool):
    create(MemactorMemoryTool(memory, trust="verified", sensitivity="restricted"), "first")
    memory.grant(BANK, grantee="scout", role="write", max_trust="external")
    create(MemactorMemoryTool(memory, agent="scout"), "second")
    create(tool, "third")
    assert [(each.trust, each.sensitivity) for each in memory.list(BANK, kind="note").items] == [
        ("verified", "restricted"),
        ("external", "internal"),
        ("inferred", "internal"),
    ]


def test_a_rollback_undoes_a_deletion(memory, tool):
    create(tool, "d/a")
    create(tool, "d/b")
    delete(tool, "d")
    last = memory.list(BANK, include_hidden=True, order="newest", limit=1).items[0]
    memory.call("rollback", bank=BANK, transaction=last.transaction)
    create(tool, "d/c")
    assert sorted(files_in(memory)) == ["/memories/d/a", "/memories/d/b", "/memories/d/c"]


def test_erasing_takes_every_version_and_spares_what_moved_away(memory, tool, tmp_path):
    def stored():
        return b"".join(each.read_bytes() for each in tmp_path.glob("store.db*"))

    create(tool, "draft", "quince")
    replace(tool, "draft", "quince", "medlar")
    rename(tool, "draft", "d/a")
    delete(tool, "d/a")
    create(tool, "d/a", "damson")
    create(tool, "d/b", "walnut")
    rename(tool, "d/b", "kept")
    assert b"quince" in stored()
    assert tool.erase("/memories/d") == 6
    assert not re.search(b"quince|medlar|damson|draft", stored())
    assert files_in(memory) == {"/memories/kept": "walnut"}
    memory.append(BANK, items=[{"content": "no file"}])
    asyncio.run(AsyncMemactorMemoryTool(memory).clear_all_memory())
    assert b"walnut" not in stored()
    assert [each.content for each in memory.list(BANK, kind="note").items] == ["no file"]
    assert MemactorMemoryTool(memory, bank="unused").erase("/memories") == 0


def test_editors_in_two_runtimes_lose_nothing(memory, tool, tmp_path):
    create(tool, "log", "")
    gate = threading.Barrier(6)

    def work(editor, who):
        won = []
        for turn in range(8):
            gate.wait(timeout=60)
            line = {"path": "/memories/log", "insert_line": 0, "insert_text": f"{who}.{turn}"}
            try:
                # Half want the name for a file, and half for a folder.
                create(editor, f"{turn}/inner" if who % 2 else f"{turn}", str(who))
                won.append(str(who))
            except ToolError as error:
                assert re.search("already exists|is a file", str(error))
            editor.call({"command": "insert", **line})
        return won

    with memactor.open(tmp_path / "store.db") as other, ThreadPoolExecutor(6) as pool:
        editors = [tool, MemactorMemoryTool(other), tool] * 2
        winners = [who for won in pool.map(work, editors, range(6)) for who in won]
    files = files_in(memory)
    lines = files.pop("/memories/log").split()
    assert sorted(lines) == [f"{who}.{turn}" for who in range(6) for turn in range(8)]
    assert len(files) == 8 and sorted(files.values()) == sorted(winners)


@pytest.fixture
def claude(monkeypatch):
    """Stands for the API: it saves a file twice, and ends the turn. Gives the requests."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            saving = {"command": "create", "path": "/memories/mia.md", "file_text": "Mia likes tea"}
            call = {
                "type": "tool_use",
                "id": f"t{len(requests)}",
                "name": "memory",
                "input": saving,
            }
            done = len(requests) > 2
            reply = {
                **{"id": "m", "type": "message", "role": "assistant", "model": "m"},
                "content": [{"type": "text", "text": "Noted."} if done else call],
                "stop_reason": "end_turn" if done else "tool_use",
                "usage": {"input_tokens": 1, "output_tokens": 1},
            }
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("ANTHROPIC_API_KEY", "none")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield requests
        server.shutdown()


def test_the_async_tool_runner_gets_replies_and_errors(memory, claude):
    async def converse():
        tool = AsyncMemactorMemoryTool(memory.aio, cache_control={"type": "ephemeral"})
        async with anthropic.AsyncAnthropic() as client:
            await client.beta.messages.tool_runner(
                model="m", max_tokens=9, messages=[{"role": "user", "content": "Hi"}], tools=[tool]
            ).until_done()
        return await tool.versions("/memories/mia.md")

    assert [each.content for each in asyncio.run(converse())] == ["Mia likes tea"]
    assert claude[0]["tools"] == [
        {"type": "memory_20250818", "name": "memory", "cache_control": {"type": "ephemeral"}}
    ]
    results = [request["messages"][-1]["content"][0] for request in claude[1:]]
    assert [(each["content"], each.get("is_error", False)) for each in results] == [
        ("File created successfully at: /memories/mia.md", False),
        ("/memories/mia.md already exists.", True),
    ]


def test_the_examples_of_the_manual_run(claude, tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[3] / "docs/reference/memory-tool.md").read_text()
    code = "".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(code, names)
    with names["memory"] as memory:
        assert files_in(memory, "assistant") == {}
    assert capsys.readouterr().out.splitlines() == re.findall(r"# prints: (.*)", code) != []


def test_a_missing_sdk_is_named():
    command = [sys.executable, "-S", "-c", "import memactor.adapters.memory_tool"]
    error = subprocess.run(command, capture_output=True, text=True, check=False).stderr
    assert error.endswith("pip install 'memactor[anthropic]'\n")
