"""The program as a client of a server."""

import json
import ssl
import subprocess
import time

import pytest


def batch(program, url, calls):
    return subprocess.run(
        [program, "batch", "--store", url],
        input="".join(json.dumps(call) + "\n" for call in calls),
        capture_output=True,
        text=True,
        timeout=60,
        check=False,
    ).stdout


@pytest.fixture
def lossy(serve, stub):
    """A server, and the URL of a relay to it that loses each connection's second reply."""
    server = serve()

    def relay(handler, body):
        status, _, reply = server.request(handler.path, body)
        handler.protocol_version = "HTTP/1.1"
        handler.close_connection = hasattr(handler, "answered")
        if handler.close_connection:
            raise ConnectionAbortedError
        handler.answered = True
        return status, json.loads(reply)

    return server, stub(relay)


@pytest.mark.parametrize("keyed", [False, True])
def test_only_a_keyed_write_is_sent_again_when_its_reply_is_lost(program, lossy, keyed):
    server, url = lossy
    texts = [str(number) for number in range(8)]
    calls = [
        {"op": "append", "bank": "b", "items": [{"content": text}], "key": text if keyed else None}
        for text in texts
    ]
    assert ("the connection ended before the reply" in batch(program, url, calls)) != keyed
    assert sorted(item["content"] for item in server.call("list", bank="b")["items"]) == texts


def test_a_token_is_made_once_though_its_reply_is_lost(program, lossy):
    server, url = lossy
    calls = [{"op": "create_token", "grantee": "ann", "key": str(number)} for number in range(8)]
    assert "the connection ended before the reply" in batch(program, url, calls)
    assert [token["grantee"] for token in server.call("list_tokens")["tokens"]].count("ann") == 8


def test_a_write_goes_through_after_a_proxy_closed_an_idle_connection(
    program, serve, stub, certificate_and_key
):
    server = serve()
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(*certificate_and_key)

    def relay(handler, body):
        status, _, reply = server.request(handler.path, body)
        # The reply promises to keep the connection. Then TLS is ended in good order.
        handler.protocol_version = "HTTP/1.1"
        handler.finish = lambda: (time.sleep(0.2), handler.connection.unwrap())
        return status, json.loads(reply)

    trust = f"remote.ca_file={certificate_and_key[0]}"
    command = [program, "batch", "--store", stub(relay, tls), "--set", trust]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        for pause in (0, 2.2, 2.2):
            time.sleep(pause)
            call = {"op": "append", "bank": "b", "items": [{"content": "x"}]}
            print(json.dumps(call), file=run.stdin, flush=True)
            assert json.loads(run.stdout.readline())["ok"]
