"""Takes a cluster from an older program to this one. `tests/soak/releases` runs it.

upgrade.py OLD_PROGRAM NEW_PROGRAM
"""

import json
import subprocess
import sys
from contextlib import ExitStack

from local_cluster import HOST, PATIENCE_SECONDS, Cluster, Json, Node, exit_on_signals

BANKS = [f"team-{number}" for number in range(12)]
ERASED = "Mia lives at Quince Lane"
RECORDS = "SELECT bank, seq, position, header, hash, payload FROM memactor.records ORDER BY 1, 2"
FORMAT = "SELECT format FROM memactor.store"
# It changes with the time of the read.
PASSING_FIELD = "current_confidence"


def check(holds: object, claim: str, evidence: object = "") -> None:
    if not holds:
        sys.exit(f"releases: FAILED: {claim}\n{evidence}")
    print(f"releases: {claim}", flush=True)


def run_as(program: str, cluster: Cluster, *arguments: str, store: str = "") -> tuple[int, str]:
    done = subprocess.run(
        [program, *arguments, f"--set=cluster.certificates={cluster.certificates}"],
        env=cluster.environment(store or cluster.database.url()),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=PATIENCE_SECONDS,
    )
    return done.returncode, done.stdout.strip()


def try_node(program: str, cluster: Cluster) -> tuple[int, str]:
    return run_as(program, cluster, "serve", f"--listen={HOST}:0", f"--cluster-listen={HOST}:0")


def fill(nodes: list[Node]) -> list[tuple[str, Json]]:
    """Returns calls whose replies must outlast the upgrade."""
    calls: list[tuple[str, Json]] = []
    for number, bank in enumerate(BANKS):
        node = nodes[number % len(nodes)]
        keyed = {"bank": bank, "key": "first", "items": [{"content": f"Launch {number} moved"}]}
        ids = node.call("append", **keyed)["ids"]
        node.call("copy", bank=bank, ids=ids, to="archive")
        for month in ("May", "June"):
            node.call("set_fact", bank=bank, subject="launch", name="month", value=month)
        turns = [
            {"role": ("user", "assistant")[turn % 2], "content": f"Order {turn} has shipped."}
            for turn in range(40)
        ]
        node.call("add_messages", bank=bank, session="orders", messages=turns)
        node.call("grant", bank=bank, grantee="scout", role="read")
        gone = node.call("append", bank=bank, items=[{"content": ERASED}])["ids"]
        node.call("forget", bank=bank, ids=gone)
        calls += [
            ("append", keyed),
            ("list", {"bank": bank, "limit": 1000, "agent": "scout"}),
            ("facts", {"bank": bank, "history": True}),
            ("history", {"bank": bank, "session": "orders"}),
            ("grants", {"bank": bank}),
        ]
    token = nodes[0].call("create_token", grantee="scout")["token"]
    return [*calls, ("identify", {"token": token}), ("list", {"bank": "archive"})]


def keeps(old: object, new: object) -> bool:
    """A newer reply may have more fields."""
    if isinstance(old, dict) and isinstance(new, dict):
        return all(
            name in new and keeps(value, new[name])
            for name, value in old.items()
            if name != PASSING_FIELD
        )
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(keeps, old, new))
    return old == new


def check_refusal_while_old_nodes_run(new: str, cluster: Cluster) -> None:
    before = cluster.database.sql(FORMAT)
    for who, (status, said) in {
        "node": try_node(new, cluster),
        "command": run_as(new, cluster, "banks"),
    }.items():
        has_steps = all(step in said for step in ("stop all", "back the database up", "start"))
        check(status == 1 and has_steps, f"a new {who} refuses, with the steps to upgrade", said)
    check(cluster.database.sql(FORMAT) == before, "the store keeps its format meanwhile")
    for node in cluster.nodes:
        node.call("append", bank="meanwhile", items=[{"content": "Still here"}])


def check_client(program: str, cluster: Cluster, who: str) -> None:
    seed = f"cluster://{cluster.nodes[0].address}"
    for bank in BANKS:
        note = ["append", f"--bank=by-{bank}", who]
        status, said = run_as(program, cluster, *note, store=seed)
        if status == 0:
            query = ["recall", f"--bank=by-{bank}", "--json", who]
            status, said = run_as(program, cluster, *query, store=seed)
        if status != 0 or who not in [hit["item"]["content"] for hit in json.loads(said)["hits"]]:
            check(False, f"{who} writes and recalls", said)
    status, said = run_as(program, cluster, "list", "--bank=team-0", "--agent=nobody", store=seed)
    check(status == 1 and "nobody" in said, f"{who} writes, recalls and reads errors", said)


def upgrade(cleanup: ExitStack, old: str, new: str) -> None:
    cluster = Cluster(cleanup, old, lease_seconds=60)
    nodes = [cluster.add_node() for _ in range(3)]
    cluster.await_members(nodes)
    calls = fill(nodes)
    replies = [nodes[0].call(op, **fields) for op, fields in calls]
    check_refusal_while_old_nodes_run(new, cluster)
    check_client(new, cluster, "a new cluster:// client of old nodes")

    for node in nodes:
        node.process.terminate()
    statuses = [node.process.wait(PATIENCE_SECONDS) for node in nodes]
    check(statuses == [0, 0, 0], "the old nodes stop", statuses)
    records, old_format = cluster.database.sql(RECORDS), cluster.database.sql(FORMAT)

    cluster.program = new
    for node in nodes:
        node.launch()
    for node in nodes:
        node.await_start()
    cluster.await_members(nodes)
    new_format = cluster.database.sql(FORMAT)
    check(
        int(new_format) > int(old_format),
        f"three new nodes start at once, and upgrade format {old_format} to {new_format}",
    )
    check(
        cluster.database.sql(RECORDS) == records,
        f"all {len(records.splitlines())} records keep their bytes, hashes and places",
    )
    changed = [
        (op, before, after)
        for node in nodes
        for (op, fields), before in zip(calls, replies, strict=True)
        if not keeps(before, after := node.call(op, **fields))
    ]
    check(not changed, f"each node gives the old replies to {len(calls)} calls", changed[:1])
    check(nodes[0].call("verify")["valid"], "every chain verifies")
    hits = nodes[1].call("recall", banks=BANKS, query="Quince")["hits"]
    check(hits == [], "what was erased stays so", hits)
    nodes[2].call("forget", bank=BANKS[0], all=True)
    copies = nodes[2].call("list", bank="archive")["items"]
    check(len(copies) == len(BANKS) - 1, "a new forget reaches an old copy", copies)
    nodes[2].call("append", bank=BANKS[0], items=[{"content": "A new start"}])

    for who, (status, said) in {
        "node": try_node(old, cluster),
        "command": run_as(old, cluster, "banks"),
    }.items():
        is_clear = f"has store format {new_format}" in said and "use a newer version" in said
        check(status == 1 and is_clear, f"an old {who} refuses the upgraded store", said)
    check_client(old, cluster, "an old cluster:// client of new nodes")


if __name__ == "__main__":
    exit_on_signals()
    with ExitStack() as stack:
        upgrade(stack, *sys.argv[1:])
