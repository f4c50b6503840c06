"""One token's greed costs only that token, and no token learns how busy the others are."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from observing import metrics
from test_connections import NOTE, connect, writes_held_up
from test_events import following, note
from waiting import admit, eventually


def head(line, token, *headers):
    return "\r\n".join([f"{line} HTTP/1.1", f"Authorization: Bearer {token}", *headers, "", ""])


def start_request(server, cleanup, *parts):
    """Sends only the head, and gives the connection and the first status that it gets."""
    client = cleanup.enter_context(connect(server, head(*parts).encode()))
    return client, int(client.recv(4096).split()[1])


def assert_served(server, token):
    server.call("append", token, **NOTE)
    assert server.call("recall", token, bank="b", query="x")["hits"]
    assert server.request("/readyz", token=None)[0] == 200


@pytest.mark.parametrize(("path", "role"), [("/v1/events", None), ("/v1/watch?bank=b", "read")])
def test_too_many_streams_refuse_only_their_token(serve, cleanup, path, role):
    server = serve()
    light = admit(server, "light", "write")["token"]
    made = admit(server, "greedy", role) if role else server.call("create_token", grantee="greedy")
    greedy = made["token"]
    streams = []
    for _ in range(256):
        client, status = start_request(server, cleanup, f"GET {path}", greedy)
        if status == 200:
            streams.append(client)
        else:
            assert status == 429
            client.close()
    assert 128 <= len(streams) < 256
    status, headers, body = server.request("/v1/banks", {}, greedy)
    assert (status, headers["Retry-After"], b"this token" in body) == (429, "1", True)

    assert_served(server, light)
    assert start_request(server, cleanup, f"GET {path}", light)[1] == 200
    for client in streams:
        client.close()
    eventually(lambda: server.request("/v1/banks", {}, greedy)[0] == 200)


def test_slow_uploads_refuse_only_their_token(serve, cleanup):
    server = serve("--client-timeout", "600")
    light = admit(server, "light", "write")["token"]
    greedy = server.call("create_token", grantee="greedy")["token"]
    upload = ("POST /v1/append", greedy, f"Content-Length: {64 << 20}", "Expect: 100-continue")
    uploads = [start_request(server, cleanup, *upload) for _ in range(6)]
    assert [status for _, status in uploads] == [100] * 3 + [429] * 3

    assert_served(server, light)
    server.call("append", light, bank="b", items=[{"content": "large " * 200_000}])
    for client, _ in uploads:
        client.close()
    eventually(lambda: start_request(server, cleanup, *upload)[1] == 100)


def test_replies_that_nobody_reads_refuse_only_their_token(serve, cleanup):
    server = serve("--client-timeout", "600", "--set", f"limits.pending_bytes={40 << 20}")
    light, greedy = (admit(server, name, "write")["token"] for name in ["light", "greedy"])
    server.call("append", bank="b", items=[{"content": "." * (1 << 20)}] * 12)
    body = json.dumps({"bank": "b"})
    request = (head("POST /v1/list", greedy, f"Content-Length: {len(body)}") + body).encode()
    statuses = [
        int(cleanup.enter_context(connect(server, request)).recv(99).split()[1]) for _ in range(5)
    ]
    assert statuses == [200] * 2 + [429] * 3
    assert len(server.call("list", light, bank="b")["items"]) == 12


def test_one_agent_cannot_take_all_of_admission(serve):
    server = serve("--set", "limits.pending_requests=10")
    light, greedy = (admit(server, name, "write")["token"] for name in ["light", "greedy"])
    with ThreadPoolExecutor(13) as pool:
        with writes_held_up(server):
            flood = [pool.submit(server.request, "/v1/append", NOTE, greedy) for _ in range(12)]
            eventually(lambda: sum(call.done() for call in flood) == 4)
            own = pool.submit(server.request, "/v1/append", NOTE, light)
            eventually(lambda: own.done() or server.call("load")["pending_requests"] == 9)
        assert own.result()[0] == 200
        replies = sorted(call.result()[::2] for call in flood)
    assert [status for status, _ in replies] == [200] * 8 + [429] * 4
    assert not re.search(r"\d", json.loads(replies[-1][1])["error"]["message"])


def test_authentication_and_readiness_answer_when_admission_is_full(serve):
    server = serve("--set", "limits.pending_requests=2")
    token = admit(server, "ann", "write")["token"]
    with ThreadPoolExecutor(2) as pool:
        with writes_held_up(server):
            calls = [pool.submit(server.request, "/v1/append", NOTE) for _ in range(2)]
            eventually(lambda: server.call("load")["pending_requests"] == 2)
            assert server.request("/v1/banks", {})[0] == 429
            assert json.loads(server.request("/v1/about", token=token)[2])["agent"] == "ann"
            assert server.request("/v1/about", token="memactor_unknown")[0] == 401
            assert server.request("/readyz", token=None)[0] == 200
            assert metrics(server)["memactor_pending_requests",] == 2
        assert [call.result()[0] for call in calls] == [200] * 2


def test_calls_past_a_tokens_share_wait_and_do_not_fail(serve):
    server = serve("--calls-per-token", "1")
    tokens = [admit(server, name, "write")["token"] for name in ["ann", "bob"]]
    with ThreadPoolExecutor(16) as pool:
        replies = pool.map(lambda token: server.call("append", token, **NOTE), tokens * 80)
        assert len({reply["seq"] for reply in replies}) == 160


def two_tenants(server):
    server.call("grant", bank="own", grantee="ann", role="write")
    return server.call("create_token", grantee="ann")["token"]


def test_an_agents_cursor_does_not_count_the_writes_of_others(serve):
    server = serve()
    ann = two_tenants(server)
    cursors, written, seen = [server.call("changes", ann)["cursor"]], [], []
    for others in [0, 7, 30]:
        for _ in range(others):
            note(server, "other")
        written.append(note(server, "own"))
        page = server.call("changes", ann, cursor=cursors[-1], limit=5)
        seen += [event["ids"] for event in page["events"]]
        cursors += [event["cursor"] for event in page["events"]] + [page["cursor"]]
    assert seen == written
    assert all(re.fullmatch("0c[0-9a-f]{32}", cursor) for cursor in cursors)
    # Counters that were only written another way would share their start or their end.
    distinct = set(cursors)
    assert len({each[:9] for each in distinct}) == len({each[-8:] for each in distinct}) >= 4

    server.stop()
    again = serve()
    events = again.call("changes", ann, cursor=cursors[0])["events"]
    assert [event["ids"] for event in events] == written
    assert again.request("/v1/changes", {"cursor": "c" + "0" * 32}, ann)[0] == 400


def test_an_agents_stream_resumes_from_an_id_that_counts_nothing(serve):
    server = serve()
    ann = two_tenants(server)
    with following(server, "?type=write", ann) as events:
        note(server, "other")
        note(server, "own")
        last, event = next(events)
    assert re.match("0c[0-9a-f]{32}", last) and re.match("0c[0-9a-f]{32}", event["cursor"])
    written = [note(server, bank) for bank in ["own", "other", "own"]]
    server.stop()
    again = serve()
    with following(again, "?type=write", ann, after=last) as events:
        assert [next(events)[1]["ids"] for _ in range(2)] == written[::2]
    with following(again, "?type=write", ann, after="0c" + "0" * 32) as events:
        assert next(events)[1]["type"] == "missed"
        added = note(again, "own")
        assert next(events)[1]["ids"] == added


def test_an_agents_metrics_are_its_own_unless_it_is_named(serve):
    server = serve("--metrics-agent", "scraper")
    ann = two_tenants(server)
    scraper = server.call("create_token", grantee="scraper")["token"]
    server.call("append", ann, bank="own", items=[{"content": "x"}])
    own = metrics(server, ann)
    assert own["memactor_requests_total", "append", "ok"] == 1
    for _ in range(5):
        note(server, "other")
    assert metrics(server, ann) == own
    for whole in [metrics(server), metrics(server, scraper)]:
        assert whole["memactor_requests_total", "append", "ok"] == 6
        assert whole["memactor_live_banks",] >= 2
    assert server.request("/v1/load", {}, scraper)[0] == 403
