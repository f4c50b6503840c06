"""Which bank a folder has, and who shares it."""

import json

import events
import pytest
from developer import Developer

REMOTE = "https://git.example.invalid/acme/shop.git"
FACT = "The invoice exporter listens on port 7431."
QUESTION = events.prompt("Which port does the invoice exporter listen on?", session="tuesday")


@pytest.mark.parametrize("remote", [None, REMOTE])
def test_subfolders_worktrees_and_links_share_a_bank_and_a_namesake_does_not(developer, remote):
    root = developer.new_repository("a/shop", remote)
    namesake = developer.new_repository("b/shop", remote and remote.replace("acme", "rival"))
    worktree, link = developer.home / "hotfix", developer.home / "link"
    developer.git(root, "worktree", "add", worktree)
    link.symlink_to(root)
    developer.hook(events.prompt(FACT) | {"cwd": str(root)})

    for folder in root / "src", worktree, link:
        assert developer.bank(folder=folder) == developer.bank(folder=root)
        asked = QUESTION | {"cwd": str(folder), "session_id": folder.name}
        assert "7431" in developer.hook(asked)
    assert developer.bank(folder=namesake) != developer.bank(folder=root)
    assert developer.hook(QUESTION | {"cwd": str(namesake)}) == ""


def test_every_spelling_of_a_remote_is_one_bank(developer):
    spellings = [
        REMOTE,
        "https://git.example.invalid/acme/shop/",
        "https://tester:hunter2@git.example.invalid/acme/shop",
        "git@git.example.invalid:acme/shop.git",
        "ssh://git@git.example.invalid/acme/shop.git",
    ]
    clones = [developer.new_repository(f"clone{i}", each) for i, each in enumerate(spellings)]
    assert len({developer.bank(folder=each) for each in clones}) == 1


def test_a_repository_keeps_its_memory_when_it_gains_a_remote(developer):
    developer.hook(events.prompt(FACT))
    developer.git(developer.repository, "remote", "add", "origin", REMOTE)
    assert "7431" in developer.hook(QUESTION)


def test_gits_settings_can_name_the_bank(developer):
    developer.git(developer.repository, "config", "memactor.bank", "acme")
    assert developer.bank() == "acme"


def test_folders_outside_a_repository_have_banks_of_their_own(developer):
    folders = [developer.home / name for name in ("a/notes", "b/notes", "メモ 帳", "x" * 255)]
    for folder in folders:
        folder.mkdir(parents=True)
        assert developer.hook(events.prompt(FACT) | {"cwd": str(folder)}) == ""
        assert "7431" in developer.hook(QUESTION | {"cwd": str(folder)})
    assert len({developer.bank(folder=each) for each in folders}) == len(folders)


def test_a_note_from_the_mcp_tools_reaches_a_prompt(developer):
    save = {"name": "memory_append", "arguments": {"items": [{"content": FACT}]}}
    call = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": save})
    developer.run("mcp", "--project", stdin=f"{call}\n".encode(), cwd=developer.repository / "src")
    assert "7431" in developer.hook(QUESTION)


@pytest.fixture
def team(program, serve, tmp_path):
    """A server, and a way to add a member with a clone, a token and perhaps a role."""
    server = serve()

    def join(name, role):
        member = Developer(program, tmp_path / name)
        member.git(member.repository, "remote", "add", "origin", REMOTE)
        token = server.call("create_token", grantee=name)["token"]
        member.env |= {"MEMACTOR_STORE": server.url, "MEMACTOR_TOKEN": token}
        if role:
            server.call("grant", bank=member.bank(), grantee=name, role=role, max_trust="user")
        return member

    return server, join


def test_a_team_shares_a_servers_memory(team, credential):
    server, join = team
    writer, reader = join("writer", "write"), join("reader", "read")
    writer.hook(events.prompt(f"{FACT} Its key is {credential}"))
    writer.hook(events.prompt("Always indent with tabs."))

    assert "7431" in reader.hook(QUESTION, client="codex")
    assert "indent with tabs" in reader.hook(events.start(), client="codex")
    stored = server.call("list", bank=writer.bank())["items"]
    assert [item["author"] for item in stored] == ["writer"] * len(stored)
    assert credential not in json.dumps(stored)
    assert not writer.store.exists()


def test_a_token_without_a_grant_gets_nothing_and_doctor_says_why(team):
    _, join = team
    writer, stranger = join("writer", "write"), join("stranger", None)
    writer.hook(events.prompt(FACT))

    assert stranger.hook(QUESTION) == ""
    assert "UserPromptSubmit" in stranger.doctor()
    assert stranger.env["MEMACTOR_TOKEN"].encode() not in stranger.stored_bytes()
    assert len(writer.items()) == 1


def test_a_grant_that_limits_trust_still_records(team):
    server, join = team
    member = join("member", None)
    server.call("grant", bank=member.bank(), grantee="member", role="write", max_trust="external")
    member.hook(events.prompt(FACT))
    assert member.item_with(FACT)["trust"] == "external"


@pytest.mark.parametrize("client", ["claude-code", "codex", "opencode"])
def test_install_keeps_the_token_in_one_private_file(team, client):
    _, join = team
    member = join("member", "write")
    url, token = member.env.pop("MEMACTOR_STORE"), member.env["MEMACTOR_TOKEN"]

    def holders():
        files = [each for each in member.home.rglob("*") if each.is_file()]
        return [each for each in files if token.encode() in each.read_bytes()]

    assert token not in member.run("install", client, "--store", url)
    del member.env["MEMACTOR_TOKEN"]
    [settings] = holders()
    assert settings == member.home / f".config/memactor/{client}.yaml"
    assert settings.stat().st_mode & 0o777 == 0o600
    member.hook(events.prompt(FACT), "--config", settings, client=client)
    assert member.item_with(FACT, "--config", settings)["author"] == "member"

    member.run("uninstall", client)
    assert holders() == []
