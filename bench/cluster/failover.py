"""How long a bank goes without writes, and without an owner, when its owner fails."""

import signal
import statistics
import time
from contextlib import ExitStack

import memactor
from local_cluster import Cluster, wait_for

LEASES = (1, 3)
TRIALS = 3
FAULTS = {"Killed": signal.SIGKILL, "Stopped": signal.SIGSTOP}


def trial(cluster: Cluster, fault: signal.Signals, number: int) -> tuple[float, float]:
    cluster.await_members(cluster.nodes)
    # Every node must have renewed once, and so linked to the others. The trials also fall at
    # different points between two renewals.
    time.sleep(cluster.lease_seconds / 5 * (1.2 + number / TRIALS))
    cluster.nodes[0].call("append", bank="team", items=[{"content": "Before"}])
    victim = cluster.owners(cluster.nodes[0])["team"]
    survivor = next(node for node in cluster.nodes if node is not victim)

    began = time.monotonic()
    victim.process.send_signal(fault)
    survivor.call("append", bank="team", items=[{"content": "After"}], key=f"{fault} {number}")
    written = time.monotonic() - began
    wait_for("a new owner", lambda: cluster.owners(survivor)["team"] is not victim, pause=0.02)
    moved = time.monotonic() - began
    victim.kill()
    victim.start()
    return written, moved


def report(program: str) -> None:
    print("| Lease, s | The owner is | Next write, s | New owner, s |\n|--:|---|--:|--:|")
    for lease in LEASES:
        with ExitStack() as cleanup:
            cluster = Cluster(cleanup, program, lease)
            for _ in range(3):
                cluster.add_node()
            for name, fault in FAULTS.items():
                trials = [trial(cluster, fault, number) for number in range(TRIALS)]
                written, moved = (statistics.median(each) for each in zip(*trials, strict=True))
                print(f"| {lease} | {name} | {written:.2f} | {moved:.2f} |", flush=True)


def report_bystanders(program: str) -> None:
    """What a frozen node costs the writers of another node's bank."""
    print("| One of three nodes is | Open client's write, s | Whole command, s |\n|---|--:|--:|")
    with ExitStack() as cleanup:
        cluster = Cluster(cleanup, program, lease_seconds=60)
        nodes = [cluster.add_node() for _ in range(3)]
        cluster.await_members(nodes)
        settings = {"cluster.certificates": cluster.certificates}
        memory = cleanup.enter_context(memactor.open(cluster.url, settings=settings))
        memory.append("team", items=[{"content": "Before"}])
        owner = cluster.owners(nodes[0])["team"]
        command = ["append", "--bank=team", f"--set=cluster.certificates={cluster.certificates}"]
        for state, number in [("Running", signal.SIGCONT), ("Stopped", signal.SIGSTOP)]:
            next(node for node in nodes if node is not owner).process.send_signal(number)
            began = time.monotonic()
            memory.append("team", items=[{"content": state}])
            written = time.monotonic()
            cluster.run(*command, state, store=cluster.url).check_returncode()
            print(f"| {state} | {written - began:.3f} | {time.monotonic() - written:.2f} |")
