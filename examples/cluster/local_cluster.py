"""A private PostgreSQL and nodes on loopback, for `./dev cluster`, the tests and the benchmark."""

import http.client
import json
import os
import random
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

Json = dict[str, Any]
T = TypeVar("T")

HOST = "127.0.0.1"
PATIENCE_SECONDS = 60
_taken_ports: set[int] = set()


def wait_for(what: str, condition: Callable[[], T | None], pause: float = 0.05) -> T:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(pause)
    return found


def free_port() -> int:
    """One below the range of outgoing connections, so that it stays free over a restart."""
    while True:
        port = random.SystemRandom().randrange(12_000, 32_000)
        with socket.socket() as probe, suppress(OSError):
            probe.bind((HOST, port))
            if port not in _taken_ports:
                _taken_ports.add(port)
                return port


def clean_environment(**added: str) -> dict[str, str]:
    """Without the variables that could point a program at some other store or collector."""
    foreign = ("PG", "MEMACTOR_", "LCM_", "OTEL_")
    return {name: text for name, text in os.environ.items() if not name.startswith(foreign)} | added


def cpu_seconds(pid: int) -> float:
    """Of a process and its children, living or ended."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    seconds = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
    for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
        with suppress(OSError):
            seconds += cpu_seconds(int(child))
    return seconds


def exit_on_signals() -> None:
    """The first signal unwinds the program, and later ones cannot interrupt its cleaning up."""
    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

    def leave(number: int, _frame: object) -> None:
        for each in numbers:
            signal.signal(each, signal.SIG_IGN)
        raise SystemExit(128 + number)

    for each in numbers:
        signal.signal(each, leave)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Puts off signals' handlers, so that no process is started without being noted."""
    pending: list[int] = []
    handlers = {
        each: signal.signal(each, lambda number, _: pending.append(number))
        for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    }
    try:
        yield
    finally:
        for each, handler in handlers.items():
            signal.signal(each, handler)
        if pending:
            signal.raise_signal(pending[0])


class Postgres:
    """A server in a folder of its own. With `primary`, it is that one's synchronous standby."""

    def __init__(self, cleanup: ExitStack, primary: "Postgres | None" = None) -> None:
        self.port = free_port()
        self.process: subprocess.Popen[str] | None = None
        self.password: str = primary.password if primary else secrets.token_hex(16)
        self._folder = Path(tempfile.mkdtemp(prefix="memactor-postgres-"))
        cleanup.callback(shutil.rmtree, self._folder)
        cleanup.callback(self.crash)
        self._programs = Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip())
        self._as_owner: Json = {"cwd": self._folder, "start_new_session": True}
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root.
            shutil.chown(self._folder, "nobody")
            self._as_owner |= {"user": "nobody", "group": "nogroup", "extra_groups": []}
        if primary:
            self._make_data(primary, "pg_basebackup", "--write-recovery-conf", "--checkpoint=fast")
        else:
            (self._folder / "password").write_text(self.password)
            (self._folder / "password").chmod(0o644)
            options = "--auth=scram-sha-256 --pwfile=password -U memactor --locale=C -E UTF8"
            self._make_data(self, "initdb", *options.split())
        self.start()
        if primary:
            primary.sql("ALTER SYSTEM SET synchronous_standby_names = '*'")
            primary.sql("SELECT pg_reload_conf()")
            primary.await_standby()

    def _make_data(self, source: "Postgres", program: str, *options: str) -> None:
        with _uninterrupted():
            subprocess.run(
                [str(self._programs / program), "-D", "data", "--no-sync", *options],
                env=source._environment(),
                stdout=subprocess.DEVNULL,
                check=True,
                **self._as_owner,
            )

    def _environment(self) -> dict[str, str]:
        return clean_environment(
            PGHOST=HOST,
            PGPORT=str(self.port),
            PGUSER="memactor",
            PGPASSWORD=self.password,
            PGDATABASE="postgres",
        )

    def url(self, *ports: int) -> str:
        """Its own, or one that tries these ports in turn."""
        hosts = ",".join(f"{HOST}:{port}" for port in ports or [self.port])
        return f"postgresql://memactor:{self.password}@{hosts}/postgres"

    def client(self, program: str, *arguments: str) -> str:
        command = [str(self._programs / program), *arguments]
        return subprocess.run(
            command, env=self._environment(), capture_output=True, text=True, check=True
        ).stdout.strip()

    def sql(self, statement: str) -> str:
        """The rows, one a line, with `|` between their values."""
        return self.client("psql", "-XAtq", "-c", statement)

    def await_standby(self) -> None:
        query = "SELECT 1 FROM pg_stat_replication WHERE sync_state = 'sync'"
        wait_for("the standby to catch up", lambda: self.sql(query))

    def start(self) -> None:
        log = self._folder / "log"
        options = ["-D", "data", "-h", HOST, "-p", str(self.port), "-k", ""]
        with log.open("ab") as output, _uninterrupted():
            process = self.process = subprocess.Popen(
                [str(self._programs / "postgres"), *options],
                env=clean_environment(),
                stdout=output,
                stderr=output,
                text=True,
                **self._as_owner,
            )

        def ready() -> str | None:
            if process.poll() is not None:
                raise RuntimeError(f"PostgreSQL did not start:\n{log.read_text()}")
            with suppress(subprocess.CalledProcessError):
                return self.sql("SELECT 1")
            return None

        wait_for("PostgreSQL to start", ready)

    def crash(self) -> None:
        """Ends it with no checkpoint, so that it must recover from its log."""
        if self.process:
            self.process.send_signal(signal.SIGQUIT)
            self.process.wait()


class CallError(Exception):
    """An error reply, or with the code `no_answer` a connection that failed."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.code = code


class Node:
    """One `memactor serve`. It keeps its addresses when it is started again."""

    process: subprocess.Popen[bytes]

    def __init__(
        self, cluster: "Cluster", store: str, link_port: int, advertised_port: int
    ) -> None:
        self.port = free_port()
        self.link_port = link_port
        self.address = f"{HOST}:{advertised_port}"
        self.certificates = cluster.certificates
        self._cluster = cluster
        self._store = store
        self.trace_file = cluster.folder / f"trace-{self.port}.jsonl"
        self.log_file = cluster.folder / f"log-{self.port}.jsonl"

    def start(self) -> None:
        self.launch()
        self.await_start()

    def launch(self) -> None:
        cluster = self._cluster
        command = [cluster.program, "serve", "--json", f"--listen={HOST}:{self.port}"]
        command += [f"--cluster-listen={HOST}:{self.link_port}"]
        command += [f"--cluster-advertise={self.address}", *cluster.node_flags]
        command += [f"--certificates={self.certificates}"]
        command += [f"--set=trace_file={self.trace_file}"] if cluster.traced else []
        environment = cluster.environment(self._store) | {"MEMACTOR_TOKEN": cluster.token}
        with self.log_file.open("ab") as log, _uninterrupted():
            self.process = subprocess.Popen(
                command, env=environment, stdout=subprocess.PIPE, stderr=log, start_new_session=True
            )
            cluster.cleanup.enter_context(self.process)
            cluster.cleanup.callback(self.process.kill)

    def await_start(self) -> None:
        assert self.process.stdout
        if b'"url"' not in (line := self.process.stdout.readline()):
            raise RuntimeError(f"a node did not start: {line.decode()}{self.log_file.read_text()}")

    def logged(self, event: str) -> list[Json]:
        whole_lines = self.log_file.read_text().split("\n")[:-1]
        return [entry for entry in map(json.loads, whole_lines) if entry["event"] == event]

    def metrics(self) -> dict[str, float]:
        """Each sample, by its name and labels as they are printed."""
        lines = self.request("GET", "/metrics")[1].decode().splitlines()
        samples = (line.rpartition(" ") for line in lines if not line.startswith("#"))
        return {name: float(number) for name, _, number in samples}

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def request(self, method: str, path: str, body: str | None = None) -> tuple[int, bytes]:
        connection = http.client.HTTPConnection(HOST, self.port, timeout=PATIENCE_SECONDS)
        try:
            connection.request(
                method, path, body, {"Authorization": f"Bearer {self._cluster.token}"}
            )
            reply = connection.getresponse()
            return reply.status, reply.read()
        except (OSError, http.client.HTTPException) as cause:
            raise CallError("no_answer", repr(cause)) from cause
        finally:
            connection.close()

    def call(self, op: str, /, **fields: object) -> Json:
        reply: Json = json.loads(self.request("POST", f"/v1/{op}", json.dumps(fields))[1])
        if not reply.pop("ok"):
            raise CallError(reply["error"]["code"], reply["error"]["message"])
        return reply


class Cluster:
    """Nodes with mutual TLS on one new database. All of it goes when `cleanup` closes."""

    def __init__(
        self, cleanup: ExitStack, program: str, lease_seconds: float, flags: Sequence[str] = ()
    ) -> None:
        self.cleanup = cleanup
        self.program = program
        self.lease_seconds = lease_seconds
        self.token = secrets.token_hex(16)
        self.nodes: list[Node] = []
        self.traced = False
        self.folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="memactor-")))
        self.certificates = str(self.folder / "certificates")
        self.node_flags = [*flags, f"--set=cluster.lease_seconds={lease_seconds}"]
        self.database = Postgres(cleanup)
        self.run("certificates", self.certificates).check_returncode()

    def environment(self, store: str) -> dict[str, str]:
        # Unlike an argument, a variable keeps the password from other users.
        return clean_environment(MEMACTOR_STORE=store, XDG_CONFIG_HOME=str(self.folder))

    def run(self, *arguments: str, store: str = "") -> subprocess.CompletedProcess[str]:
        """Runs the program to its end, on `store` or else straight on the database."""
        return subprocess.run(
            [self.program, *arguments],
            env=self.environment(store or self.database.url()),
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
        )

    def new_node(self, store: str = "", link_port: int = 0, advertised_port: int = 0) -> Node:
        """One that is not started yet."""
        link_port = link_port or free_port()
        node = Node(self, store or self.database.url(), link_port, advertised_port or link_port)
        self.nodes.append(node)
        return node

    def add_node(self, store: str = "", link_port: int = 0, advertised_port: int = 0) -> Node:
        node = self.new_node(store, link_port, advertised_port)
        node.start()
        return node

    @property
    def url(self) -> str:
        return "cluster://" + ",".join(node.address for node in self.nodes)

    def await_members(self, nodes: Sequence[Node]) -> None:
        """Until each of these sees that they, and no others, hold leases."""

        def agrees(node: Node) -> bool:
            with suppress(CallError):
                listed = node.call("cluster", limit=1, timeout_ms=2000)["nodes"]
                alive = [each["address"] for each in listed if each["alive"]]
                return sorted(alive) == sorted(each.address for each in nodes)
            return False

        wait_for("the nodes to agree", lambda: all(map(agrees, nodes)))

    def owners(self, asked: Node) -> dict[str, Node]:
        """Each bank's owner. Banks that have none are left out."""
        reply = asked.call("cluster", limit=1000)
        by_address = {node.address: node for node in self.nodes}
        by_id = {each["id"]: by_address[each["address"]] for each in reply["nodes"]}
        return {
            each["name"]: by_id[each["node"]] for each in reply["banks"] if each["node"] in by_id
        }
