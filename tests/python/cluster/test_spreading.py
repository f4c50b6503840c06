"""Banks spread over two databases, and moved from one to the other."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from local_cluster import CallError, Cluster, wait_for
from rig import note


def one_node_cluster(cleanup, program):
    cluster = Cluster(cleanup, program, lease_seconds=60)
    cluster.add_node()
    return cluster


@pytest.fixture(scope="module")
def east(module_cleanup, program):
    return one_node_cluster(module_cleanup, program)


@pytest.fixture(scope="module")
def west(module_cleanup, program):
    return one_node_cluster(module_cleanup, program)


def call(cluster, op, /, **fields):
    return cluster.nodes[0].call(op, **fields)


def move(source, destination, *banks):
    flags = [f"--bank={bank}" for bank in banks]
    return source.run("migrate", "--json", f"--to={destination.database.url()}", *flags)


def moved(source, destination, *banks):
    done = move(source, destination, *banks)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def refusal(source, destination, *banks):
    done = move(source, destination, *banks)
    assert done.returncode == 1, done.stdout
    return json.loads(done.stdout)["error"]


def names(cluster, prefix):
    banks = call(cluster, "banks", limit=1000)["banks"]
    return sorted(each["name"] for each in banks if each["name"].startswith(prefix))


def chain(cluster, bank):
    return cluster.database.sql(
        "SELECT bank, r.seq, header, r.hash, payload FROM memactor.records r JOIN memactor.banks "
        f"ON id = bank WHERE substr(name, 17) = '{bank}' ORDER BY r.seq"
    ).splitlines()


def contents(cluster, bank):
    items = call(cluster, "list", bank=bank, limit=1000)["items"]
    return [(item["id"], item["content"]) for item in items]


def test_each_database_holds_only_the_banks_that_are_sent_to_it(east, west):
    homes = {f"user/{number}": (east, west)[number % 2] for number in range(6)}
    for bank, home in homes.items():
        call(home, "append", bank=bank, items=note(f"A note of {bank}"))
    for cluster in (east, west):
        own = [bank for bank, home in homes.items() if home is cluster]
        assert names(cluster, "user/") == own
        hits = call(cluster, "recall", banks=list(homes), query="note")["hits"]
        assert sorted(hit["item"]["content"] for hit in hits) == [f"A note of {b}" for b in own]


def test_a_bank_moves_with_its_ids_and_hashes_into_a_database_in_use(east, west):
    call(east, "append", bank="acme-neighbour", items=note("It stays behind"))
    call(east, "grant", bank="acme", grantee="scout", role="read")
    call(east, "create_token", grantee="scout")
    first = call(east, "append", bank="acme", items=note("The launch moved to May"), key="k")
    call(east, "set_fact", bank="acme", subject="launch", name="month", value="May")
    gone = call(east, "append", bank="acme", items=note("Mia lives at Quince Lane"))
    call(east, "forget", bank="acme", ids=gone["ids"])
    # The destination's node has looked for it, and found nothing.
    assert contents(west, "acme") == []

    acknowledged = []
    stopping = False

    def write():
        while not stopping:
            acknowledged.extend(call(west, "append", bank="resident", items=note("Busy"))["ids"])

    def await_more():
        goal = len(acknowledged) + 5
        wait_for("writes", lambda: len(acknowledged) > goal or writer.done())

    with ThreadPoolExecutor(1) as pool:
        writer = pool.submit(write)
        try:
            await_more()
            report = moved(east, west, "acme")
            call(east, "append", bank="acme", items=note("Written before the writers stopped"))
            moved(east, west, "acme")
            await_more()
        finally:
            stopping = True
    writer.result()
    assert (report["banks"], report["tokens"]) == (1, 0)
    assert call(west, "status", bank="resident")["items"] == len(acknowledged)

    assert chain(west, "acme") == chain(east, "acme") != []
    before = contents(east, "acme")
    call(east, "forget", bank="acme", all=True)
    assert (names(east, "acme"), names(west, "acme")) == (["acme-neighbour"], ["acme"])
    assert contents(west, "acme") == before
    assert (
        call(west, "append", bank="acme", items=note("The launch moved to May"), key="k") == first
    )
    assert call(west, "recall", bank="acme", query="launch", agent="scout")["hits"]
    assert call(west, "recall", bank="acme", query="Quince")["hits"] == []
    with pytest.raises(CallError, match="denied"):
        call(west, "append", bank="acme", items=note("Not allowed"), agent="scout")
    assert call(west, "list_tokens")["tokens"] == []

    call(west, "append", bank="acme", items=note("In its new home"))
    assert call(west, "verify")["valid"] and call(east, "verify")["valid"]


def test_banks_that_share_copies_move_only_together(east, west):
    ids = call(east, "append", bank="pair-lender", items=note("A lent note"))["ids"]
    call(east, "copy", bank="pair-lender", ids=ids, to="pair-borrower")
    for bank, other in [("pair-lender", "pair-borrower"), ("pair-borrower", "pair-lender")]:
        error = refusal(east, west, bank)
        assert error["code"] == "conflict"
        assert "shares copies" in error["message"] and other in error["message"]
    assert names(west, "pair-") == []

    assert moved(east, west, "pair-borrower", "pair-lender")["banks"] == 2
    assert len(call(west, "recall", bank="pair-borrower", query="lent")["hits"]) == 1
    call(west, "forget", bank="pair-lender", ids=ids)
    assert call(west, "recall", bank="pair-borrower", query="lent")["hits"] == []


def test_a_bank_moves_alone_once_its_copies_are_forgotten(east, west):
    ids = call(east, "append", bank="lone-lender", items=note("A lent note"))["ids"]
    copies = call(east, "copy", bank="lone-lender", ids=ids, to="lone-borrower")["ids"]
    call(east, "forget", bank="lone-borrower", ids=copies)
    for bank in ("lone-lender", "lone-borrower"):
        moved(east, west, bank)
        assert chain(west, bank) == chain(east, bank)


def test_a_move_overwrites_nothing(east, west):
    assert refusal(east, west, "missing")["code"] == "not_found"

    for cluster in (east, west):
        call(cluster, "append", bank="namesake", items=note("Our own"))
    call(east, "append", bank="diverged", items=note("In both"))
    moved(east, west, "diverged")
    for cluster, text in [(east, "Only in the east"), (west, "Only in the west")]:
        call(cluster, "append", bank="diverged", items=note(text))

    for bank in ("namesake", "diverged"):
        before = chain(west, bank)
        assert refusal(east, west, bank)["code"] == "conflict"
        assert chain(west, bank) == before


def test_a_bank_cannot_return_to_where_it_was_erased(east, west):
    call(east, "append", bank="emigrant", items=note("Moved once"))
    moved(east, west, "emigrant")
    call(east, "forget", bank="emigrant", all=True)
    assert refusal(west, east, "emigrant")["code"] == "conflict"
    assert names(east, "emigrant") == []
