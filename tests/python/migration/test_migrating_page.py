import asyncio
import json
import os
import re
import subprocess
from pathlib import Path

from notmemory import AgentMemory
from pyagent_context import ContextItem, ContextLedger, SessionMemory

PAGE = (Path(__file__).parents[3] / "docs/reference/migrating.md").read_text()


def test_the_commands_run(cli, openlcm, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    Path("snapshot.json").write_text(json.dumps(ContextLedger([ContextItem("a", "s")]).snapshot()))
    for backend in ("json", "sqlite"):
        session = SessionMemory("ann", backend)
        session.add(ContextItem("b", "s"))
        session.save()
    engine = openlcm.LCMEngine(summarize_fn=lambda prompt: "")
    engine.bind_session("chat")
    engine.end_session([{"role": "user", "content": "c"}])

    async def retain():
        async with AgentMemory() as memory:
            await memory.retain(bank_id="crm", content={"d": 1})

    asyncio.run(retain())
    monkeypatch.setenv("PATH", str(Path(cli.program).parent), prepend=os.pathsep)
    monkeypatch.setenv("MEMACTOR_STORE", str(cli.store))
    script = "".join(re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL))
    output = subprocess.run(["bash", "-ec", script], capture_output=True, check=True).stdout
    assert [len(cli.items(bank)) for bank in ("team", "chats", "crm")] == [3, 1, 1]
    assert b'"content": "Prefers email"' in output


def test_each_call_in_the_tables_exists_with_its_fields(cli):
    calls = re.findall(r"`m\.(?!subscribe)(\w+)\((.*?)\)`", PAGE)
    assert len(calls) > 30
    for name, arguments in calls:
        usage = cli.run(name, "--help").stdout.decode()
        assert f"memactor {name} " in usage
        for field in re.findall(r"(\w+)=", arguments):
            assert f"--{field}" in usage, (name, field)
