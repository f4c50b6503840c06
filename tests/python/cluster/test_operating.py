"""What an operator sees of a node, and what a node does on a signal or without its database."""

import json
import shutil
import signal
import subprocess

import pytest
from local_cluster import HOST, CallError, Cluster, wait_for
from rig import LEASE_SECONDS, note


@pytest.fixture(scope="module")
def shared_cluster(module_cleanup, program):
    return Cluster(module_cleanup, program, LEASE_SECONDS)


@pytest.fixture
def cluster(shared_cluster):
    """It has no nodes yet."""
    yield shared_cluster
    while shared_cluster.nodes:
        if hasattr(node := shared_cluster.nodes.pop(), "process"):
            node.kill()
    shared_cluster.database.sql("DROP SCHEMA IF EXISTS memactor CASCADE")


def warnings(node):
    status, body = node.request("GET", "/readyz")
    assert status == 200
    return json.loads(body).get("warnings", [])


def failed_checks(node):
    reply = node.call("doctor")
    failed = {check["name"]: check["detail"] for check in reply["checks"] if not check["ok"]}
    assert reply["healthy"] == (not failed)
    return failed


def await_links(node, count):
    wait_for("the links", lambda: node.metrics()["memactor_links"] == count)


def hang_up(node, event):
    before = len(node.logged(event))
    node.process.send_signal(signal.SIGHUP)
    return wait_for(event, lambda: node.logged(event)[before:])[0]


def node_with_own_files(cluster, folder):
    node = cluster.new_node()
    node.certificates = shutil.copytree(cluster.certificates, folder)
    return node


def reissue_for_a_day(folder):
    for command in (
        f"req -new -key node.key -subj /CN=node -addext subjectAltName=IP:{HOST} -out csr",
        "x509 -req -in csr -copy_extensions copy -CA ca.pem -CAkey ca.key -days 1 -out node.pem",
    ):
        subprocess.run(["openssl", *command.split()], cwd=folder, check=True, capture_output=True)


def test_a_failover_is_logged_and_counted(cluster):
    survivor, victim = cluster.add_node(), cluster.add_node()
    await_links(survivor, 1)
    for number in range(8):
        survivor.call("append", bank=f"client-{number}", items=note("The launch moved to May"))
    assert [entry["address"] for entry in survivor.logged("node_joined")] == [victim.address]
    assert 0 < survivor.metrics()["memactor_lease_seconds_left"] <= LEASE_SECONDS

    victim.kill()
    entry = wait_for("the failover", lambda: survivor.logged("failover"))[0]
    assert (entry["level"], entry["address"]) == ("warning", victim.address)
    metrics = survivor.metrics()
    assert metrics['memactor_log_events_total{kind="failover"}'] >= 1
    assert (metrics["memactor_peers"], metrics["memactor_links"]) == (0, 0)
    assert (warnings(survivor), failed_checks(survivor)) == ([], {})

    assert len(survivor.logged("started")) == 1
    log = survivor.log_file.read_text()
    for private in ("launch", "client-", cluster.token, cluster.database.password):
        assert private not in log


def test_a_lost_peer_is_shown_while_its_lease_lasts(cleanup, program):
    cluster = Cluster(cleanup, program, lease_seconds=600)
    survivor, victim, leaver = (cluster.add_node() for _ in range(3))
    await_links(survivor, 2)

    leaver.process.terminate()
    assert leaver.process.wait(60) == 0
    wait_for("the node to be gone", lambda: survivor.metrics()["memactor_peers"] == 1)
    assert (survivor.logged("failover"), warnings(survivor)) == ([], [])
    assert len(leaver.logged("stopping")) == 1

    victim.kill()
    [warning] = wait_for("a warning", lambda: warnings(survivor))
    assert "no link" in warning
    # Anyone may ask for readiness.
    assert HOST not in warning
    assert victim.address in failed_checks(survivor)["links"]


def test_a_refused_certificate_is_shown_and_sighup_takes_a_good_one(cluster, tmp_path):
    member = cluster.add_node()
    stranger = cluster.new_node()
    stranger.certificates = tmp_path / "other"
    cluster.run("certificates", str(stranger.certificates)).check_returncode()
    stranger.start()

    for node, peer in [(member, stranger), (stranger, member)]:
        entry = wait_for("a failed link", lambda node=node: node.logged("link_failed"))[0]
        assert (entry["level"], entry["address"]) == ("warning", peer.address)
        assert "certificate" in entry["reason"]
        assert wait_for("a refusal", lambda node=node: node.logged("peer_refused"))[0]["reason"]
        [warning] = warnings(node)
        assert "no link" in warning
        assert "certificate" in failed_checks(node)["links"]
        metrics = node.metrics()
        assert (metrics["memactor_peers"], metrics["memactor_links"]) == (1, 0)
        assert metrics['memactor_log_events_total{kind="peer_refused"}'] >= 1

    shutil.copytree(cluster.certificates, stranger.certificates, dirs_exist_ok=True)
    hang_up(stranger, "reloaded")
    for node in cluster.nodes:
        await_links(node, 1)
        assert (warnings(node), failed_checks(node)) == ([], {})
        assert len(node.logged("started")) == 1


def test_a_certificate_that_expires_tomorrow_is_shown_until_it_is_renewed(cluster, tmp_path):
    node = node_with_own_files(cluster, tmp_path / "links")
    reissue_for_a_day(node.certificates)
    node.start()
    entry = wait_for("a warning", lambda: node.logged("certificate_expiring"))[0]
    assert (entry["level"], entry["of"]) == ("warning", "links")
    [warning] = warnings(node)
    assert "expires soon" in warning
    assert "expires in 24 hours" in failed_checks(node)["certificate"]
    assert 0 < node.metrics()["memactor_certificate_seconds_left"] <= 86_400
    doctor = cluster.run("doctor", f"--set=cluster.certificates={node.certificates}")
    assert doctor.returncode == 1
    assert "expires in 24 hours" in doctor.stdout

    cluster.run("certificates", str(node.certificates)).check_returncode()
    hang_up(node, "reloaded")
    assert (warnings(node), failed_checks(node)) == ([], {})
    assert node.metrics()["memactor_certificate_seconds_left"] > 365 * 86_400


def test_sighup_keeps_the_old_certificate_if_the_new_one_is_unusable(cluster, tmp_path):
    node = node_with_own_files(cluster, tmp_path / "links")
    node.start()
    (node.certificates / "node.pem").write_text("Half a file")
    assert "node.pem" in hang_up(node, "reload_failed")["reason"]
    setting = f"--set=cluster.certificates={cluster.certificates}"
    linked = cluster.run("banks", setting, store=cluster.url)
    assert linked.returncode == 0, linked.stderr


def test_a_node_waits_for_its_database(cluster):
    cluster.database.crash()
    try:
        patient, stopped = cluster.new_node(), cluster.new_node()
        for node in cluster.nodes:
            node.launch()
        for node in cluster.nodes:
            entry = wait_for("a try", lambda node=node: node.logged("store_open_failed"))[0]
            assert "cannot reach the database" in entry["reason"]
        with pytest.raises(CallError, match="no_answer"):
            patient.request("GET", "/readyz")
        stopped.process.terminate()
        stopped.process.wait(60)

        impatient = cluster.run("serve", f"--listen={HOST}:0", "--store-timeout=1")
        assert impatient.returncode == 1
        assert "cannot reach the database" in impatient.stderr.splitlines()[-1]
    finally:
        cluster.database.start()
    patient.await_start()
    assert patient.call("append", bank="team", items=note("At last"))["ids"]
    assert cluster.database.password not in patient.log_file.read_text()


@pytest.mark.parametrize("wrong", ["password", "database"])
def test_a_node_does_not_wait_for_a_login_that_is_refused(cluster, wrong):
    url = cluster.database.url()
    store, reason = {
        "password": (url.replace(cluster.database.password, "mistyped"), "authentication failed"),
        "database": (url + "_missing", "does not exist"),
    }[wrong]
    refused = cluster.run("serve", f"--listen={HOST}:0", "--store-timeout=3600", store=store)
    assert refused.returncode == 1
    assert reason in refused.stderr
    assert "store_open_failed" not in refused.stderr
    assert "mistyped" not in refused.stderr
