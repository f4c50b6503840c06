"""Long polls of `watch` and `claim`, and the limits on them and on `transact`."""

import http.client
import json
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from waiting import LONG, admit, await_watchers, post


@pytest.fixture
def begin(cleanup):
    """Sends a long poll, and returns its connection once the server is waiting."""

    def send(server, op, token=None, **fields):
        before = server.call("load")["watchers"]
        client = http.client.HTTPConnection(urlsplit(server.url).netloc, timeout=30)
        cleanup.enter_context(closing(client))
        body = json.dumps({"bank": "b", "wait_ms": LONG, **fields})
        client.request(
            "POST", f"/v1/{op}", body, {"Authorization": f"Bearer {token or server.token}"}
        )
        await_watchers(server, before + 1)
        return client

    return send


def answer(client):
    reply = client.getresponse()
    return reply.status, json.loads(reply.read())


def refusal(server, op, **fields):
    status, _, body = server.request(f"/v1/{op}", {"bank": "b", **fields})
    return status, json.loads(body)["error"]


def test_a_watch_is_answered_by_the_first_match_and_resumes(serve, begin):
    server = serve()
    cursor = server.call("watch", bank="b")["cursor"]
    waiting = begin(server, "watch", cursor=cursor, tags=["task"], limit=1)
    post(server, "chatter", tags=())
    ids = post(server, "one", "two")
    status, first = answer(waiting)
    assert (status, [item["id"] for item in first["items"]]) == (200, ids[:1])
    second = server.call("watch", bank="b", cursor=first["cursor"], wait_ms=LONG)
    assert [item["id"] for item in second["items"]] == ids[1:]
    quiet = server.call("watch", bank="b", cursor=second["cursor"], wait_ms=20)
    assert (quiet["items"], quiet["cursor"]) == ([], second["cursor"])


def test_waiting_claims_get_a_task_each_and_a_lapsed_one_is_fenced(serve, begin):
    server = serve()
    assert server.call("claim", bank="b", wait_ms=20)["item"] is None
    workers = [begin(server, "claim", lease_seconds=600) for _ in range(3)]
    ids = post(server, "one", "two", "three")
    claims = [answer(worker)[1] for worker in workers]
    assert sorted(claim["item"]["id"] for claim in claims) == sorted(ids)

    heir = begin(server, "claim")
    server.call("renew_claim", bank="b", claim=claims[0]["claim"], lease_seconds=0.05)
    taken = answer(heir)[1]
    assert (taken["item"]["id"], taken["attempt"]) == (claims[0]["item"]["id"], 2)
    assert refusal(server, "release_claim", claim=claims[0]["claim"], done=True)[0] == 409


def test_a_client_that_hangs_up_takes_no_task(serve, begin):
    server = serve()
    begin(server, "claim").close()
    await_watchers(server, 0)
    post(server, "task")
    assert server.call("claim", bank="b")["attempt"] == 1


@pytest.mark.parametrize("op", ["watch", "claim"])
@pytest.mark.parametrize("revoked", ["token", "grant"])
def test_a_wait_gets_nothing_after_a_revocation(serve, begin, op, revoked):
    server = serve()
    made = admit(server, "ann", "write")
    waiting = begin(server, op, made["token"])
    if revoked == "token":
        server.call("revoke_token", id=made["id"])
    else:
        server.call("revoke", bank="b", grantee="ann")
    ids = post(server, "secret")
    status, reply = answer(waiting)
    assert status in (401, 403) and reply["error"]["code"] == "denied"
    assert "secret" not in str(reply)
    task = server.call("claim", bank="b", wait_ms=5000)["item"]
    assert task and [task["id"]] == ids


def test_sigterm_ends_the_waits(serve, begin):
    server = serve()
    waits = [begin(server, op) for op in ("watch", "claim")]
    assert server.stop() == 0
    for status, reply in map(answer, waits):
        assert (status, reply["error"]["code"]) == (503, "unavailable")


@pytest.mark.parametrize("op", ["watch", "claim"])
def test_a_wait_and_the_watchers_have_limits(serve, begin, op):
    server = serve("--set", "limits.watchers=1", "--set", f"limits.wait_ms={LONG}")
    status, error = refusal(server, op, wait_ms=LONG + 1)
    assert (status, error["field"]) == (413, "wait_ms") and "limits.wait_ms" in error["message"]
    waiting = begin(server, op)
    status, error = refusal(server, op, wait_ms=LONG)
    assert status == 429 and "limits.watchers" in error["message"]
    server.call(op, bank="b")
    post(server, "task")
    assert answer(waiting)[0] == 200


def test_a_transaction_and_a_lease_have_limits(serve):
    server = serve()
    writes = [{"op": "append", "items": [{"content": "x"}]}] * 1000
    assert len(server.call("transact", bank="b", writes=writes)["results"]) == 1000
    for fields in ({"writes": writes + writes[:1]}, {"require": [{"seq": 1000}] * 1001}):
        status, error = refusal(server, "transact", **{"writes": writes[:1], **fields})
        assert status == 413 and "1000" in error["message"].replace(",", "")
    assert refusal(server, "claim", lease_seconds=8 * 86_400)[1]["field"] == "lease_seconds"
    assert server.call("status", bank="b")["items"] == 1000
