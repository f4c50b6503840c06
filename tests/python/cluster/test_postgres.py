"""What PostgreSQL's administrators and libpq's users may expect."""

import subprocess

import pytest
from local_cluster import HOST, PATIENCE_SECONDS, Cluster, wait_for
from proxy import Proxy
from rig import LEASE_SECONDS, note


@pytest.fixture(scope="module")
def cluster(module_cleanup, program):
    return Cluster(module_cleanup, program, LEASE_SECONDS)


def test_a_database_that_publishes_all_its_tables(cleanup, program):
    cluster = Cluster(cleanup, program, LEASE_SECONDS)
    cluster.database.sql("CREATE PUBLICATION everything FOR ALL TABLES")
    node = cluster.add_node()
    # PostgreSQL refuses to update or delete from a published table that has no primary key.
    keyless = (
        "SELECT tablename FROM pg_publication_tables WHERE NOT EXISTS (SELECT FROM pg_index "
        "WHERE indisprimary AND indrelid = (schemaname || '.' || tablename)::regclass)"
    )
    assert cluster.database.sql(keyless) == ""

    ids = node.call("append", bank="team", items=note("The launch moved to May"))["ids"]
    node.call("copy", bank="team", ids=ids, to="other")
    node.call("revoke_token", id=node.call("create_token", grantee="scout")["id"])
    node.call("forget", bank="team", all=True)
    assert node.call("recall", bank="other", query="launch")["hits"] == []
    node.call("vacuum")
    node.process.terminate()
    assert node.process.wait(60) == 0
    assert cluster.run("verify").returncode == 0


def test_pgconnect_timeout_replaces_the_default(cluster, cleanup):
    proxy = Proxy(cleanup, cluster.database.port)
    proxy.blackhole()
    store = cluster.database.url(proxy.port)
    patient = subprocess.Popen(
        [cluster.program, "append", "--bank=team", "Worth the wait"],
        env=cluster.environment(store) | {"PGCONNECT_TIMEOUT": "600"},
        stdout=subprocess.DEVNULL,
    )
    cleanup.enter_context(patient)
    cleanup.callback(patient.kill)
    wait_for("its connection", lambda: proxy.accepted)

    # This one begins later, and has given up while the first still waits.
    usual = cluster.run("banks", store=store)
    assert usual.returncode == 1
    assert "timeout expired" in usual.stderr
    assert patient.poll() is None
    proxy.heal()
    assert patient.wait(PATIENCE_SECONDS) == 0


def test_libpqs_keywords_do_not_name_a_file(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    database = cluster.database
    store = f"host={HOST} port={database.port} user=memactor dbname=postgres"
    refused = cluster.run(
        "append", "--bank=a", "Hello", store=f"{store} password={database.password}"
    )
    assert refused.returncode != 0
    assert "postgresql://" in refused.stderr
    assert database.password not in refused.stderr
    assert list(tmp_path.iterdir()) == []
