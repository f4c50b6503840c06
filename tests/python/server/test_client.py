"""The program as a client of a server."""

import json
import subprocess

import pytest


@pytest.mark.parametrize("keyed", [False, True])
def test_only_a_keyed_write_is_sent_again_when_its_reply_is_lost(program, serve, stub, keyed):
    server = serve()

    def relay(handler, body):
        status, _, reply = server.request(handler.path, body)
        handler.protocol_version = "HTTP/1.1"
        # Each connection carries one reply, and ends where the second should come.
        handler.close_connection = hasattr(handler, "answered")
        if handler.close_connection:
            raise ConnectionAbortedError
        handler.answered = True
        return status, json.loads(reply)

    texts = [str(number) for number in range(8)]
    calls = [
        {"op": "append", "bank": "b", "items": [{"content": text}], "key": text if keyed else None}
        for text in texts
    ]
    done = subprocess.run(
        [program, "batch", "--store", stub(relay)],
        input="".join(json.dumps(call) + "\n" for call in calls),
        capture_output=True,
        text=True,
        timeout=60,
        check=False,
    )
    assert ("the connection ended before the reply" in done.stdout) != keyed
    assert sorted(item["content"] for item in server.call("list", bank="b")["items"]) == texts
