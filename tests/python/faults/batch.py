"""`memactor batch`, with caps on its memory and its processor time."""

import json
import re
import resource
import subprocess
from pathlib import Path

MIB = 1 << 20


def _cap():
    resource.setrlimit(resource.RLIMIT_DATA, (4096 * MIB, 4096 * MIB))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


class Batch:
    def __init__(self, program, store, *settings, folder=None):
        """The signing key goes in `folder`, or else beside the store's file."""
        flags = [word for setting in settings for word in ("--set", setting)]
        self.process = subprocess.Popen(
            [program, "batch", "--store", str(store), *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"XDG_CONFIG_HOME": str(folder or Path(store).parent)},
            preexec_fn=_cap,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate()
        assert self.process.returncode == 0

    def send(self, *pieces):
        """The reply to the line that these bytes make up."""
        self.process.stdin.writelines([*pieces, b"\n"])
        self.process.stdin.flush()
        return json.loads(self.process.stdout.readline())

    def ask(self, request):
        return self.send(json.dumps(request).encode())

    def call(self, op, **fields):
        """The reply of an operation that must succeed."""
        reply = self.ask({"op": op, **fields})
        assert reply["ok"], reply
        return reply

    def peak_bytes(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+) kB", status)[1]) * 1024
