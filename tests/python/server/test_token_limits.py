"""Tokens that expire, and limits on their rate of requests."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from test_events import following, note
from waiting import eventually

# A token with this limit may make one request at once, and the next after most of a minute.
SLOWEST = 1


def make_token(server, grantee="ann", **fields):
    return server.call("create_token", grantee=grantee, **fields)["token"]


def statuses(server, token, count):
    return [server.request("/v1/banks", {}, token)[0] for _ in range(count)]


def from_now(**span):
    return (datetime.now(UTC) + timedelta(**span)).isoformat()


def test_a_token_works_until_it_expires(serve):
    server = serve()
    lasting = make_token(server, expires_at=from_now(days=1))
    brief = make_token(server, expires_at=from_now(seconds=2))
    eventually(lambda: statuses(server, brief, 1) == [401])
    assert b"expired" in server.request("/mcp", {}, brief)[2]
    server.stop()
    again = serve()
    assert statuses(again, brief, 1) + statuses(again, lasting, 1) == [401, 200]


def test_a_stream_ends_when_its_token_expires(serve):
    server = serve()
    server.call("grant", bank="b", grantee="ann", role="read")
    token = make_token(server, expires_at=from_now(seconds=3))
    with following(server, "?type=write", token) as events:
        eventually(lambda: statuses(server, token, 1) == [401])
        note(server)
        assert list(events) == []


def test_a_token_has_no_limits_until_they_are_set(serve):
    server = serve()
    plain = make_token(server, "plain")
    make_token(server, "limited", expires_at="2999-01-01T00:00:00Z", requests_per_minute=60)
    assert statuses(server, plain, 100) == [200] * 100
    listed = {each["grantee"]: each for each in server.call("list_tokens")["tokens"]}
    assert not {"expires_at", "requests_per_minute"} & set(listed["plain"])
    assert listed["limited"]["expires_at"].startswith("2999-01-01T00:00:00")
    assert listed["limited"]["requests_per_minute"] == 60


@pytest.mark.parametrize(
    "fields",
    [
        {"expires_at": "2001-01-01T00:00:00Z"},
        {"expires_at": "soon"},
        {"requests_per_minute": 0},
        {"requests_per_minute": -1},
    ],
    ids=str,
)
def test_a_limit_that_makes_no_sense_is_refused(serve, fields):
    server = serve()
    status, _, body = server.request("/v1/create_token", {"grantee": "ann", **fields})
    assert (status, json.loads(body)["error"]["field"]) == (400, *fields)
    assert server.call("list_tokens")["tokens"] == []


def test_a_rate_limit_holds_for_one_token_on_every_route(serve):
    server = serve()
    limited, sibling = make_token(server, requests_per_minute=SLOWEST), make_token(server)
    assert statuses(server, limited, 1) == [200]
    for path, body in [("/v1/banks", {}), ("/mcp", {}), ("/v1/events", None), ("/metrics", None)]:
        status, headers, reply = server.request(path, body, limited)
        assert (status, json.loads(reply)["error"]["code"]) == (429, "overloaded")
        assert int(headers["Retry-After"]) >= 1
    assert statuses(server, sibling, 5) == [200] * 5


def test_a_limited_token_may_burst_and_is_served_again_later(serve):
    server = serve()
    token = make_token(server, requests_per_minute=60)
    assert statuses(server, token, 10) == [200] * 10
    eventually(lambda: statuses(server, token, 1) == [429])
    eventually(lambda: statuses(server, token, 1) == [200])


def test_the_servers_rate_limit_is_for_agents_without_their_own(serve):
    server = serve("--requests-per-minute", str(SLOWEST))
    for grantee in ["ann", "bob"]:
        assert statuses(server, make_token(server, grantee), 2) == [200, 429]
    generous = make_token(server, requests_per_minute=6000)
    owner = server.call("create_token", owner=True)["token"]
    for token in [generous, owner, server.token]:
        assert statuses(server, token, 5) == [200] * 5
