"""Writes a second, and what each one costs, beside plain inserts into the same database."""

import asyncio
import itertools
import json
import random
import resource
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import memactor
from local_cluster import HOST, Cluster, cpu_seconds

CONNECTIONS = 96
BANKS = 16
WORDS = ("launch", "budget", "venue", "order", "refund", "flight", "review", "quarter")
TARGET_RATIO = 0.7
WARM_UP_SECONDS = 1
SECONDS = 4
PLAIN_TABLE = """CREATE TABLE plain(
  bank bigint, seq bigint GENERATED ALWAYS AS IDENTITY, payload bytea, PRIMARY KEY (bank, seq))"""
PLAIN_INSERT = """INSERT INTO plain(bank, payload)
  SELECT n % 16, repeat('x', 200)::bytea FROM generate_series(1, {rows}) AS n"""


class Meters(NamedTuple):
    rows: int
    commits: int
    wal_bytes: int
    table_bytes: int
    database_cpu: float
    node_cpu: float


def read_meters(cluster: Cluster, table: str) -> Meters:
    assert cluster.database.process
    database_cpu = cpu_seconds(cluster.database.process.pid)
    node_cpu = sum(cpu_seconds(node.process.pid) for node in cluster.nodes)
    rows, commits, wal_bytes, table_bytes = cluster.database.sql(
        f"SELECT count(*), count(DISTINCT xmin::text), pg_current_wal_lsn() - '0/0', "
        f"(SELECT sum(pg_total_relation_size(oid)) FROM pg_class WHERE relkind = 'r' AND "
        f"relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = '{table}'::regclass)) "
        f"FROM {table}"
    ).split("|")
    return Meters(int(rows), int(commits), int(wal_bytes), int(table_bytes), database_cpu, node_cpu)


def generators_cpu() -> float:
    """Of this process and its children that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime + time.process_time()


def measure(name: str, cluster: Cluster, table: str, load: Callable[[int], None]) -> float:
    """Prints a row, and returns its writes a second."""
    assert cluster.database.process
    load(WARM_UP_SECONDS)
    before = read_meters(cluster, table)
    # Counting the rows was work for the database too.
    before = before._replace(database_cpu=cpu_seconds(cluster.database.process.pid))
    began, generator_cpu = time.monotonic(), generators_cpu()
    load(SECONDS)
    seconds, generator_cpu = time.monotonic() - began, generators_cpu() - generator_cpu
    after = read_meters(cluster, table)
    rows = after.rows - before.rows
    cells = [
        rows / seconds,
        rows / (after.commits - before.commits),
        (after.database_cpu - before.database_cpu) / rows * 1e6,
        (after.node_cpu - before.node_cpu) / rows * 1e6,
        (after.wal_bytes - before.wal_bytes) / rows,
        (after.table_bytes - before.table_bytes) / rows,
    ]
    figures = " | ".join(f"{cell:,.0f}" for cell in cells)
    print(f"| {name} | {figures} | {generator_cpu / seconds:.0%} |", flush=True)
    return rows / seconds


def appends(cluster: Cluster) -> Callable[[int], None]:
    def load(seconds: int) -> None:
        script = Path(__file__).with_name("appends.lua")
        options = ["-t1", f"-c{CONNECTIONS // len(cluster.nodes)}", f"-d{seconds}s", f"-s{script}"]
        with ExitStack() as running:
            generators = []
            for node in cluster.nodes:
                arguments = [f"http://{HOST}:{node.port}", cluster.token, f"{node.port}-{seconds}"]
                generator = subprocess.Popen(["wrk", *options, *arguments], stdout=subprocess.PIPE)
                generators.append(running.enter_context(generator))
            for generator in generators:
                output = generator.communicate()[0].decode()
                if generator.returncode or json.loads(output.splitlines()[-1])["failed"]:
                    raise RuntimeError(f"some appends failed:\n{output}")

    return load


def routed_appends(memory: memactor.Memory, prefix: str) -> Callable[[int], None]:
    """The same calls as appends.lua makes, from a client that sends each to its bank's owner."""
    chance = random.Random(1)
    notes = [
        " ".join(f"{chance.choice(WORDS)}{chance.randint(1, 500)}" for _ in range(40))[:200]
        for _ in range(1000)
    ]
    numbers = itertools.count()

    async def write_until(end: float) -> None:
        while time.monotonic() < end:
            number = next(numbers)
            await memory.aio.append(
                f"bank-{number % BANKS}",
                items=[{"content": notes[number % len(notes)]}],
                key=f"{prefix}-{number}",
            )

    async def write_for(seconds: int) -> None:
        end = time.monotonic() + seconds
        await asyncio.gather(*(write_until(end) for _ in range(CONNECTIONS)))

    return lambda seconds: asyncio.run(write_for(seconds))


def inserts(cluster: Cluster, clients: int, rows: int) -> Callable[[int], None]:
    script = cluster.folder / f"insert-{rows}.sql"
    script.write_text(PLAIN_INSERT.format(rows=rows))

    def load(seconds: int) -> None:
        options = ["-n", "-Mprepared", f"-c{clients}", f"-T{seconds}", f"-f{script}"]
        cluster.database.client("pgbench", *options)

    return load


def report(program: str) -> None:
    print(
        "| Writer | Writes/s | Per commit | Database CPU, µs | Node CPU, µs | WAL bytes "
        "| Table bytes | Generator's share of a core |\n|---|--:|--:|--:|--:|--:|--:|--:|"
    )
    with ExitStack() as cleanup:
        cluster = Cluster(cleanup, program, lease_seconds=10)
        cluster.database.sql(PLAIN_TABLE)
        measure("Plain inserts, single rows", cluster, "plain", inserts(cluster, 16, rows=1))
        measure("Plain inserts, batched", cluster, "plain", inserts(cluster, 3, rows=32))
        # Otherwise the cleaning up after those would be charged to the nodes.
        cluster.database.sql("DROP TABLE plain")
        rates: dict[str, list[float]] = {"over HTTP": [], "from a cluster:// client": []}
        for name, count in [("One node", 1), ("Three nodes", 3)]:
            while len(cluster.nodes) < count:
                cluster.add_node()
            cluster.await_members(cluster.nodes)
            # The older nodes learn of the new ones when they next renew.
            time.sleep(1)
            settings = {"cluster.certificates": cluster.certificates}
            with memactor.open(cluster.url, settings=settings) as memory:
                loads = [appends(cluster), routed_appends(memory, name)]
                for (way, found), load in zip(rates.items(), loads, strict=True):
                    found.append(measure(f"{name}, {way}", cluster, "memactor.records", load))
        cluster.run("verify").check_returncode()

    print("\n| Writes | Three nodes' rate, of one node's | Target | |\n|---|--:|--:|---|")
    for way, (one, three) in rates.items():
        verdict = "met" if three / one >= TARGET_RATIO else "missed"
        print(f"| {way} | {three / one:.0%} | {TARGET_RATIO:.0%} | {verdict} |")
