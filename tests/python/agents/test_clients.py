"""What the real clients send their model, after `memactor install`."""

import json
import tomllib

import events
import pytest
from clients import FULL, Codex, OpenCode
from developer import OPENING

RULE = "Always indent with tabs in this repository."
FACT = "The invoice exporter listens on port 7431."


@pytest.fixture
def codex(developer, client_path):
    return Codex(developer, client_path)


@pytest.fixture
def opencode(developer, client_path):
    return OpenCode(developer, client_path)


@pytest.mark.parametrize("name", ["codex", "opencode"])
def test_one_conversation_reaches_the_model_in_the_next(name, request, developer, credential):
    client = request.getfixturevalue(name)
    # Codex hands this to a hook, but not to an MCP server unless its settings say so.
    developer.env["XDG_DATA_HOME"] = str(developer.home / ".local/elsewhere")
    (developer.repository / "notes.txt").write_text(f"Deploys use {credential}\n")
    (developer.repository / "salaries.csv").write_text("wombat,91000\n")
    (developer.repository / ".memactorignore").write_text("*.csv\n")
    client.install()

    reads = [client.read(each) for each in ("notes.txt", "salaries.csv", "absent.txt")]
    first = client.talk(f"{FACT} {RULE}", [*reads, {"text": "The ledger is next."}])
    assert "wombat" in first.sent(-1)
    assert developer.item_with(FACT)["trust"] == "user"
    assert developer.item_with("The ledger is next.")["trust"] == "inferred"
    assert "Deploys use [redacted github_token]" in json.dumps(developer.item_with("notes.txt"))
    assert developer.item_with("absent.txt")
    assert len({item["session"] for item in developer.items()}) == 1
    assert "wombat" not in json.dumps(developer.items())

    search = client.memory_tool("memory_recall", query="invoice exporter")
    script = [search, client.read("../notes.txt") | {"tokens": FULL}, {"text": "I found it."}]
    question = "Which port does the invoice exporter listen on?"
    second = client.talk(question, script, developer.repository / "src")
    assert OPENING in second.sent(0) and "7431" in second.sent(0)
    assert "7431" in second.last_tool_result(1)
    # The client has compacted, and the brief is back.
    assert "function_call_output" not in second.sent(2)
    assert RULE in second.sent(2)

    # Neither the added context nor the tool's answer was stored as new.
    assert developer.item_with("7431")
    assert developer.item_with("I found it.")


def test_a_codex_rollout_imports_without_the_added_context(codex, developer):
    developer.hook(events.prompt(f"{FACT} {RULE}"))
    (developer.repository / "notes.txt").write_text("The ledger closes on Fridays.\n")
    codex.install()
    question = "Is the invoice exporter in the notes?"
    codex.talk(question, [codex.read("notes.txt"), {"text": "They do not mention it."}])
    [rollout] = codex.folder.glob("sessions/**/rollout-*.jsonl")
    assert "7431" in rollout.read_text()

    for _ in range(2):
        developer.run("import", rollout, "--bank", "logs")
    items = json.loads(developer.run("list", "--bank", "logs", "--json"))["items"]
    texts = [json.dumps(item["content"]) for item in items]
    for said in question, "cat notes.txt", "closes on Fridays", "They do not mention it.":
        assert sum(said in text for text in texts) == 1, (said, texts)
    assert not [text for text in texts if "7431" in text or "environment_context" in text]
    assert len({item["session"] for item in items}) == 1


def test_codex_keeps_its_approvals_through_an_install_and_an_uninstall(codex, developer):
    own = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}
    (codex.folder / "hooks.json").write_text(json.dumps(own))
    codex.install()

    developer.run("install", "codex")
    assert {each["trustStatus"] for each in codex.hooks()} == {"trusted"}

    developer.run("uninstall", "codex")
    assert [(each["command"], each["trustStatus"]) for each in codex.hooks()] == [
        ("true", "trusted")
    ]
    assert "mcp_servers" not in tomllib.loads((codex.folder / "config.toml").read_text())


def test_an_opencode_subagent_does_not_speak_as_the_user(opencode, developer):
    opencode.install()
    script = [opencode.delegate("Count the ledgers"), {"text": "Seven."}, {"text": "All counted."}]
    opencode.talk("Look into the accounts", script)

    spoken = [item["content"] for item in developer.items() if item["trust"] == "user"]
    assert len(spoken) == 1 and "Look into the accounts" in spoken[0]
    assert "Seven." in json.dumps(developer.items())
    assert len({item["session"] for item in developer.items()}) == 1


def test_opencode_carries_on_when_the_program_is_gone(opencode, developer):
    opencode.install()
    [plugin] = opencode.folder.glob("plugin*/*.js")
    text, lines = plugin.read_text(), plugin.read_text().splitlines()
    [line] = [each for each in lines if each.startswith("const command = ")]
    plugin.write_text(text.replace(line, f'const command = ["{developer.home}/removed"];'))

    said = opencode.talk(FACT, [opencode.read("absent.txt"), {"text": "Carried on."}])
    assert "Carried on." in said.printed
    assert not developer.store.exists()
