"""Writers, readers and an eraser, which note in a `History` what they were told."""

import itertools
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from math import inf

from history import Read, Write
from local_cluster import PATIENCE_SECONDS, CallError, wait_for

BANKS = [f"bank-{number}" for number in range(6)]
WRITERS = 32
PAGE = 40
# Pauses leave a small machine the time to renew leases.
PAUSE_SECONDS = 0.15
PASSING = {"unavailable", "timeout", "no_answer"}
_numbers = itertools.count()


def fresh_text(kind):
    return f"<{kind} {next(_numbers)}>"


class Workload:
    def __init__(self, nodes, history):
        self.nodes = nodes
        self.history = history
        self.failures = []
        self._done = Counter()
        self._stopping = threading.Event()
        self._pool = ThreadPoolExecutor(2 * WRITERS)
        self._tasks = []

    def __enter__(self):
        for number in range(WRITERS):
            self._repeat(self._write_somewhere, number)
        for node in self.nodes:
            self._repeat(self._read_somewhere, node)
        self._repeat(self._write_and_forget)
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._pool.shutdown()
        for task in self._tasks:
            task.result()

    def begin(self, work, *arguments):
        self._tasks.append(self._pool.submit(work, *arguments))
        return self._tasks[-1]

    def _repeat(self, step, *arguments):
        def loop():
            while not self._stopping.wait(random.uniform(0, 2 * PAUSE_SECONDS)):
                step(*arguments)

        self.begin(loop)

    def await_service(self, nodes):
        """Until each of these has served new writes and reads, and each bank has had a write."""
        wanted = [*itertools.product(nodes, ["append", "list", "recall"]), *BANKS, "forget"]
        before = self._done.copy()

        def served():
            for task in self._tasks:
                if task.done():
                    task.result()
            return all(self._done[each] > before[each] + 1 for each in wanted)

        wait_for("service", served)

    def _call(self, node, op, **fields):
        try:
            reply = node.call(op, **fields)
        except CallError as error:
            assert error.code in PASSING, f"{op} {fields} on {node.address}: {error}"
            self.failures.append((node, error))
            raise
        self._done[node, op] += 1
        return reply

    def _until_acknowledged(self, first, op, text, **fields):
        deadline = time.monotonic() + PATIENCE_SECONDS
        node = first or random.choice(self.nodes)
        while time.monotonic() < deadline:
            with suppress(CallError):
                reply = self._call(node, op, timeout_ms=10_000, **fields)
                receipt = Write(fields["bank"], text, reply["seq"], reply["hash"], time.monotonic())
                self.history.writes.append(receipt)
                return reply
            time.sleep(PAUSE_SECONDS)
            node = random.choice(self.nodes)
        raise TimeoutError(f"{op} {fields} was never acknowledged: {self.failures[-1]}")

    def write(self, bank, text, node=None):
        items = [{"content": text}]
        reply = self._until_acknowledged(node, "append", text, bank=bank, items=items, key=text)
        self._done[bank] += 1
        return reply

    def forget(self, bank, text, ids, node=None):
        self.history.forget_began[text] = time.monotonic()
        self._until_acknowledged(node, "forget", None, bank=bank, ids=ids, key=f"forget {ids}")
        self.history.forget_acknowledged[text] = time.monotonic()
        self._done["forget"] += 1

    def read(self, node, bank):
        began = time.monotonic()
        items = self._call(node, "list", bank=bank, order="newest", limit=PAGE)["items"]
        self._note(bank, began, items, items[-1]["seq"] if len(items) == PAGE else 0)

    def search(self, node, bank):
        began = time.monotonic()
        hits = self._call(node, "recall", bank=bank, query="secret", k=PAGE)["hits"]
        self._note(bank, began, [hit["item"] for hit in hits], inf)

    def _note(self, bank, began, items, complete_from):
        texts = frozenset(item["content"] for item in items)
        self.history.reads.append(Read(bank, began, time.monotonic(), texts, complete_from))

    def _write_somewhere(self, number):
        self.write(random.choice(BANKS), fresh_text("note"), self.nodes[number % len(self.nodes)])

    def _read_somewhere(self, node):
        with suppress(CallError):
            self.read(node, random.choice(BANKS))
            self.search(node, random.choice(BANKS))

    def _write_and_forget(self):
        bank, text = random.choice(BANKS), fresh_text("secret")
        ids = self.write(bank, text)["ids"]
        # The first search puts the text in a cache, where the second could find it.
        with suppress(CallError):
            self.search(random.choice(self.nodes), bank)
        self.forget(bank, text, ids)
        with suppress(CallError):
            self.search(random.choice(self.nodes), bank)
