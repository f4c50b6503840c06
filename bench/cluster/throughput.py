"""Writes a second, and what each one costs, beside plain inserts into the same database."""

import json
import resource
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from local_cluster import HOST, Cluster, cpu_seconds

CONNECTIONS = 96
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


def ended_children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(name: str, cluster: Cluster, table: str, load: Callable[[int], None]) -> None:
    assert cluster.database.process
    load(WARM_UP_SECONDS)
    before = read_meters(cluster, table)
    # Counting the rows was work for the database too.
    before = before._replace(database_cpu=cpu_seconds(cluster.database.process.pid))
    began, generator_cpu = time.monotonic(), ended_children_cpu()
    load(SECONDS)
    seconds, generator_cpu = time.monotonic() - began, ended_children_cpu() - generator_cpu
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
        for name, count in [("One node", 1), ("Three nodes", 3)]:
            while len(cluster.nodes) < count:
                cluster.add_node()
            cluster.await_members(cluster.nodes)
            # The older nodes learn of the new ones when they next renew.
            time.sleep(1)
            measure(name, cluster, "memactor.records", appends(cluster))
        cluster.run("verify").check_returncode()
