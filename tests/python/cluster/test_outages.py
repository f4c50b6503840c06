"""While the database, or its standby, is away."""

import re
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from local_cluster import CallError, wait_for
from rig import Rig, note

MEBIBYTE = 1 << 20


def resident_bytes(node):
    status = Path(f"/proc/{node.process.pid}/status").read_text()
    return int(re.search(r"VmRSS:\s+(\d+)", status)[1]) * 1024


def outcome(node, op, **fields):
    try:
        node.call(op, bank="team", **fields)
    except CallError as error:
        return error.code
    return "ok"


@pytest.mark.parametrize("away", ["refusing", "blackholed"])
def test_calls_fail_in_time_and_in_bounded_memory_until_it_returns(cleanup, program, away):
    rig = Rig(cleanup, program, nodes=1, flags=[f"--set=limits.pending_bytes={16 * MEBIBYTE}"])
    [node] = rig.nodes
    node.call("append", bank="team", items=note("Before"))
    assert node.request("GET", "/readyz")[0] == 200
    proxy = rig.to_database[node]
    rig.database.crash() if away == "refusing" else proxy.blackhole()

    for op, fields in [("append", {"items": note("During"), "key": "k"}), ("list", {})] * 2:
        began = time.monotonic()
        assert outcome(node, op, timeout_ms=1000, **fields) == "unavailable"
        # Generous, but short of the ten seconds after which a connection is given up.
        assert time.monotonic() - began < 8
    assert node.request("GET", "/readyz")[0] == 503
    assert node.request("GET", "/healthz")[0] == 200

    before = resident_bytes(node)
    large = note("word " * (MEBIBYTE // 20))
    with ThreadPoolExecutor(16) as pool:
        calls = [
            pool.submit(outcome, node, "append", items=large, timeout_ms=30) for _ in range(1600)
        ]
    # 400 MiB were offered. A server that refuses a body unread may hang up on its sender.
    codes = Counter(call.result() for call in calls)
    assert set(codes) <= {"unavailable", "overloaded", "timeout", "no_answer"}
    assert codes["unavailable"] > 0
    assert resident_bytes(node) - before < 150 * MEBIBYTE

    rig.database.start() if away == "refusing" else proxy.heal()
    wait_for("service", lambda: outcome(node, "append", items=note("During"), key="k") == "ok")
    assert node.request("GET", "/readyz")[0] == 200
    assert rig.stored("During") == 1


def cancel_wait_for_standby(rig, call):
    """Returns the call's outcome."""
    cancel = "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
    with ThreadPoolExecutor(1) as pool:
        made = pool.submit(call)
        wait_for("the call to end", lambda: rig.database.sql(cancel) is None or made.done())
    return made.result()


def test_writes_without_a_standby_do_not_use_up_the_connections(cleanup, program):
    rig = Rig(cleanup, program, nodes=1, standby=True)
    [node] = rig.nodes
    node.call("append", bank="team", items=note("Replicated"))
    rig.standby.crash()
    assert outcome(node, "append", items=note("Stalled"), key="k") == "unavailable"
    for bank in "abc":
        with pytest.raises(CallError, match="unavailable.*waiting for its synchronous standby"):
            node.call("append", bank=bank, items=note("Refused"))
    # The first write and one renewal of the lease.
    waiting = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
    assert int(rig.database.sql(waiting)) <= 2
    assert node.request("GET", "/readyz")[0] == 200
    assert len(node.call("list", bank="team")["items"]) == 1

    rig.standby.start()
    wait_for("service", lambda: outcome(node, "append", items=note("Stalled"), key="k") == "ok")
    assert (rig.stored("Stalled"), rig.stored("Refused")) == (1, 0)


def test_a_commit_that_the_standby_lacks_is_never_acknowledged(cleanup, program):
    rig = Rig(cleanup, program, nodes=1, standby=True)
    [node] = rig.nodes
    node.call("append", bank="team", items=note("Replicated"))
    rig.standby.crash()

    def write():
        node.call("append", bank="team", items=note("Unreplicated"), key="k")

    # The second is a repeat: it finds the first one's record, and must not vouch for it.
    for _ in range(2):
        with pytest.raises(CallError, match="unavailable.*standby was cancelled"):
            cancel_wait_for_standby(rig, write)
        assert rig.stored("Unreplicated") == 1

    # The node has seen a record that the new primary never had, and must let go of it.
    assert len(node.call("list", bank="team")["items"]) == 2
    rig.database.crash()
    rig.standby.start()
    rig.promote()
    assert rig.stored("Unreplicated") == 0
    wait_for("service", lambda: outcome(node, "list") == "ok")
    assert [item["content"] for item in node.call("list", bank="team")["items"]] == ["Replicated"]
    write()
    assert rig.stored("Unreplicated") == 1
    assert node.call("verify", bank="team")["valid"]


def test_a_write_that_finds_its_work_done_waits_for_the_standby_too(cleanup, program):
    rig = Rig(cleanup, program, nodes=1, standby=True)
    [node] = rig.nodes
    node.call("append", bank="team", items=note("Replicated"))
    rig.standby.crash()
    messages = [{"role": "user", "content": "Unreplicated"}]

    def write():
        node.call("sync", bank="team", session="s", budget=500, messages=messages)

    for _ in range(2):
        with pytest.raises(CallError, match="unavailable.*standby was cancelled"):
            cancel_wait_for_standby(rig, write)
        assert rig.stored("Unreplicated") == 1


def test_a_node_that_is_told_to_stop_fails_no_call_on_the_others(cleanup, program):
    rig = Rig(cleanup, program, lease=600)
    leaving = rig.await_routing("team")
    others = rig.others(leaving)
    acknowledged = []
    stopping = False

    def write(node):
        # Without a key, a write that was lost on a link could not be made again.
        while not stopping:
            acknowledged.append(node.call("append", bank="team", items=note("Busy"))["seq"])
            node.call("list", bank="team", limit=1)

    def await_more():
        goal = len(acknowledged) + 100
        wait_for("writes", lambda: len(acknowledged) > goal or any(w.done() for w in writers))

    with ThreadPoolExecutor(8) as pool:
        writers = [pool.submit(write, node) for node in others * 4]
        try:
            await_more()
            leaving.process.send_signal(signal.SIGTERM)
            assert leaving.process.wait(60) == 0
            await_more()
        finally:
            stopping = True
    for writer in writers:
        writer.result()
    assert len(set(acknowledged)) == len(acknowledged) == rig.stored("Busy")
    # Its lease had minutes to run.
    rig.await_members(others)
    assert rig.owners(others[0])["team"] in others
