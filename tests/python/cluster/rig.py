"""A cluster whose every link and database connection goes through a proxy."""

import json
import os
from contextlib import suppress
from pathlib import Path

from local_cluster import Cluster, Postgres, free_port, wait_for
from proxy import Proxy

LEASE_SECONDS = 2


def note(text):
    return [{"content": text}]


def events(node, kind):
    """Those that this node itself has emitted."""
    whole_lines = node.trace_file.read_text().split("\n")[:-1]
    return [event for event in map(json.loads, whole_lines) if event["type"] == kind]


class Rig(Cluster):
    def __init__(self, cleanup, program, nodes=3, standby=False, lease=LEASE_SECONDS, flags=()):
        super().__init__(cleanup, program, lease, flags)
        self.standby = Postgres(cleanup, self.database) if standby else None
        self.traced = True
        self.to_database = {}
        self.to_node = {}
        for _ in range(nodes):
            link_port = free_port()
            inward = Proxy(cleanup, link_port, self._node_calling_from)
            outward = Proxy(cleanup, self.database.port)
            store = self.database.url(outward.port, *([self.standby.port] if standby else []))
            node = self.add_node(store, link_port, inward.port)
            self.to_node[node], self.to_database[node] = inward, outward
        self.await_members(self.nodes)

    def _node_calling_from(self, port):
        rows = (line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:])
        sockets = {f"socket:[{row[9]}]" for row in rows if row[1].endswith(f":{port:04X}")}
        for node in self.nodes:
            with suppress(OSError):
                for descriptor in Path(f"/proc/{node.process.pid}/fd").iterdir():
                    with suppress(OSError):
                        if os.readlink(descriptor) in sockets:
                            return node
        return None

    def others(self, node):
        return [each for each in self.nodes if each is not node]

    def owner(self, bank):
        return wait_for(f"{bank} to have an owner", lambda: self.owners(self.nodes[0]).get(bank))

    def await_routing(self, bank):
        """Until a write through any node is made by the bank's owner, which it returns."""

        def forwards(node):
            made = node.call("append", bank=bank, items=note("Are you there?"))["transaction"]

            def maker():
                for each in self.nodes:
                    if any(event["transaction"] == made for event in events(each, "write")):
                        return each

            return wait_for("the write's event", maker) is self.owner(bank)

        wait_for("the nodes to forward", lambda: all(map(forwards, self.nodes)))
        return self.owner(bank)

    def stored(self, text):
        """How many records in the database hold this text."""
        query = f"SELECT count(*) FROM memactor.records WHERE position('{text}' IN payload) > 0"
        return int(self.database.sql(query))

    def await_handover(self, bank, former):
        """Until another node has written to the bank as its owner."""
        query = (
            "SELECT 1 FROM memactor.banks JOIN memactor.nodes ON nodes.id = owner "
            f"WHERE substr(name, 17) = '{bank}' AND address <> '{former.address}'"
        )
        wait_for("a new owner's write", lambda: self.database.sql(query))

    def promote(self):
        # libpq tries the next host after a refusal, but not after one that accepts and hangs up.
        for proxy in self.to_database.values():
            proxy.close()
        self.standby.sql("SELECT pg_promote()")
        self.database, self.standby = self.standby, None
