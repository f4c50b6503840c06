"""Behind PgBouncer in transaction mode, where no session is memactor's own."""

from concurrent.futures import ThreadPoolExecutor

import memactor
import pytest
from local_cluster import CallError, Cluster, wait_for
from pooler import Pooler
from rig import note

# PL/pgSQL's own settings appear when a session first runs a function.
SESSION = """
SELECT name || '=' || setting FROM pg_settings WHERE name NOT LIKE 'plpgsql.%'
UNION ALL SELECT 'prepared ' || name FROM pg_prepared_statements
UNION ALL SELECT 'lock' FROM pg_locks WHERE locktype = 'advisory'
UNION ALL SELECT 'process ' || pg_backend_pid()
"""


@pytest.fixture(scope="module")
def cluster(module_cleanup, program):
    cluster = Cluster(module_cleanup, program, lease_seconds=60)
    # Defaults that memactor must override for itself, and for nobody else.
    cluster.database.sql("ALTER ROLE memactor SET synchronous_commit = off")
    cluster.database.sql("ALTER ROLE memactor SET default_transaction_isolation = 'serializable'")
    return cluster


@pytest.fixture(scope="module")
def pooler(module_cleanup, cluster):
    return Pooler(module_cleanup, cluster.database)


@pytest.fixture
def memory(pooler):
    with memactor.open(pooler.url("rotating")) as memory:
        yield memory


def stored(cluster, text):
    query = f"SELECT count(*) FROM memactor.records WHERE position('{text}' IN payload) > 0"
    return int(cluster.database.sql(query))


def test_nothing_is_left_in_the_session_for_other_clients(cluster, pooler):
    before = pooler.sql("single", SESSION).splitlines()
    with memactor.open(pooler.url("single")) as memory:
        written = memory.append("shared", items=note("The launch moved to May"))
        assert len(memory.recall("shared", query="launch").hits) == 1
        memory.forget("shared", ids=written.ids)
        memory.vacuum()
        assert memory.doctor().healthy
        assert pooler.sql("single", SESSION).splitlines() == before


def test_its_commits_are_synchronous_all_the_same(cluster, cleanup, memory):
    cleanup.callback(cluster.database.sql, "ALTER TABLE memactor.records DROP CONSTRAINT durable")
    cluster.database.sql(
        "ALTER TABLE memactor.records ADD CONSTRAINT durable "
        "CHECK (current_setting('synchronous_commit') = 'on') NOT VALID"
    )
    memory.append("durable", items=note("On the disk"))
    assert stored(cluster, "On the disk") == 1


def test_it_goes_on_after_the_database_refuses_a_statement(cluster, memory):
    memory.append("errors", items=note("Before"))
    cluster.database.sql(
        "ALTER TABLE memactor.records ADD CONSTRAINT picky "
        "CHECK (position('Unwelcome' IN payload) = 0)"
    )
    for number in range(15):
        with pytest.raises(memactor.Error, match="picky"):
            memory.append("errors", items=note("Unwelcome"))
        memory.append("errors", items=note("Welcome"))
        assert memory.status("errors").items == number + 2
    cluster.database.sql("ALTER TABLE memactor.records DROP CONSTRAINT picky")
    assert memory.verify(bank="errors").valid


def test_it_goes_on_after_the_poolers_connections_are_ended(cluster, memory):
    memory.append("ended", items=note("Before"))
    cluster.database.sql(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
        "WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()"
    )

    def write():
        try:
            return memory.append("ended", items=note("After the end"), key="k")
        except memactor.Unavailable:
            return None

    wait_for("service", write)
    assert stored(cluster, "After the end") == 1


def test_processes_that_race_for_one_bank_lose_nothing(cluster, pooler, memory):
    def write(number):
        with memactor.open(pooler.url("rotating")) as own:
            once = own.append("race", items=note("Only once"), key="same")
            return once, [own.append("race", items=note(f"Racer {number}")).seq for _ in range(25)]

    with ThreadPoolExecutor(3) as pool:
        receipts, seqs = zip(*pool.map(write, range(3)), strict=True)
    assert receipts[0] == receipts[1] == receipts[2]
    assert len({seq for each in seqs for seq in each}) == stored(cluster, "Racer") == 75
    with pytest.raises(memactor.Conflict):
        memory.append("race", items=note("Something else"), key="same")
    assert memory.verify(bank="race").valid


def test_a_large_item_passes_both_ways(pooler, memory):
    text = " ".join(f"word{number}" for number in range(100_000))
    [written] = memory.append("large", items=note(text)).ids
    with memactor.open(pooler.url("rotating")) as other:
        assert [(item.id, item.content) for item in other.list("large").items] == [(written, text)]


def test_an_erasure_reaches_copies_and_the_tables_files(cluster, memory):
    written = memory.append("original", items=note("Mia lives at Quince Lane"))
    memory.copy("original", ids=written.ids, to="borrower")
    assert stored(cluster, "Quince Lane") == 2
    memory.forget("original", ids=written.ids)
    wait_for("the copy to go", lambda: stored(cluster, "Quince Lane") == 0)
    assert not memory.recall("borrower", query="Quince").hits

    memory.vacuum()
    cluster.database.sql("CHECKPOINT")
    file = "pg_read_binary_file(pg_relation_filepath('memactor.records'))"
    assert cluster.database.sql(f"SELECT position('Quince Lane' IN {file})") == "0"


def test_nodes_keep_leases_and_tokens_through_it(cluster, pooler):
    first, second = (cluster.add_node(pooler.url("rotating")) for _ in range(2))
    cluster.await_members(cluster.nodes)
    for number in range(10):
        first.call("append", bank=f"team-{number}", items=note("The launch moved to May"))
        assert len(second.call("recall", bank=f"team-{number}", query="launch")["hits"]) == 1
    made = first.call("create_token", grantee="scout")
    assert second.call("identify", token=made["token"])["grantee"] == "scout"
    first.call("revoke_token", id=made["id"])
    with pytest.raises(CallError, match="not_found"):
        second.call("identify", token=made["token"])
    for node in cluster.nodes:
        node.process.terminate()
    assert [node.process.wait(60) for node in cluster.nodes] == [0, 0]
