"""`install` and `uninstall` among a user's own settings."""

import json
import subprocess
import tomllib

import events
import pytest

BOM = b"\xef\xbb\xbf"
OWN_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "notify-send memactor"}]}
OWN_TOML = """# Chosen with care.
model = "scripted"   # for now
notes = '''
[mcp_servers.memactor]
is only text here
'''

[mcp_servers.tickets]  # keep
command = "tickets"
"""
OWN = {
    "claude-code": {
        ".claude/settings.json": {
            "model": "naïve ☃",
            "ratio": 0.1,
            "hooks": {"PostToolUse": [OWN_HOOK], "Notification": [OWN_HOOK]},
            "env": {},
        },
        ".claude.json": {"started": 1798737451320, "mcpServers": {"tickets": {"command": "t"}}},
    },
    "codex": {
        ".codex/hooks.json": {"hooks": {"PostToolUse": [OWN_HOOK]}},
        ".codex/config.toml": OWN_TOML,
    },
    "opencode": {
        ".config/opencode/opencode.json": {"theme": "dark"},
        ".config/opencode/plugins/own.js": "export const Own = async () => ({});\n",
    },
}
HOOKS = {"claude-code": ".claude/settings.json", "codex": ".codex/hooks.json"}
SPELLINGS = {
    "plain": lambda text: text,
    "bom": lambda text: BOM + text,
    "crlf": lambda text: text.replace(b"\n", b"\r\n"),
    "no last newline": lambda text: text.rstrip(),
}
every_client = pytest.mark.parametrize("client", OWN)
edited_clients = pytest.mark.parametrize("client", HOOKS)


def write_own(developer, client, spell=SPELLINGS["plain"]):
    for name, value in OWN[client].items():
        if not isinstance(value, str):
            value = json.dumps(value, indent=2, ensure_ascii=False) + "\n"
        (developer.home / name).parent.mkdir(parents=True, exist_ok=True)
        (developer.home / name).write_bytes(spell(value.encode()))


def files(developer):
    return {
        str(each.relative_to(developer.home)): each.read_bytes()
        for each in developer.home.rglob("*")
        if each.is_file() and ".git" not in each.parts
    }


def read(path):
    text = path.read_text("utf-8-sig")
    return tomllib.loads(text) if path.suffix == ".toml" else json.loads(text)


def servers(developer, client):
    if client == "codex":
        return read(developer.home / ".codex/config.toml")["mcp_servers"]
    return read(developer.home / ".claude.json")["mcpServers"]


def installed_commands(developer, client):
    """The hook's command, and the MCP server's, as the client would start them."""
    if client == "opencode":
        text = (developer.home / ".config/opencode/plugins/memactor.js").read_text()
        [line] = [each for each in text.splitlines() if each.startswith("const command = ")]
        start = json.loads(line.removeprefix("const command = ").removesuffix(";"))
        return [*start, "hook", "opencode"], [*start, "mcp", "--compact", "--project"]
    [group] = read(developer.home / HOOKS[client])["hooks"]["UserPromptSubmit"]
    [hook] = group["hooks"]
    line = [hook["command"], *hook["args"]] if "args" in hook else ["sh", "-c", hook["command"]]
    server = servers(developer, client)["memactor"]
    return line, [server["command"], *server["args"]]


@every_client
def test_a_dry_run_names_the_files_and_writes_none(developer, client):
    preview = developer.run("install", client, "--dry-run")
    assert files(developer) == {}

    developer.run("install", client)
    installed = files(developer)
    assert installed and all(name in preview for name in installed), preview
    preview = developer.run("uninstall", client, "--dry-run")
    assert all(name in preview for name in installed), preview
    assert files(developer) == installed


@every_client
def test_uninstall_leaves_an_empty_home_without_a_trace(developer, client):
    developer.run("uninstall", client)
    assert files(developer) == {}
    developer.run("install", client)
    developer.run("uninstall", client)
    assert {name: text for name, text in files(developer).items() if text.strip(b"{}\n")} == {}


@every_client
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_install_repeats_and_uninstall_gives_the_settings_back(developer, client, spelling):
    write_own(developer, client, SPELLINGS[spelling])
    before = files(developer)
    developer.run("install", client)
    installed = files(developer)
    assert installed != before
    for name in before:
        assert installed[name].startswith(BOM) == (spelling == "bom")
        assert installed[name].count(b"\r\n") == installed[name].count(b"\n") * (spelling == "crlf")

    developer.run("install", client)
    assert files(developer) == installed
    developer.run("uninstall", client)
    after = files(developer)
    assert {n: text.rstrip() for n, text in after.items()} == {
        n: text.rstrip() for n, text in before.items()
    }


@edited_clients
def test_the_users_hooks_and_servers_stay_and_come_first(developer, client):
    write_own(developer, client)
    developer.run("install", client)
    own, _ours = read(developer.home / HOOKS[client])["hooks"]["PostToolUse"]
    assert own == OWN_HOOK
    assert list(servers(developer, client)) == ["tickets", "memactor"]


def test_comments_in_toml_stay_through_a_change_of_flags(developer):
    write_own(developer, "codex")
    settings = developer.home / ".codex/config.toml"
    developer.run("install", "codex")
    later = '\n# Added later.\n[projects."/srv/shop"]\ntrust_level = "trusted"\n'
    settings.write_text(settings.read_text() + later)

    developer.run("install", "codex", "--store", "other.db")
    assert OWN_TOML in settings.read_text() and later in settings.read_text()
    developer.run("uninstall", "codex")
    assert settings.read_text() == OWN_TOML + later


@edited_clients
def test_a_hook_that_the_user_put_beside_ours_survives(developer, client):
    developer.run("install", client)
    path = developer.home / HOOKS[client]
    settings = read(path)
    settings["hooks"]["Stop"][0]["hooks"] += OWN_HOOK["hooks"]
    path.write_text(json.dumps(settings))

    developer.run("install", client, "--store", "other.db")
    developer.run("uninstall", client)
    assert read(path) == {"hooks": {"Stop": [{"hooks": OWN_HOOK["hooks"]}]}}


@edited_clients
def test_linked_files_stay_links_and_keep_their_mode(developer, client):
    write_own(developer, client)
    links = {
        developer.home / name: developer.home / f"dot{i}" for i, name in enumerate(OWN[client])
    }
    for link, target in links.items():
        link.rename(target)
        link.symlink_to(target)
        target.chmod(0o640)

    for command in "install", "uninstall":
        before = files(developer)
        developer.run(command, client)
        for link, target in links.items():
            assert link.readlink() == target
            assert target.read_bytes() != before[target.name]
            assert target.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("client", "name", "text"),
    [
        ("claude-code", ".claude/settings.json", '{"model": "cut sho'),
        ("claude-code", ".claude/settings.json", "[]"),
        ("claude-code", ".claude/settings.json", '{"hooks": "off"}'),
        ("claude-code", ".claude/settings.json", '{"hooks": {"Stop": {"command": "own"}}}'),
        ("claude-code", ".claude.json", "{,}"),
        ("claude-code", ".claude.json", '{"mcpServers": ["own"]}'),
        ("codex", ".codex/hooks.json", '{"hooks": '),
        ("codex", ".codex/config.toml", "model = \n"),
        ("codex", ".codex/config.toml", 'mcp_servers = "none"\n'),
    ],
)
def test_broken_settings_are_refused_and_no_file_changes(developer, client, name, text):
    write_own(developer, client)
    (developer.home / name).write_text(text)
    before = files(developer)

    refused = developer.attempt("install", client)
    assert refused.returncode == 1 and name in refused.stderr, refused
    assert files(developer) == before
    developer.attempt("uninstall", client)
    assert files(developer) == before


@pytest.mark.parametrize(
    ("client", "variable", "names"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", {"settings.json", ".claude.json"}),
        ("codex", "CODEX_HOME", {"hooks.json", "config.toml"}),
        ("opencode", "XDG_CONFIG_HOME", {"opencode/plugins/memactor.js"}),
    ],
)
def test_a_variable_moves_the_settings(developer, client, variable, names):
    developer.env[variable] = str(developer.home / "moved")
    developer.run("install", client)
    assert set(files(developer)) == {f"moved/{name}" for name in names}


@every_client
def test_the_installed_commands_use_the_store_and_settings_given(developer, client):
    folder = developer.home / 'it\'s a "folder" $HOME \\ é'
    folder.mkdir()
    (folder / "own.yaml").write_text("secrets:\n  patterns: ['ACME-\\d+']\n")
    developer.run("install", client, "--store", "replaced.db")
    developer.run("install", client, "--store", "own.db", "--config", "own.yaml", cwd=folder)
    hook, server = installed_commands(developer, client)

    def start(command, message):
        options = {"cwd": developer.repository, "env": developer.env, "text": True}
        return subprocess.check_output(command, input=json.dumps(message) + "\n", **options)

    start(hook, events.prompt("My badge is ACME-204817") | {"cwd": str(developer.repository)})
    assert developer.item_with("My badge is [redacted custom]", "--store", folder / "own.db")
    search = {"name": "memory_recall", "arguments": {"query": "badge"}}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": search}
    assert "My badge is" in start(server, call)
    assert not developer.store.exists()


@edited_clients
def test_a_program_that_has_moved_replaces_its_old_entries(developer, client):
    developer.run("install", client)
    installed = files(developer)
    program = installed_commands(developer, client)[1][0].encode()
    for name, text in installed.items():
        assert program in text
        (developer.home / name).write_bytes(text.replace(program, b"/opt/old/memactor"))
    developer.run("install", client)
    assert files(developer) == installed


def test_an_unknown_client_is_refused_with_the_known_ones(developer):
    refused = developer.attempt("install", "notepad")
    assert refused.returncode != 0 and all(client in refused.stderr for client in OWN)
    assert files(developer) == {}
