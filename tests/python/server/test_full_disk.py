"""Erasing on a disk that is really full: a small tmpfs that only the server has mounted."""

import errno
import json
import shlex
from pathlib import Path

import pytest
from waiting import admit, eventually

RESERVE = ["--set", f"limits.reserve_bytes={4 << 20}"]
SECRET = "zqxprivate"


@pytest.fixture
def program(program, tmp_path, tmp_path_factory):
    """The program, with 24 MiB of disk for the store's folder."""
    mount = f'mount -t tmpfs -o size=24m tmpfs {shlex.quote(str(tmp_path))} && exec "$@"'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, "sh", program]
    script = tmp_path_factory.mktemp("launcher") / "memactor"
    script.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
    script.chmod(0o700)
    return str(script)


def folder_of(server):
    return Path(f"/proc/{server.process.pid}/root{server.store}").parent


def append(server, size, token=None):
    body = {"bank": "b", "items": [{"content": "." * size}]}
    return server.request("/v1/append", body, token or server.token)


def fill_by_writing(server, token):
    for size in [500_000, 20_000, 1]:
        while (outcome := append(server, size, token))[0] == 200:
            pass
        assert outcome[0] == 503
        assert "full" in json.loads(outcome[2])["error"]["message"]


def fill_with_a_file(path):
    with path.open("wb", buffering=0) as filler, pytest.raises(OSError) as raised:
        while True:
            filler.write(bytes(1 << 16))
    assert raised.value.errno == errno.ENOSPC


def forget_and_await_purge(server, bank, **what):
    transaction = server.call("forget", bank=bank, **what)["transaction"]
    asked = {"bank": bank, "transaction": transaction}
    eventually(lambda: server.call("forget_status", **asked)["state"] == "purged")


def holds_secret(server):
    return any(SECRET.encode() in file.read_bytes() for file in folder_of(server).glob("store*"))


@pytest.mark.parametrize("flags", [RESERVE, []], ids=["set", "default"])
def test_the_owner_can_erase_after_a_tenant_filled_the_disk(serve, flags):
    server = serve(*flags)
    ids = server.call("append", bank="person", items=[{"content": SECRET}] * 2)["ids"]
    token = admit(server, "greedy", "write")["token"]
    fill_by_writing(server, token)
    assert holds_secret(server)
    forget_and_await_purge(server, "person", ids=ids[:1])

    # The room that was set aside does not go to the tenant.
    fill_by_writing(server, token)
    forget_and_await_purge(server, "person", ids=ids[1:])
    assert not holds_secret(server)
    assert server.call("verify")["valid"]


def test_erasing_the_bank_that_filled_the_disk_lets_others_write(serve):
    server = serve(*RESERVE)
    fill_by_writing(server, admit(server, "greedy", "write")["token"])
    forget_and_await_purge(server, "b", all=True)
    server.call("append", bank="other", items=[{"content": "." * 500_000}])
    assert server.call("verify")["valid"]


@pytest.mark.parametrize("flags", [RESERVE, []], ids=["set", "default"])
def test_a_full_disk_can_be_emptied_piece_by_piece(serve, flags):
    server = serve(*flags)
    fill_by_writing(server, admit(server, "greedy", "write")["token"])
    while oldest := server.call("list", bank="b", order="oldest", limit=4)["items"]:
        forget_and_await_purge(server, "b", ids=[item["id"] for item in oldest])
    assert not any(b"." * 1000 in file.read_bytes() for file in folder_of(server).glob("store*"))
    assert server.call("verify")["valid"]


def test_the_owner_can_stop_a_tenant_on_a_full_disk(serve):
    server = serve(*RESERVE)
    made = admit(server, "greedy", "write")
    fill_by_writing(server, made["token"])
    server.call("revoke_token", id=made["id"])
    assert append(server, 1, made["token"])[0] == 401


def test_the_owner_can_erase_after_another_program_filled_the_disk(serve):
    server = serve(*RESERVE)
    ids = server.call("append", bank="person", items=[{"content": SECRET}])["ids"]
    filler = folder_of(server) / "filler"
    fill_with_a_file(filler)
    assert append(server, 500_000)[0] == 503
    forget_and_await_purge(server, "person", ids=ids)
    assert not holds_secret(server)

    filler.unlink()
    assert append(server, 500_000)[0] == 200
    assert (folder_of(server) / "store.db-reserve").stat().st_size == 4 << 20
