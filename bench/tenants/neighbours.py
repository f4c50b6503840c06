"""The greedy tenants. Each runs in a process of low priority, which stands for other machines."""

import json
import multiprocessing
import os
import random
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from local_server import HOST, MIB, NETWORK_ERRORS, Client, Server

MANY_ITEMS = 300_000
WORDS = [f"word{n}" for n in range(5000)]
PAUSE_AFTER_REFUSAL_SECONDS = 0.05
HUGE_RECALL = {"bank": "greedy-large", "query": "launch", "k": 60, "surrounding": 20}


def prose(chance: random.Random, words: int) -> str:
    return " ".join(chance.choices(WORDS, k=words))


def fill_banks(server: Server) -> None:
    chance = random.Random(1)
    for _ in range(MANY_ITEMS // 10_000):
        items = [{"content": prose(chance, 12)} for _ in range(10_000)]
        server.call("append", bank="greedy-many", items=items)
    for _ in range(60):
        # As metadata, the 300 KB are returned whole, and not as the passage that matches.
        bulk = {"text": prose(chance, 34_000)}
        note = {"content": f"launch {prose(chance, 12)}", "metadata": bulk, "session": "s"}
        server.call("append", bank="greedy-large", items=[note])


class Tally:
    """How many of a neighbour's requests were taken and refused. Both processes see it."""

    def __init__(self) -> None:
        self._counts = multiprocessing.RawArray("q", 2)
        self._lock = threading.Lock()

    def add(self, is_taken: bool) -> None:
        with self._lock:
            self._counts[0 if is_taken else 1] += 1

    def read(self) -> tuple[int, int]:
        return self._counts[0], self._counts[1]


@dataclass
class Target:
    port: int
    token: str
    tally: Tally

    def send_head(self, line: str, *headers: str, body: bytes = b"") -> socket.socket:
        head = [f"{line} HTTP/1.1", f"Authorization: Bearer {self.token}", *headers, "", ""]
        peer = socket.create_connection((HOST, self.port))
        peer.sendall("\r\n".join(head).encode() + body)
        return peer

    def is_taken(self, peer: socket.socket) -> bool:
        """Reads no more than the status."""
        taken = peer.recv(len("HTTP/1.1 200")).endswith((b"100", b"200"))
        self.tally.add(taken)
        return taken


Behaviour = Callable[[Target], None]
"""What one client does until it is refused."""


def calling(path: str, fields: dict[str, Any]) -> Behaviour:
    body = json.dumps(fields).encode()

    def behave(target: Target) -> None:
        client = Client(target.port, target.token)
        while True:
            status, reply = client.post(path, body)
            taken = status == 200 and b'"isError":true' not in reply[-1000:]
            target.tally.add(taken)
            if not taken:
                return client.close()

    return behave


def never_reading(target: Target) -> None:
    body = json.dumps(HUGE_RECALL).encode()
    with target.send_head("POST /v1/recall", f"Content-Length: {len(body)}", body=body) as peer:
        if target.is_taken(peer):
            threading.Event().wait()


def streaming(path: str) -> Behaviour:
    def behave(target: Target) -> None:
        with target.send_head(f"GET {path}") as peer:
            if target.is_taken(peer):
                while peer.recv(1 << 16):
                    pass
        time.sleep(1)

    return behave


def uploading_slowly(target: Target) -> None:
    headers = [f"Content-Length: {64 * MIB}", "Expect: 100-continue"]
    with target.send_head("POST /v1/append", *headers) as peer:
        if target.is_taken(peer):
            # Nearly all of the body is in the server's memory, and the rest trickles.
            for _ in range(63):
                peer.sendall(b" " * MIB)
            while True:
                peer.sendall(b" ")
                time.sleep(0.1)


class Neighbour(NamedTuple):
    name: str
    clients: int
    behave: Behaviour


def all_neighbours() -> list[Neighbour]:
    chance = random.Random(2)

    def appending(bank: str, items: int, words: int) -> Behaviour:
        notes = [{"content": prose(chance, words)} for _ in range(items)]
        return calling("/v1/append", {"bank": bank, "items": notes})

    grep = {"bank": "greedy-many", "pattern": "in no item"}
    tool = {"name": "memory_grep", "arguments": grep}
    tool_call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": tool}
    return [
        Neighbour(f"greps of {MANY_ITEMS:,} items", 12, calling("/v1/grep", grep)),
        Neighbour("huge recalls", 12, calling("/v1/recall", HUGE_RECALL)),
        Neighbour("huge recalls, never read", 32, never_reading),
        Neighbour("event streams", 256, streaming("/v1/events")),
        Neighbour("slow uploads of 64 MiB", 8, uploading_slowly),
        Neighbour("greps over MCP", 48, calling("/mcp", tool_call)),
        Neighbour("small appends", 64, appending("greedy-flood", items=1, words=12)),
        Neighbour("appends of 4 MB", 8, appending("greedy-bulk", items=16, words=28_000)),
    ]


def run_clients(neighbour: Neighbour, target: Target) -> None:
    def repeat() -> None:
        while True:
            with suppress(*NETWORK_ERRORS):
                neighbour.behave(target)
            time.sleep(PAUSE_AFTER_REFUSAL_SECONDS)

    os.nice(19)
    for _ in range(neighbour.clients):
        threading.Thread(target=repeat, daemon=True).start()
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()


@contextmanager
def beside(neighbour: Neighbour, port: int, token: str) -> Iterator[Tally]:
    target = Target(port, token, Tally())
    process = multiprocessing.get_context("fork").Process(
        target=run_clients, args=(neighbour, target)
    )
    process.start()
    try:
        yield target.tally
    finally:
        process.kill()
        process.join()
