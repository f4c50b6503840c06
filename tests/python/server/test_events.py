import http.client
import json
import subprocess
from contextlib import contextmanager
from urllib.parse import urlsplit


@contextmanager
def following(server, query="", token=None, after=None):
    """Gives an iterator of (id, event)."""
    client = http.client.HTTPConnection(urlsplit(server.url).netloc, timeout=30)
    headers = {"Authorization": f"Bearer {token or server.token}"}
    client.request(
        "GET", f"/v1/events{query}", headers=headers | ({"Last-Event-ID": after} if after else {})
    )
    reply = client.getresponse()
    assert (reply.status, reply.headers["Content-Type"]) == (200, "text/event-stream")

    def events():
        fields = {}
        for line in reply:
            name, _, value = line.decode().rstrip("\n").partition(": ")
            fields[name] = value
            if not name and "data" in fields:
                yield fields["id"], json.loads(fields.pop("data"))

    try:
        yield events()
    finally:
        client.close()


def note(server, bank="b", **fields):
    return server.call("append", bank=bank, items=[{"content": "x", **fields}])["ids"]


def test_a_stream_resumes_after_a_restart_with_other_processes_writes(serve, program):
    server = serve()
    note(server)
    with following(server, "?type=write") as events:
        written = [note(server) for _ in range(3)]
        last, first = next(events)
    assert first["ids"] == written[0]
    server.stop()
    subprocess.run(
        [program, "append", "--store", server.store, "--bank", "other", "x"],
        check=True,
        capture_output=True,
    )
    with following(serve(), after=last) as events:
        assert [next(events)[1]["ids"] for _ in range(2)] == written[1:]
        assert next(events)[1]["bank"] == "other"


def test_the_servers_own_events_resume_too(serve):
    server = serve()
    note(server, "a b")
    with following(server, "?type=retrieval&bank=a%20b") as events:
        server.call("list", bank="a b")
        last, _ = next(events)
    server.call("recall", bank="elsewhere")
    server.call("recall", bank="a b")
    with following(server, "?type=retrieval&bank=a%20b", after=last) as events:
        event = next(events)[1]
    assert (event["op"], event["bank"]) == ("recall", "a b")


def test_an_agent_sees_only_its_own(serve):
    server = serve()
    server.call("grant", bank="own", grantee="ann", role="read")
    made = server.call("create_token", grantee="ann")
    assert server.request("/v1/events?bank=other", token=made["token"])[0] == 403
    status, _, body = server.request("/v1/events?type=wrte")
    assert status == 400 and b"'type' must be one of" in body
    with following(server, token=made["token"]) as events:
        note(server, "other")
        note(server, "own", sensitivity="restricted")
        server.call("list", bank="own")
        shown = note(server, "own")
        assert next(events)[1]["ids"] == shown
        server.call("list", made["token"], bank="own")
        event = next(events)[1]
        assert (event["type"], event["agent"], event["ids"]) == ("retrieval", "ann", shown)
        server.call("revoke_token", id=made["id"])
        note(server, "own")
        assert list(events) == []


def test_a_follower_of_one_bank_hears_that_it_was_erased(serve):
    server = serve()
    note(server)
    with following(server, "?bank=b") as events:
        for _ in range(2):
            server.call("forget", bank="b", all=True)
            again = note(server)
            erased, written = next(events)[1], next(events)[1]
            assert (erased["type"], erased["bank"], written["ids"]) == ("forget", "b", again)


def test_an_id_from_another_store_is_a_gap_and_not_silence(serve):
    server = serve()
    with following(server, after="500") as events:
        assert next(events)[1]["type"] == "missed"
        written = note(server)
        assert next(events)[1]["ids"] == written
