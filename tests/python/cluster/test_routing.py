"""Which node a `cluster://` client calls, and what it does when one is silent."""

import signal
from collections import Counter
from contextlib import suppress

import memactor
import pytest
from local_cluster import Cluster, wait_for
from rig import note

# No call can wait this out, so one that is answered did not wait for a lease to end.
LEASE_SECONDS = 3600
BANKS = [f"bank-{number}" for number in range(60)]


@pytest.fixture(scope="module")
def cluster(module_cleanup, program):
    cluster = Cluster(module_cleanup, program, LEASE_SECONDS)
    for _ in range(3):
        cluster.add_node()
    cluster.await_members(cluster.nodes)
    wait_for(
        "all links", lambda: all(node.call("load").get("links") == 2 for node in cluster.nodes)
    )
    for bank in BANKS:
        cluster.nodes[0].call("append", bank=bank, items=note("First"))
    return cluster


@pytest.fixture(scope="module")
def owners(cluster):
    owners = cluster.owners(cluster.nodes[0])
    assert set(owners.values()) == set(cluster.nodes)
    return owners


@pytest.fixture
def client(cluster):
    seed = f"cluster://{cluster.nodes[0].address}"
    settings = {
        "cluster.certificates": cluster.certificates,
        "cluster.lease_seconds": LEASE_SECONDS,
    }
    with memactor.open(seed, settings=settings) as memory:
        yield memory


@pytest.fixture
def freeze(cluster):
    """Stops a node until the test ends."""
    yield lambda node: node.process.send_signal(signal.SIGSTOP)
    for node in cluster.nodes:
        node.process.send_signal(signal.SIGCONT)
    wait_for("all links", lambda: all(node.call("load")["links"] == 2 for node in cluster.nodes))


def link_calls(cluster, op):
    name = f'memactor_link_requests_total{{op="{op}",code="ok"}}'
    return Counter({node: node.metrics().get(name, 0) for node in cluster.nodes})


@pytest.mark.parametrize(("op", "fields"), [("append", {"items": note("Direct")}), ("list", {})])
def test_a_clients_call_crosses_one_link_to_the_owner(cluster, owners, client, op, fields):
    # A node that passed a call on would count it too.
    def goes_straight():
        before = link_calls(cluster, op)
        for bank in BANKS:
            getattr(client, op)(bank, **fields)
        wait_for("the counts", lambda: (link_calls(cluster, op) - before).total() >= len(BANKS))
        return link_calls(cluster, op) - before == Counter(owners.values())

    # On a busy machine a node may seem silent for a moment.
    wait_for("every call to go to its owner alone", goes_straight)


def test_a_frozen_node_holds_up_no_other_nodes_banks(cluster, owners, client, freeze):
    frozen = cluster.nodes[0]
    freeze(frozen)
    for bank in BANKS:
        if owners[bank] is not frozen:
            client.append(bank, items=note("Beside a frozen node"), timeout_ms=30_000)
    written = "SELECT count(*) FROM memactor.records WHERE position('Beside a' IN payload) > 0"
    assert int(cluster.database.sql(written)) == len(BANKS) - Counter(owners.values())[frozen]


def test_callers_go_round_a_frozen_owner(cluster, owners, client, freeze):
    frozen, survivor, _ = cluster.nodes
    first, *others = (bank for bank in BANKS if owners[bank] is frozen)
    freeze(frozen)

    # A call that left before the silence was noticed waits for its deadline.
    def write():
        with suppress(memactor.Timeout, memactor.Unavailable):
            return client.append(first, items=note("Round it"), key="round", timeout_ms=1500)

    written = wait_for("a write to the frozen node's bank", write)
    wait_for(
        "the nodes to notice",
        lambda: all(node.call("load")["links"] < 2 for node in cluster.nodes[1:]),
    )
    for bank in others:
        client.append(bank, items=note("From a client"), timeout_ms=30_000)
        survivor.call("append", bank=bank, items=note("From a node"), timeout_ms=30_000)
        assert len(client.banks(limit=1, timeout_ms=30_000).banks) == 1
    setting = f"--set=cluster.certificates={cluster.certificates}"
    newcomer = cluster.run("append", f"--bank={first}", "New here", setting, store=cluster.url)
    assert newcomer.returncode == 0, newcomer.stderr
    assert cluster.owners(survivor)[first] is frozen

    # What it was sent meanwhile is not stored twice, and it sees what it missed.
    frozen.process.send_signal(signal.SIGCONT)
    items = frozen.call("list", bank=first, limit=1000)["items"]
    assert [item["id"] for item in items if item["content"] == "Round it"] == list(written.ids)
    assert items[-1]["content"] == "New here"
    assert frozen.call("verify")["valid"]
