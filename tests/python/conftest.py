"""What every Python suite shares: the program, real input, and a running server."""

import json
import os
import secrets
import signal
import subprocess
import sys
import urllib.error
import urllib.request
from contextlib import ExitStack
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
# For `local_cluster`, which starts PostgreSQL and nodes.
sys.path.insert(0, str(ROOT / "examples/cluster"))


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def credential():
    """It has the shape of a GitHub token."""
    return "ghp_" + secrets.token_hex(18)


@pytest.fixture(scope="session")
def program():
    return os.environ.get("MEMACTOR_TEST_PROGRAM") or str(ROOT / "build/bin/memactor")


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("MEMACTOR_DATA", "/nonexistent"))
    if not folder.is_dir():
        pytest.skip("MEMACTOR_DATA names no folder of real input")
    return folder


class Server:
    """`memactor serve` on a free loopback port."""

    token = "the-owner-token-of-this-test"

    def __init__(self, program, store, *flags, env=None):
        self.store = str(store)
        self.process = subprocess.Popen(
            [program, "serve", "--store", self.store, "--listen", "127.0.0.1:0", "--json", *flags],
            stdout=subprocess.PIPE,
            env={
                **os.environ,
                "MEMACTOR_TOKEN": self.token,
                "XDG_CONFIG_HOME": str(Path(store).parent),
                **(env or {}),
            },
        )
        self.started = json.loads(self.process.stdout.readline())
        self.url = self.started["url"]

    def request(self, path, body=None, token=token, headers=None, method=None):
        """The status, the headers and the body's bytes."""
        if body is not None and not isinstance(body, bytes):
            body = json.dumps(body).encode()
        usual = {"Content-Type": "application/json"}
        if token:
            usual["Authorization"] = f"Bearer {token}"
        request = urllib.request.Request(
            self.url + path, body, {**usual, **(headers or {})}, method=method
        )
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with opener.open(request, timeout=60) as reply:
                return reply.status, reply.headers, reply.read()
        except urllib.error.HTTPError as reply:
            return reply.status, reply.headers, reply.read()

    def call(self, op, token=token, **fields):
        """The reply of an operation that must succeed."""
        status, _, body = self.request(f"/v1/{op}", fields, token)
        assert status == 200, body
        return json.loads(body)

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        try:
            return self.process.wait(timeout=30)
        finally:
            self.process.kill()
            self.process.stdout.close()


@pytest.fixture
def serve(program, tmp_path):
    """Starts servers on one new store, and stops them when the test ends."""
    started = []

    def start(*flags, env=None):
        started.append(Server(program, tmp_path / "store.db", *flags, env=env))
        return started[-1]

    yield start
    for server in started:
        server.stop()
