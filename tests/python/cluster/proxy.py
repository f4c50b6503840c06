"""A loopback TCP proxy that can hold traffic back, or step in around one request."""

import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from local_cluster import HOST, free_port


@dataclass
class Trap:
    """Springs once, on a request that holds `marker` or on the reply to it.

    `action()` runs while those bytes wait. It returns "hold" to keep them until `released`,
    "drop" to hang up instead, or None to send them on and stay armed.
    """

    marker: bytes
    on: str
    action: Callable
    sprung: threading.Event = field(default_factory=threading.Event)
    released: threading.Event = field(default_factory=threading.Event)

    def drops(self):
        verdict = None if self.sprung.is_set() else self.action()
        if verdict:
            self.sprung.set()
        if verdict == "hold":
            self.released.wait()
        return verdict == "drop"


@dataclass
class Connection:
    caller: object
    awaited: Trap | None = None
    tail: bytes = b""


class Proxy:
    def __init__(self, cleanup, target_port, identify=lambda port: None):
        self.port = free_port()
        self.trap = None
        self.accepted = 0
        self.held = {"request": 0, "reply": 0}
        self._target_port = target_port
        self._identify = identify
        self._holds = None
        self._changed = threading.Condition()
        self._listener = socket.create_server((HOST, self.port))
        threading.Thread(target=self._accept, daemon=True).start()
        cleanup.callback(self.close)

    def blackhole(self, holds=lambda caller: True):
        """Nothing passes, not even a hang-up. As with TCP, it all arrives late after `heal`."""
        with self._changed:
            self._holds = holds
            self.held = {"request": 0, "reply": 0}

    def heal(self):
        with self._changed:
            self._holds = None
            self._changed.notify_all()

    def close(self):
        self.heal()
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, (_, port) = self._listener.accept()
                self.accepted += 1
                threading.Thread(target=self._serve, args=(client, port), daemon=True).start()

    def _serve(self, client, port):
        connection = Connection(self._identify(port))
        with client, suppress(OSError), socket.create_connection((HOST, self._target_port)) as far:
            for each in (client, far):
                each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            arguments = (connection, "reply", far, client)
            replies = threading.Thread(target=self._carry, args=arguments, daemon=True)
            replies.start()
            self._carry(connection, "request", client, far)
            replies.join()

    def _carry(self, connection, way, source, sink):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                self._wait_out_blackhole(connection, way, len(data))
                if self._trapped(connection, way, data):
                    break
                sink.sendall(data)
        self._wait_out_blackhole(connection, way, 0)
        for each in (source, sink):
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def _wait_out_blackhole(self, connection, way, size):
        with self._changed:
            while self._holds and self._holds(connection.caller):
                self.held[way] += size
                self._changed.wait()

    def _trapped(self, connection, way, data):
        if way == "reply":
            trap, connection.awaited = connection.awaited, None
            return trap and trap.drops()
        if not (trap := self.trap):
            return False
        seen = connection.tail + data
        connection.tail = seen[1 - len(trap.marker) :]
        if trap.marker not in seen:
            return False
        if trap.on == "request":
            return trap.drops()
        connection.awaited = trap
        return False
