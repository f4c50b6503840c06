"""The blocks that a reader pastes into a file."""

import json
import re
import subprocess
import sys

import pytest
from claims import claimed
from pages import ROOT


def run(command, newcomer, given=None):
    done = subprocess.run(command, **newcomer, input=given, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def exchange(command, newcomer, *requests):
    given = "".join(json.dumps(each) + "\n" for each in requests)
    return [json.loads(line) for line in run(command, newcomer, given).splitlines()]


@pytest.mark.parametrize("block", claimed("yaml"), ids=str)
def test_a_configuration_is_accepted_and_its_models_are_asked(block, newcomer, loopback):
    (newcomer["cwd"] / "settings.yaml").write_text(loopback.redirect(block.text))
    models = set(re.findall(r"^ +\w+: ollama/(\S+)", block.text, re.M))
    # Without a URL, a model would be sought at its provider's own address.
    roles = re.findall(r"\b(summariser|embedder|reranker):", block.text)
    assert all(f"{role}_url:" in block.text for role in roles)

    turns = [{"role": "user", "content": f"Order AB{n} has shipped."} for n in range(200)]
    chat = {"bank": "chat", "session": "orders"}
    replies = exchange(
        ["memactor", "batch", "--config", "settings.yaml"],
        newcomer,
        {"op": "add_messages", **chat, "messages": turns},
        {"op": "compact", **chat, "budget": 1000},
        {"op": "recall", "bank": "chat", "query": "shipped"},
    )
    assert [reply["ok"] for reply in replies] == [True] * 3
    assert {request["model"] for _, request in loopback.requests} == models


@pytest.mark.parametrize("block", claimed("mcp client"), ids=str)
def test_an_mcp_client_can_start_the_server(block, program, newcomer):
    (server,) = json.loads(block.text.replace("/path/to/memactor", program))["mcpServers"].values()
    call = {"name": "memory_append", "arguments": {"items": [{"content": "Ada prefers tea"}]}}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    exchange([server["command"], *server["args"]], newcomer, request)
    assert "Ada prefers tea" in run([program, "list", "--bank", "default"], newcomer)


@pytest.mark.parametrize("block", claimed("python"), ids=str)
def test_a_python_block_runs(block, newcomer):
    newcomer["env"]["PYTHONPATH"] = str(ROOT / "python")
    assert run([sys.executable, "-c", block.text], newcomer) == "The launch moved to May\n"
