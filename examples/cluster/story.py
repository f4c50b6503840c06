"""What `./dev cluster` runs: the demo's story, told across three nodes.

story.py PATH_OF_MEMACTOR PATH_OF_REMOTE_AGENT
"""

import subprocess
import sys
from contextlib import ExitStack

from local_cluster import Cluster, Node, clean_environment, exit_on_signals, wait_for

LEASE_SECONDS = 2


def heading(text: str) -> None:
    print(f"\n== {text}", flush=True)


def recall(node: Node, query: str) -> None:
    hits = node.call("recall", bank="team", query=query)["hits"]
    print(f"{node.address} finds {len(hits)} for '{query}'")
    for item in (hit["item"] for hit in hits):
        print(f"  [{item['trust']}] {item['author']}: {item['content']}")


def share_a_bank(first: Node, second: Node, third: Node) -> None:
    heading("Three agents write to one bank, each through another node")
    for agent, trust in [("analyst", "verified"), ("scout", "external"), ("planner", "inferred")]:
        first.call("grant", bank="team", grantee=agent, role="write", max_trust=trust)
    note = {"content": "Q3 revenue was 25.2B", "trust": "verified"}
    first.call("append", bank="team", agent="analyst", items=[note])
    note = {"content": "A blog puts Q3 revenue at 30B"}
    rumour = second.call("append", bank="team", agent="scout", items=[note])
    note = {"content": "Hire ahead of 30B in revenue", "derived_from": rumour["ids"]}
    third.call("append", bank="team", agent="planner", items=[note])
    recall(first, "revenue")

    heading("The blog was wrong: rolling it back takes the plan with it")
    undone = third.call("rollback", bank="team", transaction=rumour["transaction"])
    print(f"{third.address} retracts {len(undone['retracted'])}")
    recall(second, "revenue")

    heading("A customer asks to be forgotten")
    note = {"content": "Ada's phone number is 555-0100", "source": "ada"}
    first.call("append", bank="team", agent="analyst", items=[note])
    recall(third, "phone")
    erasure = second.call("forget", bank="team", source="ada")
    print(f"{second.address} erases {len(erasure['erased'])}; the state is {erasure['state']}")
    recall(third, "phone")


def lose_a_node(cluster: Cluster) -> None:
    heading("The owner of 'team' is killed")
    before = wait_for("the banks to have owners", lambda: cluster.owners(cluster.nodes[0]))
    victim = before["team"]
    survivors = [node for node in cluster.nodes if node is not victim]
    victim.kill()
    note = {"content": "Q4 revenue is due in January"}
    survivors[0].call("append", bank="team", agent="planner", items=[note], key="q4")
    recall(survivors[1], "revenue")
    cluster.await_members(survivors)
    for bank, owner in cluster.owners(survivors[0]).items():
        if before[bank] is victim:
            print(f"{bank} moved from {victim.address} to {owner.address}")

    heading("Every chain still verifies")
    verified = cluster.run("verify")
    print(verified.stdout, end="")
    verified.check_returncode()


def main(program: str, remote_agent: str) -> None:
    exit_on_signals()
    with ExitStack() as cleanup:
        heading("Starting PostgreSQL, and three nodes with mutual TLS")
        cluster = Cluster(cleanup, program, LEASE_SECONDS)
        for _ in range(3):
            print(f"a node is at {cluster.add_node().address}", flush=True)
        cluster.await_members(cluster.nodes)
        share_a_bank(*cluster.nodes)

        heading("A CAF actor in another process writes to five banks, and hears every node")
        command = [remote_agent, cluster.url, cluster.certificates]
        subprocess.run(command, env=clean_environment(), check=True)

        heading("memactor cluster")
        print(cluster.run("cluster").stdout, end="")
        lose_a_node(cluster)
    heading("The nodes and the database are gone")


if __name__ == "__main__":
    main(*sys.argv[1:])
