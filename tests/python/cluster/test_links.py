"""The port on which a node takes links."""

import shutil
import socket
import ssl
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from local_cluster import HOST, cpu_seconds, wait_for
from rig import Rig


@pytest.fixture(scope="module")
def rig(module_cleanup, program):
    return Rig(module_cleanup, program, nodes=2)


def greeting(protocol):
    return b"memactor-link %04d %16s\n" % (protocol, b"a-test")


def tls(rig, side):
    context = ssl.SSLContext(side)
    context.load_cert_chain(f"{rig.certificates}/node.pem", f"{rig.certificates}/node.key")
    context.load_verify_locations(f"{rig.certificates}/ca.pem")
    return context


def as_client(rig, *arguments, store=None, certificates=None):
    setting = f"--set=cluster.certificates={certificates or rig.certificates}"
    return rig.run(*arguments, setting, store=store or rig.url)


def until_closed(connection):
    heard = b""
    with suppress(ConnectionError, ssl.SSLError):
        while more := connection.recv(4096):
            heard += more
    return heard


def test_silent_and_stray_connections_cost_little_and_keep_no_peer_out(rig, cleanup):
    node = rig.nodes[0]
    strangers = []
    for opening in [b"", b"GET / HTTP/1.1\r\n\r\n", b"\x16\x03\x01", greeting(1), b""] * 20:
        strangers.append(socket.create_connection((HOST, node.link_port), timeout=60))
        cleanup.enter_context(strangers[-1]).sendall(opening)
    joined = as_client(rig, "append", "--bank=team", "Let in", store=f"cluster://{node.address}")
    assert joined.returncode == 0, joined.stderr

    before = cpu_seconds(node.process.pid)
    time.sleep(2)
    # A thread that spun would use all that it could get.
    assert cpu_seconds(node.process.pid) - before < 0.2
    for stranger in strangers:
        assert b"memactor" not in until_closed(stranger)


def test_an_idle_link_outlasts_its_lease(rig):
    def dials():
        return [proxy.accepted for proxy in rig.to_node.values()]

    def stays_up():
        before = dials()
        time.sleep(2 * rig.lease_seconds)
        return dials() == before

    wait_for("both links", lambda: all(dials()))
    # A node dials again as soon as a link ends.
    wait_for("two leases without a new link", stays_up)
    rig.await_routing("team")


def test_a_node_answers_another_protocol_with_its_own_number_and_hangs_up(rig):
    raw = socket.create_connection((HOST, rig.nodes[0].link_port), timeout=60)
    with tls(rig, ssl.PROTOCOL_TLS_CLIENT).wrap_socket(raw, server_hostname=HOST) as link:
        link.sendall(greeting(9999))
        assert until_closed(link).split() == [b"memactor-link", b"0001"]


def test_a_client_names_both_protocols(rig):
    with socket.create_server((HOST, 0)) as listener, ThreadPoolExecutor(1) as pool:
        listener.settimeout(60)
        store = f"cluster://{HOST}:{listener.getsockname()[1]}"
        client = pool.submit(as_client, rig, "banks", store=store)
        context = tls(rig, ssl.PROTOCOL_TLS_SERVER)
        with context.wrap_socket(listener.accept()[0], server_side=True) as link:
            assert link.recv(64).startswith(b"memactor-link 0001 ")
            link.sendall(greeting(9999))
            refused = client.result()
    assert refused.returncode == 1
    assert "speaks link protocol 9999, and this version of memactor speaks 1" in refused.stderr


def test_a_node_will_not_join_nodes_of_another_protocol(rig, cleanup):
    cleanup.callback(rig.database.sql, "DELETE FROM memactor.nodes WHERE id = 1")
    row = f"1, '{HOST}:{rig.database.port}', 9999, true, 0, now() + interval '1 hour'"
    rig.database.sql(f"INSERT INTO memactor.nodes VALUES ({row})")
    refused = rig.run("serve", f"--listen={HOST}:0", f"--cluster-listen={HOST}:0")
    assert refused.returncode == 1
    assert "speaks link protocol 9999" in refused.stderr


def test_a_certificate_from_another_authority_is_refused(rig, tmp_path):
    rig.run("certificates", str(tmp_path / "other")).check_returncode()
    # The client trusts the nodes, so the refusal is theirs.
    shutil.copy(f"{rig.certificates}/ca.pem", tmp_path / "other/ca.pem")
    refused = as_client(rig, "banks", certificates=tmp_path / "other")
    assert refused.returncode == 1
    assert rig.run("banks", store=rig.url).returncode == 1
    assert as_client(rig, "banks").returncode == 0


def test_the_remote_agent_hears_its_writes_from_every_owner(rig, remote_agent):
    seed = f"cluster://{rig.nodes[0].address}"
    ran = subprocess.run(
        [remote_agent, seed, rig.certificates], capture_output=True, text=True, timeout=90
    )
    assert ran.returncode == 0, ran.stderr
    banks = ["design", "research", "sales", "support", "testing"]
    assert sorted(ran.stdout.splitlines()) == [f"write in {bank}" for bank in banks]
    for bank in banks:
        [item] = rig.nodes[1].call("list", bank=bank)["items"]
        assert item["content"] == "The launch moved to May"
