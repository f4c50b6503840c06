"""The Cluster view."""

from types import SimpleNamespace

from local_cluster import HOST, Cluster, wait_for
from playwright.sync_api import expect


def test_a_store_without_nodes_has_no_such_view(server, page, visit):
    visit(server)
    tabs = page.get_by_role("navigation", name="Views").get_by_role("link")
    expect(tabs).to_have_text(["Overview", "Sessions", "Ledger", "Facts", "Events", "Timeline"])


def test_it_follows_a_bank_from_a_killed_node_to_its_new_owner(program, cleanup, page, visit, card):
    cluster = Cluster(cleanup, program, lease_seconds=3)
    nodes = [cluster.add_node(), cluster.add_node()]
    cluster.await_members(nodes)
    nodes[0].call("append", bank="team", items=[{"content": "The launch moved to May"}])
    owner = wait_for("the bank to have an owner", lambda: cluster.owners(nodes[0]).get("team"))
    (other,) = (node for node in nodes if node is not owner)
    ids = {each["address"]: each["id"] for each in other.call("cluster")["nodes"]}

    visit(SimpleNamespace(url=f"http://{HOST}:{other.port}", token=cluster.token))
    page.get_by_role("link", name="Cluster").click()
    rows = card("Cluster").get_by_role("row")
    holder = rows.filter(has=page.get_by_role("link", name="team")).locator("code")
    states = {node: rows.filter(has_text=node.address).locator(".badge") for node in nodes}
    for state in states.values():
        expect(state).to_have_text("alive")
    expect(holder).to_have_text(ids[owner.address])

    owner.kill()
    expect(states[owner]).to_have_text("down")
    expect(states[other]).to_have_text("alive")
    expect(holder).to_have_text(ids[other.address])


def test_a_draining_node_is_marked(server, page, visit, card):
    # A real node drains for too short a time to be sure of seeing it, so the reply is canned.
    node = {"id": "n1", "address": "127.0.0.1:7001", "started_at": "2025-07-25T10:00:00Z"}
    node |= {"banks": 1, "lease_seconds_left": 3, "alive": True, "draining": True}
    banks = [{"name": "team", "node": "n1", "epoch": 4}]
    reply = {"ok": True, "nodes": [node], "banks": banks, "cursor": None}
    page.route("**/v1/cluster", lambda route: route.fulfill(json=reply))
    visit(server, "cluster")
    expect(card("Cluster").locator(".badge")).to_have_text(["draining"])
    expect(card("Cluster").get_by_role("row").last).to_have_text("teamn14")
