"""A server on loopback with a store of its own, its clients, and what the kernel says of it."""

import http.client
import json
import os
import secrets
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HOST = "127.0.0.1"
MIB = 1 << 20
NETWORK_ERRORS = (OSError, http.client.HTTPException)


class Client:
    """One connection, which is made again after a failure."""

    def __init__(self, port: int, token: str, patience_seconds: float = 120) -> None:
        self.connection = http.client.HTTPConnection(HOST, port, timeout=patience_seconds)
        self.headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def post(self, path: str, body: bytes) -> tuple[int, bytes]:
        try:
            self.connection.request("POST", path, body, self.headers)
            reply = self.connection.getresponse()
            return reply.status, reply.read()
        except NETWORK_ERRORS:
            self.close()
            raise

    def call(self, op: str, **fields: Any) -> Any:
        """The reply of an operation that must succeed."""
        status, body = self.post(f"/v1/{op}", json.dumps(fields).encode())
        if status != 200:
            raise RuntimeError(f"{op} answered {status}: {body.decode()}")
        return json.loads(body)

    def close(self) -> None:
        self.connection.close()


@dataclass
class Server:
    pid: int
    port: int
    owner_token: str

    def call(self, op: str, **fields: Any) -> Any:
        with closing(Client(self.port, self.owner_token)) as owner:
            return owner.call(op, **fields)

    def admit(self, agent: str, role: str = "write") -> str:
        """A token for an agent that has this role on the banks whose names start with its own."""
        self.call("grant", bank_prefix=agent, grantee=agent, role=role)
        return str(self.call("create_token", grantee=agent)["token"])

    def processor_seconds(self) -> float:
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def resident_bytes(self) -> int:
        return self._status_bytes("VmRSS")

    def peak_bytes(self) -> int:
        return self._status_bytes("VmHWM")

    def reset_peak(self) -> None:
        Path(f"/proc/{self.pid}/clear_refs").write_text("5")

    def _status_bytes(self, name: str) -> int:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.partition(f"{name}:")[2].split()[0]) * 1024


@contextmanager
def running_server(program: str, *flags: str) -> Iterator[Server]:
    """It has the default settings, apart from `flags`, and ends with this process."""
    for each in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(each, lambda number, _: sys.exit(128 + number))
    token = secrets.token_hex(24)
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("MEMACTOR_", "OTEL_"))
    }
    with tempfile.TemporaryDirectory() as folder:
        command = [program, "serve", "--json", "--listen", f"{HOST}:0", "--log-level", "off"]
        with subprocess.Popen(
            [*command, "--store", f"{folder}/store.db", *flags],
            stdout=subprocess.PIPE,
            env={**inherited, "MEMACTOR_TOKEN": token, "XDG_CONFIG_HOME": folder},
        ) as process:
            try:
                assert process.stdout
                started = process.stdout.readline()
                if not started:
                    sys.exit(f"{program} did not start a server")
                yield Server(process.pid, int(json.loads(started)["url"].rpartition(":")[2]), token)
            finally:
                process.kill()
