"""A bank's items as a stream over HTTP, and through `memactor watch --follow`."""

import http.client
import json
import os
import signal
import subprocess
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from waiting import admit, await_watchers, post


@contextmanager
def stream(server, method="GET", token=None, after=None):
    """Gives an iterator of the events, each a dict of its fields. The first has only an id."""
    client = http.client.HTTPConnection(urlsplit(server.url).netloc, timeout=30)
    headers = {"Authorization": f"Bearer {token or server.token}"}
    headers |= {"Last-Event-ID": after} if after else {}
    if method == "GET":
        client.request("GET", "/v1/watch?bank=b&tags=task", headers=headers)
    else:
        body = json.dumps({"bank": "b", "tags": ["task"]})
        client.request("POST", "/v1/watch", body, headers | {"Accept": "text/event-stream"})
    reply = client.getresponse()
    assert (reply.status, reply.headers["Content-Type"]) == (200, "text/event-stream")

    def events():
        fields = {}
        for line in reply:
            name, _, value = line.decode().rstrip("\n").partition(": ")
            if name:
                fields[name] = json.loads(value) if name == "data" else value
            else:
                yield fields
                fields = {}

    try:
        yield events()
    finally:
        reply.close()
        client.close()


def with_data(events):
    return (event for event in events if "data" in event)


def next_ids(events, count):
    found = [event for _, event in zip(range(count), with_data(events), strict=False)]
    assert all((each["event"], each["id"]) == ("item", each["data"]["id"]) for each in found)
    return [event["id"] for event in found]


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_a_stream_starts_now_and_resumes_after_a_restart_without_loss(serve, method):
    server = serve()
    post(server, "old")
    with stream(server, method) as events:
        post(server, "chatter", tags=())
        ids = post(server, *(f"line\n\nid: {number}" for number in range(1500)))
        assert next_ids(events, 7) == ids[:7]
    await_watchers(server, 0)
    server.stop()
    server = serve()
    with stream(server, method, after=ids[6]) as events:
        ids += post(server, "new")
        assert next_ids(events, len(ids) - 7) == ids[7:]


def test_a_stream_that_broke_before_any_item_resumes_too(serve):
    server = serve()
    with stream(server) as events:
        start = next(events)["id"]
    ids = post(server, "meanwhile")
    with stream(server, after=start) as events:
        assert next_ids(events, 1) == ids


@pytest.mark.parametrize("revoked", ["token", "grant"])
def test_a_revocation_ends_a_stream_with_an_error(serve, revoked):
    server = serve()
    made = admit(server, "ann", "read")
    with stream(server, token=made["token"]) as events:
        ids = post(server, "shown")
        assert next_ids(events, 1) == ids
        if revoked == "token":
            server.call("revoke_token", id=made["id"])
        else:
            server.call("revoke", bank="b", grantee="ann")
        post(server, "secret")
        (last,) = with_data(events)
    assert (last["event"], last["data"]["code"]) == ("error", "denied")


def test_a_stream_that_cannot_start_is_refused_with_a_status(serve):
    server = serve()
    token = admit(server, "ann", "read")["token"]
    assert server.request("/v1/watch?bank=b", token=None)[0] == 401
    assert server.request("/v1/watch?bank=other", token=token)[0] == 403
    for query, named in (("tgas=task", b"tags"), ("cursor=nonsense", b"cursor")):
        status, _, body = server.request(f"/v1/watch?bank=b&{query}")
        assert status == 400 and named in body


def test_sigterm_ends_a_stream(serve):
    server = serve()
    with stream(server) as events:
        await_watchers(server, 1)
        assert server.stop() == 0
        assert [each for each in events if each.get("event") == "item"] == []


@pytest.mark.parametrize(
    ("way", "flags"), [("store", []), ("url", []), ("url", ["--set", "limits.wait_ms=1000"])]
)
def test_the_shell_follows_another_process(serve, program, way, flags):
    server = serve(*flags)
    ids = post(server, "old")
    command = [program, "watch", "--follow", "--json", "--store", getattr(server, way)]
    command += ["--bank", "b", "--tags", "task", "--from-start"]
    environment = os.environ | {"MEMACTOR_TOKEN": server.token}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as follower:
        try:
            lines = [follower.stdout.readline()]
            for text in ("one", "two"):
                post(server, "chatter", tags=())
                ids += post(server, text)
                lines.append(follower.stdout.readline())
            assert [json.loads(line)["id"] for line in lines if b"seq" in line] == ids, lines
            follower.send_signal(signal.SIGINT)
            assert (follower.wait(30), follower.stdout.read()) == (0, b"")
        finally:
            follower.kill()
    await_watchers(server, 0)
