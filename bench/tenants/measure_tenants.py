"""A light tenant's latency, and the server's memory, beside each kind of greedy neighbour.

measure_tenants.py PATH_OF_MEMACTOR

The server has its default settings. The exit status is 1 if a target is missed.
"""

import json
import random
import statistics
import sys
import time
from contextlib import closing
from typing import NamedTuple

from local_server import MIB, NETWORK_ERRORS, Client, Server, running_server
from neighbours import Neighbour, all_neighbours, beside, fill_banks, prose

MOST_SLOWDOWN = 5
# Above the resting size, as multiples of `limits.pending_bytes`.
MOST_AT_PEAK = 3
MOST_AFTERWARDS = 0.25

WARM_UP_SECONDS = 1
SECONDS = 3
PAUSE_SECONDS = 0.005
PATIENCE_SECONDS = 3
# The server gives memory back every five seconds.
FALL_BACK_SECONDS = 7


class Latency(NamedTuple):
    append: float
    recall: float
    slowest: float
    failures: int


def measure_light_tenant(port: int, token: str) -> Latency:
    chance = random.Random(3)
    seconds: dict[str, list[float]] = {"append": [], "recall": []}
    failures = 0
    until = time.monotonic() + SECONDS
    with closing(Client(port, token, PATIENCE_SECONDS)) as client:
        while time.monotonic() < until:
            requests = {
                "append": {"bank": "light", "items": [{"content": prose(chance, 12)}]},
                "recall": {"bank": "light", "query": prose(chance, 3), "k": 5},
            }
            for op, fields in requests.items():
                body = json.dumps(fields).encode()
                began = time.perf_counter()
                try:
                    failures += client.post(f"/v1/{op}", body)[0] != 200
                except NETWORK_ERRORS:
                    failures += 1
                seconds[op].append(time.perf_counter() - began)
                time.sleep(PAUSE_SECONDS)
    append, recall = seconds.values()
    return Latency(
        statistics.median(append), statistics.median(recall), max(append + recall), failures
    )


def kept_bytes(server: Server) -> int:
    """What the server holds on purpose, under `memory.bank_bytes` and `memory.cache_bytes`."""
    load = server.call("load")
    return int(load["bank_bytes"] + load["cache_bytes"])


class Trial:
    """One server, its two tenants, and its figures while it is quiet."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self.light, self.greedy = server.admit("light"), server.admit("greedy")
        chance = random.Random(4)
        notes = [{"content": prose(chance, 12)} for _ in range(5000)]
        server.call("append", bank="light", items=notes)
        fill_banks(server)
        self.limit = int(server.call("load")["max_pending_bytes"])
        time.sleep(WARM_UP_SECONDS)
        self.quiet = measure_light_tenant(server.port, self.light)
        self.resting = server.resident_bytes()
        self.kept_at_rest = kept_bytes(server)

    def excess(self, resident: int) -> float:
        """The memory above the resting size that the banks and the cache do not explain."""
        grown = max(0, kept_bytes(self.server) - self.kept_at_rest)
        return max(0, resident - self.resting - grown) / self.limit

    def await_fall_back(self) -> int:
        until = time.monotonic() + FALL_BACK_SECONDS
        while time.monotonic() < until and (
            self.server.call("load")["pending_requests"] > 0
            or self.excess(self.server.resident_bytes()) > MOST_AFTERWARDS
        ):
            time.sleep(0.1)
        return self.server.resident_bytes()

    def latency_cells(self, light: Latency) -> list[str]:
        return [
            f"{light.append * 1000:.2f} ({light.append / self.quiet.append:.1f}x)",
            f"{light.recall * 1000:.2f} ({light.recall / self.quiet.recall:.1f}x)",
            f"{light.slowest * 1000:.0f}",
            str(light.failures),
        ]

    def report(self, neighbour: Neighbour) -> list[str]:
        """Prints the neighbour's row, and gives the targets that were missed beside it."""
        self.server.reset_peak()
        with beside(neighbour, self.server.port, self.greedy) as tally:
            time.sleep(WARM_UP_SECONDS)
            light = measure_light_tenant(self.server.port, self.light)
        taken, refused = tally.read()
        afterwards = self.await_fall_back()
        peak = self.server.peak_bytes()
        print_row(
            f"{neighbour.clients} clients: {neighbour.name}",
            f"{taken:,} / {refused:,}",
            *self.latency_cells(light),
            *(f"{size / MIB:.0f} (+{self.excess(size):.2f})" for size in (peak, afterwards)),
        )
        missed = {
            "the appends' median": light.append > MOST_SLOWDOWN * self.quiet.append,
            "the recalls' median": light.recall > MOST_SLOWDOWN * self.quiet.recall,
            "no failure": light.failures > 0,
            "the peak of memory": self.excess(peak) > MOST_AT_PEAK,
            "the memory afterwards": self.excess(afterwards) > MOST_AFTERWARDS,
            "some service for the neighbour": taken == 0,
        }
        return [f"{target}, beside {neighbour.name}" for target in missed if missed[target]]


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main(program: str) -> int:
    with running_server(program) as server:
        trial = Trial(server)
        print("## tenants\n")
        print_row(
            *["Neighbour", "Its requests taken / refused", "Append, median ms"],
            *["Recall, median ms", "Slowest, ms", "Failures", "Peak, MiB", "Afterwards, MiB"],
        )
        print("|---|" + "--:|" * 7)
        print_row("none", "", *trial.latency_cells(trial.quiet), "", f"{trial.resting / MIB:.0f}")
        misses = ["no failure, while quiet"] if trial.quiet.failures else []
        for neighbour in all_neighbours():
            misses += trial.report(neighbour)
    print(
        "\nBeside each size is the memory above the resting size, less the growth of the banks and "
        f"the cache, as a multiple of limits.pending_bytes ({trial.limit // MIB} MiB). The targets "
        f"are medians within {MOST_SLOWDOWN} times the quiet ones, no failure, +{MOST_AT_PEAK} at "
        f"the peak, and +{MOST_AFTERWARDS} within {FALL_BACK_SECONDS} seconds afterwards.\n"
    )
    for miss in misses:
        print(f"- Missed: {miss}")
    return 1 if misses else 0


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1]))
