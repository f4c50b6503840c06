"""Where one primary stops taking more writes.

pgbench's clients stand in for nodes. Each calls `memactor.append` as a node does, with copies of a
real record, on banks of its own.
"""

import re
import time
from collections.abc import Iterable
from contextlib import ExitStack
from typing import NamedTuple

from local_cluster import Cluster, cpu_seconds

CLIENTS = (1, 2, 4, 8, 16, 32)
RECORDS_PER_COMMIT = (1, 8, 32, 128)
BANKS_PER_CLIENT = 8
SECONDS = 2
NODE = 1

RESET = """
TRUNCATE memactor.records, memactor.banks, memactor.nodes;
INSERT INTO memactor.nodes VALUES ({node}, 'pgbench', 0, false, 0, now() + interval '1 hour');
INSERT INTO memactor.banks(id, lookup, name, genesis, seq, hash, owner, epoch)
  SELECT id, sha256(int8send(id)), '', '', 1, '{hash}', {node}, 1
  FROM generate_series(1, {banks}) AS id;
CHECKPOINT"""


class Record(NamedTuple):
    header: str
    hash: str
    payload: str


def real_record(cluster: Cluster) -> Record:
    note = ("The launch moved to May. " * 8)[:200]
    cluster.run("append", "--bank=sample", "--key=a-sample-key", note).check_returncode()
    query = (
        "SELECT header, hash, payload FROM memactor.records ORDER BY length(payload) DESC LIMIT 1"
    )
    return Record(*cluster.database.sql(query).split("|"))


def numbers(values: Iterable[object]) -> str:
    return f"ARRAY[{', '.join(map(str, values))}]::bigint[]"


def repeated(value: str, count: int) -> str:
    return "ARRAY[" + ", ".join([f"'{value}'"] * count) + "]::bytea[]"


def script_of(record: Record, records: int) -> str:
    banks = min(records, BANKS_PER_CLIENT)
    each = records // banks
    arguments = [
        numbers(f"first_bank + {bank}" for bank in range(banks)),
        numbers([NODE] * banks),
        numbers(["head"] * banks),
        repeated(record.hash, banks),
        numbers([f"head + {each}"] * banks),
        repeated(record.hash, banks),
        repeated("", banks),
        repeated("", banks),
        numbers(1 + place // each for place in range(records)),
        numbers(f"head + {1 + place % each}" for place in range(records)),
        *(repeated(part, records) for part in record),
        # No copies and no erasures.
        *[numbers([])] * 9,
    ]
    return (
        f"\\set first_bank :client_id * {BANKS_PER_CLIENT} + 1\n"
        "SELECT made.* FROM (SELECT CAST(:first_bank AS bigint), CAST(:head AS bigint)) "
        f"AS given(first_bank, head), memactor.append({', '.join(arguments)}) AS made;\n"
        f"\\set head :head + {each}\n"
    )


def measure(cluster: Cluster, record: Record, clients: int, records: int) -> tuple[float, float]:
    """Writes a second, and the cores that the database used."""
    database = cluster.database
    assert database.process
    database.sql(RESET.format(node=NODE, hash=record.hash, banks=clients * BANKS_PER_CLIENT))
    script = cluster.folder / "append.sql"
    script.write_text(script_of(record, records))
    began, cpu = time.monotonic(), cpu_seconds(database.process.pid)
    options = ["-n", "-Mprepared", "-Dhead=1", f"-c{clients}", f"-T{SECONDS}", f"-f{script}"]
    output = database.client("pgbench", *options)
    seconds = time.monotonic() - began
    stored = int(database.sql("SELECT count(*) FROM memactor.records"))
    cores = (cpu_seconds(database.process.pid) - cpu) / seconds
    found = re.search(r"actually processed: (\d+).*tps = ([\d.]+)", output, re.DOTALL)
    if not found or stored != int(found[1]) * records:
        raise RuntimeError(f"the database holds {stored} records after this run:\n{output}")
    return float(found[2]) * records, cores


def report(program: str) -> None:
    titles = " | ".join(f"{records} per commit" for records in RECORDS_PER_COMMIT)
    print("Writes a second of `memactor.append` alone, with the cores that the database used:\n")
    print(f"| Clients | {titles} |\n|--:|{'--:|' * len(RECORDS_PER_COMMIT)}")
    with ExitStack() as cleanup:
        cluster = Cluster(cleanup, program, lease_seconds=10)
        record = real_record(cluster)
        for clients in CLIENTS:
            cells = [measure(cluster, record, clients, records) for records in RECORDS_PER_COMMIT]
            figures = " | ".join(f"{rate:,.0f} ({cores:.1f})" for rate, cores in cells)
            print(f"| {clients} | {figures} |", flush=True)
