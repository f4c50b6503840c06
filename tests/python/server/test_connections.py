"""Clients that are slow, too many or malformed, and a server that is told to stop."""

import fcntl
import http.client
import json
import os
import resource
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit

import pytest
from waiting import eventually

NOTE = {"bank": "b", "items": [{"content": "x"}]}
HEAD = b"POST /v1/banks HTTP/1.1\r\nHost: localhost\r\n"


def connect(server, sent=b""):
    address = urlsplit(server.url)
    client = socket.create_connection((address.hostname, address.port), timeout=30)
    client.sendall(sent)
    return client


def status_on(client):
    reply = http.client.HTTPResponse(client)
    reply.begin()
    reply.read()
    return reply.status


@contextmanager
def writes_held_up(server):
    with open(server.store + "-lock", "wb") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        yield


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        (b"\x16\x03\x01 not HTTP\r\n\r\n", 400),
        (HEAD + b"Content-Length: 2\r\nContent-Length: 3\r\n\r\n{}", 400),
        (HEAD + b"X: " + b"x" * 20_000 + b"\r\n\r\n", 431),
        (HEAD + b"Content-Length: 99999999999\r\n\r\n", 413),
        (HEAD + b"Transfer-Encoding: chunked\r\n\r\n1000\r\n" + b" " * 4096, 413),
        (HEAD + b"Transfer-Encoding: chunked\r\n\r\n1\r\n{\r\n1\r\n}\r\n0\r\n\r\n", 200),
        (HEAD + b"Expect: 100-continue\r\nContent-Length: 2\r\n\r\n{}", 200),
        (HEAD, 408),
        (HEAD + b"Content-Length: 10\r\n\r\n{", 408),
    ],
    ids=lambda each: str(each)[-24:],
)
def test_each_odd_request_gets_its_answer(serve, sent, status):
    server = serve("--no-auth", "--client-timeout", "1", "--set", "limits.request_bytes=1000")
    with connect(server, sent) as client:
        assert status_on(client) == status
    assert server.call("banks", token=None)["ok"]


def test_pipelined_requests_are_answered_in_order(serve):
    server = serve("--no-auth")
    sent = HEAD + b"Content-Length: 2\r\n\r\n{}GET /none HTTP/1.1\r\nConnection: close\r\n\r\n"
    with connect(server, sent) as client:
        first, second = client.makefile("rb").read().split(b"HTTP/1.1 ")[1:]
    assert (first[:3], second[:3]) == (b"200", b"404")


def test_silent_clients_make_way(serve):
    server = serve("--max-connections", "4", "--client-timeout", "600")
    with ExitStack() as stack:
        for _ in range(4):
            stack.enter_context(connect(server, b"POST /v1/"))
        eventually(lambda: server.request("/v1/banks", {})[0] == 200)


def test_one_connection_too_many_is_told_so(serve):
    server = serve("--no-auth", "--max-connections", "2")
    with ExitStack() as stack:
        for _ in range(2):
            assert b" 200 " in stack.enter_context(
                connect(server, b"GET /v1/events HTTP/1.1\r\n\r\n")
            ).recv(99)
        assert server.request("/v1/banks", {}, token=None)[0] == 429
        assert server.request("/healthz")[0] == 200
    eventually(lambda: server.request("/v1/banks", {}, token=None)[0] == 200)


def test_thousands_of_connections_and_streams_take_no_more_threads(serve):
    server = serve("--no-auth", "--max-connections", "6100", "--client-timeout", "600")
    hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard_limit, 8192), hard_limit))

    def open_streams(count):
        clients = [connect(server, b"GET /v1/events HTTP/1.1\r\n\r\n") for _ in range(count)]
        streams = [stack.enter_context(stack.enter_context(c).makefile("rb")) for c in clients]
        assert all(b" 200 " in stream.readline() for stream in streams)
        return streams

    def threads_after_a_write_reaches(streams):
        [added] = server.call("append", token=None, **NOTE)["ids"]
        for stream in streams:
            assert any(added.encode() in line for line in stream)
        return len(os.listdir(f"/proc/{server.process.pid}/task"))

    with ExitStack() as stack:
        streams = open_streams(100)
        threads_with_few = threads_after_a_write_reaches(streams)
        idle = [stack.enter_context(connect(server)) for _ in range(5000)]
        streams += open_streams(900)
        # The runtime starts its readers, of which it has a fixed number, as it needs them.
        assert threads_after_a_write_reaches(streams) <= threads_with_few + 3 * os.cpu_count()
        assert b"memactor_connections 600" in server.request("/metrics", token=None)[2]
        for client in idle:
            client.sendall(b"GET /healthz HTTP/1.1\r\n\r\n")
            assert status_on(client) == 200


def test_a_stranger_cannot_reserve_room_for_a_body(serve):
    server = serve("--client-timeout", "600")
    with connect(server, b"GET /readyz HTTP/1.1\r\nContent-Length: 60000000\r\n\r\n") as client:
        assert status_on(client) == 200


def test_waiting_tool_calls_do_not_hold_up_the_metrics(serve):
    server = serve()
    call = {"name": "memory_append", "arguments": NOTE}
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    with ThreadPoolExecutor(40) as pool:
        with writes_held_up(server):
            calls = [pool.submit(server.request, "/mcp", body) for _ in range(40)]
            eventually(lambda: server.call("load")["waiting_appends"] == 32)
            assert server.request("/metrics")[0] == 200
            assert not any(call.done() for call in calls)
        assert [call.result()[0] for call in calls] == [200] * 40


def test_overload_answers_429_and_loses_nothing(serve):
    server = serve("--set", "limits.pending_requests=2")
    with ThreadPoolExecutor(8) as pool:
        with writes_held_up(server):
            calls = [pool.submit(server.request, "/v1/append", NOTE) for _ in range(8)]
            eventually(lambda: sum(call.done() for call in calls) == 6)
        replies = [call.result() for call in calls]
    assert (
        sorted((status, headers["Retry-After"]) for status, headers, _ in replies)
        == [(200, None)] * 2 + [(429, "1")] * 6
    )
    assert server.call("verify", bank="b")["records"] == 2


def test_sigterm_lets_requests_finish(serve):
    server = serve()

    def refuses_connections():
        try:
            connect(server).close()
        except ConnectionError:
            return True
        return False

    with ThreadPoolExecutor(1) as pool, connect(server) as idle:
        with writes_held_up(server):
            call = pool.submit(server.request, "/v1/append", NOTE)
            eventually(lambda: server.call("load")["waiting_appends"] == 1)
            server.process.send_signal(signal.SIGTERM)
            eventually(refuses_connections)
            assert idle.recv(1) == b""
        assert json.loads(call.result()[2])["seq"] == 1
    assert server.process.wait(timeout=30) == 0
