"""One cluster meets each fault in turn, under load. After each, its whole history is checked."""

import signal

import pytest
from history import History, read_chains, violations
from local_cluster import CallError, wait_for
from proxy import Trap
from rig import Rig
from workload import BANKS, Workload, fresh_text

BANK = BANKS[0]


@pytest.fixture(scope="module")
def rig(module_cleanup, program):
    return Rig(module_cleanup, program, standby=True)


@pytest.fixture(scope="module")
def history():
    return History()


def insist(work, *arguments):
    def done():
        try:
            work(*arguments)
        except CallError:
            return False
        return True

    wait_for("an answer", done)


def write_into_trap(rig, load, on, action):
    """Writes through a node that must forward, and runs `action(owner, text)` at the database."""

    def attempt():
        owner, text = rig.owner(BANK), fresh_text("trapped")
        trap = rig.to_database[owner].trap = Trap(text.encode(), on, lambda: action(owner, text))
        writing = load.begin(load.write, BANK, text, rig.others(owner)[0])
        wait_for("the trap, or the receipt", lambda: trap.sprung.is_set() or writing.done())
        # While its link is down, a node writes as a guest and passes the trap by.
        return (owner, trap, writing) if trap.sprung.is_set() else None

    return wait_for("the trap to spring", attempt)


def plant_secret(load, node):
    """Returns what erases it behind that node's back, once the node has it in memory."""
    text = fresh_text("secret")
    ids = load.write(BANK, text, node)["ids"]
    insist(load.search, node, BANK)

    def erase_through(other):
        load.forget(BANK, text, ids, other)
        load.write(BANK, fresh_text("note"), other)

    return erase_through


def kill_around_commit(rig, load, on, stored):
    def kill(owner, text):
        # An append that lost a race was no commit.
        if rig.stored(text) != stored:
            return None
        owner.kill()
        return "drop"

    victim, _, writing = write_into_trap(rig, load, on, kill)
    writing.result()
    assert victim.process.returncode == -signal.SIGKILL
    rig.await_members(rig.others(victim))
    rig.await_handover(BANK, victim)
    load.await_service(rig.others(victim))
    victim.start()


def kill_the_owner_before_commit(rig, load):
    kill_around_commit(rig, load, "request", stored=0)


def kill_the_owner_after_commit(rig, load):
    kill_around_commit(rig, load, "reply", stored=1)


def stop_the_owner_past_its_lease(rig, load):
    """Its last append is held up too, and reaches the database after the bank has moved."""
    erase_through = plant_secret(load, rig.owner(BANK))

    def stop(owner, _):
        owner.process.send_signal(signal.SIGSTOP)
        return "hold"

    victim, trap, writing = write_into_trap(rig, load, "request", stop)
    try:
        survivors = load.nodes = rig.others(victim)
        rig.await_members(survivors)
        erase_through(survivors[0])
        rig.await_handover(BANK, victim)
        # These wait in its socket, and are among the first things that it sees on waking.
        reads = [load.begin(insist, each, victim, BANK) for each in (load.read, load.search)]
        load.write(BANK, fresh_text("note"), survivors[1])
    finally:
        load.nodes = rig.nodes
        trap.released.set()
        victim.process.send_signal(signal.SIGCONT)
    for task in (writing, *reads):
        task.result()


def cut_the_owner_off_from_its_peers(rig, load):
    victim = rig.owner(BANK)
    erase_through = plant_secret(load, victim)
    for node, proxy in rig.to_node.items():
        proxy.blackhole(lambda caller, node=node: victim in (node, caller))
    try:
        for proxy in rig.to_node.values():
            wait_for("bytes to be held", lambda proxy=proxy: proxy.held["request"])
        erase_through(rig.others(victim)[0])
        insist(load.read, victim, BANK)
        insist(load.search, victim, BANK)
        load.await_service(rig.nodes)
        rig.await_members(rig.nodes)
    finally:
        for proxy in rig.to_node.values():
            proxy.heal()


def cut_the_owner_off_from_the_database(rig, load):
    victim = rig.owner(BANK)
    erase_through = plant_secret(load, victim)
    rig.to_database[victim].blackhole()
    try:
        reads = [load.begin(insist, load.read, victim, BANK)]
        rig.await_members(rig.others(victim))
        erase_through(rig.others(victim)[0])
        reads += [load.begin(insist, each, victim, BANK) for each in (load.read, load.search)]
        rig.await_handover(BANK, victim)
        assert rig.to_database[victim].held["request"] > 0
        assert victim.request("GET", "/readyz")[0] == 503
    finally:
        rig.to_database[victim].heal()
    for task in reads:
        task.result()


def drop_the_reply_to_a_commit(rig, load):
    def drop(_, text):
        return "drop" if rig.stored(text) == 1 else None

    *_, writing = write_into_trap(rig, load, "reply", drop)
    writing.result()
    assert any("may have been stored" in str(error) for _, error in load.failures)


def crash_the_database(rig, load):
    before = len(load.failures)
    rig.database.crash()
    wait_for(
        "every node to miss the database",
        lambda: {node for node, _ in load.failures[before:]} == set(rig.nodes),
    )


def restart_the_database(rig, load):
    crash_the_database(rig, load)
    rig.database.start()
    rig.database.await_standby()


def promote_the_standby(rig, load):
    assert "waits for a synchronous standby" in rig.nodes[0].call("cluster")["durability"]
    assert rig.standby.sql("SELECT pg_is_in_recovery()") == "t"
    crash_the_database(rig, load)
    rig.promote()
    assert rig.database.sql("SELECT pg_is_in_recovery()") == "f"


@pytest.mark.parametrize(
    "fault",
    [
        kill_the_owner_before_commit,
        kill_the_owner_after_commit,
        stop_the_owner_past_its_lease,
        cut_the_owner_off_from_its_peers,
        cut_the_owner_off_from_the_database,
        drop_the_reply_to_a_commit,
        restart_the_database,
        promote_the_standby,
    ],
)
def test_nothing_is_lost_doubled_stale_or_unerased(rig, history, fault):
    with Workload(rig.nodes, history) as load:
        load.await_service(rig.nodes)
        fault(rig, load)
        rig.await_members(rig.nodes)
        load.await_service(rig.nodes)

    chains = read_chains(rig.database)
    assert violations(history, chains) == []
    # Every call was retried until it was acknowledged, so each record has a receipt of its own.
    records = sum(len(chain) - 1 for chain in chains.values())
    assert len({(write.bank, write.seq) for write in history.writes}) == records
    verified = rig.nodes[0].call("verify")
    assert (verified["valid"], verified["records"]) == (True, records)
