"""Appends to a server that feeds event streams."""

import json
import os
import secrets
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from http.client import HTTPConnection, HTTPResponse
from pathlib import Path
from urllib.parse import urlsplit

from .figures import require, timed
from .processes import PROGRAM
from .shapes import Round
from .workshop import BANK, Workshop

# A round's events fit a socket's buffer, so no reader competes for a core while it is timed.
APPENDS = 50


@contextmanager
def server(store: Path, token: str) -> Iterator[str]:
    """Gives the host and the port."""
    flags = ["--listen", "127.0.0.1:0", "--max-connections", "1024", "--json"]
    with (
        store.with_name("server.log").open("w+") as log,
        subprocess.Popen(
            [str(PROGRAM), "serve", "--store", str(store), *flags],
            stdout=subprocess.PIPE,
            stderr=log,
            env={**os.environ, "MEMACTOR_TOKEN": token},
        ) as process,
    ):
        try:
            if not (line := process.stdout and process.stdout.readline()):
                log.seek(0)
                raise RuntimeError(f"the server did not start: {log.read()}")
            yield urlsplit(json.loads(line)["url"]).netloc
        finally:
            process.terminate()


def read_writes(stream: HTTPResponse, ids: set[str]) -> None:
    awaited = set(ids)
    while awaited:
        line = stream.readline()
        require(line and not line.startswith(b"event: missed"), "every stream gets every write")
        if line.startswith(b"data:") and (event := json.loads(line[5:]))["type"] == "write":
            awaited.difference_update(event["ids"])


@contextmanager
def append_under_streams(shop: Workshop, count: int) -> Iterator[Round]:
    token = secrets.token_hex(24)
    headers = {"Authorization": f"Bearer {token}"}
    texts = shop.texts(APPENDS)
    with server(shop.new_store(), token) as address, ExitStack() as stack:

        def connect() -> HTTPConnection:
            return stack.enter_context(closing(HTTPConnection(address, timeout=60)))

        def listen() -> HTTPResponse:
            connection = connect()
            connection.request("GET", "/v1/events", headers=headers)
            stream = stack.enter_context(connection.getresponse())
            require(stream.status == 200, "the stream starts")
            return stream

        writer = connect()

        def append(text: str) -> str:
            body = json.dumps({"bank": BANK, "items": [{"content": text}]})
            writer.request("POST", "/v1/append", body.encode(), headers)
            reply = json.load(writer.getresponse())
            require(reply["ok"], "the item is stored")
            return str(reply["ids"][0])

        append("The bank exists.")
        listeners = [listen() for _ in range(count)]

        def one_round() -> list[float]:
            calls = [timed(partial(append, text)) for text in texts]
            for stream in listeners:
                read_writes(stream, {item for _, item in calls})
            return [seconds for seconds, _ in calls]

        yield one_round
