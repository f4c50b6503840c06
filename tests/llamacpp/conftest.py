"""A llama.cpp server, and `memactor batch` with that server as its embedder."""

import json
import os
import socket
import subprocess
import time
import urllib.error
import urllib.request

import pytest

SERVER_LIFETIME_SECONDS = 600


def given(name):
    return os.environ.get(name) or pytest.fail(f"{name} is not set: use tests/llamacpp/run")


class Server:
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}/v1"

    def embed(self, text):
        """The status and the body of the answer."""
        body = json.dumps({"input": [text]}).encode()
        request = urllib.request.Request(
            f"{self.url}/embeddings", body, {"Content-Type": "application/json"}
        )
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with opener.open(request, timeout=60) as reply:
                return reply.status, json.load(reply)
        except urllib.error.HTTPError as reply:
            return reply.status, json.load(reply)

    def ready(self):
        try:
            return self.embed("Hello")[0] == 200
        except OSError:
            return False


# llama.cpp names the batch when a text is over both limits, and the context otherwise.
@pytest.fixture(scope="session", params=[512, 2048], ids=["small_batch", "large_batch"])
def server(request, tmp_path_factory):
    home = tmp_path_factory.mktemp("llamacpp")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # `timeout` ends the server even if pytest is killed.
    command = ["timeout", SERVER_LIFETIME_SECONDS, given("LLAMACPP_SERVER"), "--embeddings"]
    command += ["--model", given("LLAMACPP_MODEL"), "--host", "127.0.0.1", "--port", port]
    command += ["--batch-size", request.param, "--ubatch-size", request.param, "--threads", 1]
    log = home / "server.log"
    with log.open("wb") as output:
        process = subprocess.Popen(
            [str(word) for word in command],
            stdout=output,
            stderr=output,
            env={"HOME": str(home), "PATH": os.environ["PATH"], "OMP_NUM_THREADS": "1"},
        )
    try:
        started = Server(port)
        while not started.ready():
            assert process.poll() is None, log.read_text()
            time.sleep(0.1)
        yield started
    finally:
        process.terminate()
        process.wait()


class Memory:
    def __init__(self, process):
        self.process = process

    def call(self, op, bank="team", **fields):
        """The reply of an operation that must succeed."""
        print(json.dumps({"op": op, "bank": bank, **fields}), file=self.process.stdin, flush=True)
        reply = json.loads(self.process.stdout.readline())
        assert reply["ok"], reply
        return reply


@pytest.fixture
def memory(server, tmp_path):
    command = [given("MEMACTOR_TEST_PROGRAM"), "batch", "--store", str(tmp_path / "store.db")]
    command += ["--set", "models.embedder=llamacpp/all-MiniLM-L6-v2"]
    command += ["--set", f"models.embedder_url={server.url}"]
    env = {"HOME": str(tmp_path), "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", "")}
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=env
    ) as process:
        yield Memory(process)
    assert process.returncode == 0
