"""The program, spoken to one JSON line at a time."""

import json
import os
import subprocess

import pytest


class Lines:
    def __init__(self, process):
        self.process = process

    def tell(self, request):
        print(json.dumps(request), file=self.process.stdin, flush=True)

    def ask(self, request):
        self.tell(request)
        return json.loads(self.process.stdout.readline())

    def call(self, op, **fields):
        """The reply of an operation that must succeed."""
        reply = self.ask({"op": op, **fields})
        assert reply["ok"], reply
        return reply


@pytest.fixture
def start(program, cleanup, tmp_path):
    """Starts a command of the program on a store in memory."""

    def started(*words):
        process = subprocess.Popen(
            [program, *words, "--store", ":memory:"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            env={"HOME": str(tmp_path), "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", "")},
        )
        return Lines(cleanup.enter_context(process))

    return started


@pytest.fixture
def batch(start):
    return start("batch")
