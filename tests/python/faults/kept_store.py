"""Writes a store with every kind of record, and the replies that later versions must give from it.

    PYTHONPATH=examples/cluster python3 tests/python/faults/kept_store.py PROGRAM NAME sqlite

adds NAME.db.xz and NAME.json.xz to stores/. With `postgres` in place of `sqlite`, it adds the dump
NAME.sql.xz and NAME.sql.json.xz. Add both kinds for each release, and never replace one.
"""

import contextlib
import json
import lzma
import sqlite3
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from batch import MIB, Batch
from local_cluster import Postgres

STORES = Path(__file__).parent / "stores"
RECORD_TYPES = 25
ERASED_TEXT = "swordfish"
# These change with the day on which they are read.
PASSING_FIELDS = {"current_confidence"}

MESSAGES = {
    "openai": {"role": "user", "content": "Book a flight."},
    "openai_responses": {"role": "user", "content": [{"type": "input_text", "text": "A hotel."}]},
    "anthropic": {"role": "user", "content": [{"type": "text", "text": "And a car."}]},
    "gemini": {"role": "user", "parts": [{"text": "And a table."}]},
}


class SqliteStore:
    content_suffix, replies_suffix = "db.xz", "json.xz"
    erasure_state = "purged"

    def __init__(self, folder, cleanup=None):
        self.path = folder / "store.db"

    def open(self, program, *settings):
        return Batch(program, self.path, *settings)

    def _column(self, query):
        with contextlib.closing(sqlite3.connect(self.path)) as db:
            return [value for (value,) in db.execute(query)]

    def format(self):
        return self._column("PRAGMA user_version")[0]

    def record_types(self):
        return {header[1] for header in self._column("SELECT header FROM records")}

    def derived_kinds(self):
        return self._column("SELECT DISTINCT kind FROM derived")

    def holds(self, text):
        return text.encode() in self.content()

    def content(self):
        return self.path.read_bytes()

    def restore(self, content):
        self.path.write_bytes(content)
        self.path.chmod(0o600)


class PostgresStore:
    content_suffix, replies_suffix = "sql.xz", "sql.json.xz"
    erasure_state = "hidden"

    def __init__(self, folder, cleanup):
        self.database = Postgres(cleanup)
        self._folder = folder

    def open(self, program, *settings):
        return Batch(program, self.database.url(), *settings, folder=self._folder)

    def _column(self, query):
        return [int(value) for value in self.database.sql(query).split()]

    def format(self):
        return self._column("SELECT format FROM memactor.store")[0]

    def record_types(self):
        return set(self._column("SELECT get_byte(header, 1) FROM memactor.records"))

    def derived_kinds(self):
        return self._column("SELECT DISTINCT kind FROM memactor.derived")

    def holds(self, text):
        return text.encode().hex().encode() in self.content()

    def content(self):
        dump = self.database.client("pg_dump", "--schema=memactor", "--no-owner", "--no-privileges")
        # Not every psql and server from version 15 on knows these.
        newer = ("\\restrict ", "\\unrestrict ", "SET transaction_timeout ")
        lines = [f"{line}\n" for line in dump.split("\n") if not line.startswith(newer)]
        return "".join(lines).encode()

    def restore(self, content):
        dump = self._folder / "dump.sql"
        dump.write_bytes(content)
        self.database.client("psql", "-Xq", "--set=ON_ERROR_STOP=1", "-f", str(dump))


KINDS = {"sqlite": SqliteStore, "postgres": PostgresStore}


@contextlib.contextmanager
def embedder():
    """Gives the settings for a model to which a dog is a puppy, and the texts that it was sent."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
            seen.extend(texts)
            vectors = [[1, 0] if "dog" in text or "puppy" in text else [0, 1] for text in texts]
            data = [{"index": index, "embedding": each} for index, each in enumerate(vectors)]
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"data": data}).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        url = f"http://127.0.0.1:{server.server_port}/v1"
        try:
            yield ("models.embedder=ollama/pets", f"models.embedder_url={url}"), seen
        finally:
            server.shutdown()


def write_notes(memory):
    """Gives the reads that need an id or a secret."""

    def team(op, **fields):
        return memory.call(op, bank="team", **fields)

    def note(content, **fields):
        return team("append", items=[{"content": content, **fields}])["ids"]

    full = note(
        {"plan": "Launch in Zürich"},
        source="ann",
        trust="verified",
        sensitivity="confidential",
        time="2025-03-04T05:06:07.000008Z",
        expires_at="9000-01-01T00:00:00Z",
        confidence=0.5,
        session="plan",
        tags=["launch", "東京"],
        metadata={"page": 1.5},
        pinned=True,
        vector=[0.25, -1],
    )
    derived = note("Book the hall", derived_from=full, session="plan")
    team("pin", ids=derived)
    team("unpin", ids=derived)
    team("clear_working", session="plan")
    team("promote", ids=derived)
    team("close_session", session="plan")
    team("copy", ids=derived, to="copies")
    team("set_fact", subject="acme", name="plan", value="basic", valid_from="2025-01-01T00:00:00Z")
    team(
        "set_fact", subject="acme", name="plan", value={"seats": 3}, expected_version=1, links=full
    )
    note("Long past", time="2001-01-01T00:00:00Z")
    note("Expired", time="2001-01-01T00:00:00Z", expires_at="2002-01-01T00:00:00Z")
    note("The office is closed on Friday")
    note("The office is closed on this Friday")
    team("sweep", consolidate=True)
    step = team("log_event", cycle="c1", type="model_call", tokens_in=900, output="Fine")["id"]
    team("log_event", cycle="c1", type="tool_run", parent=step, elapsed_ms=40)
    team("rollback", transaction=team("append", items=[{"content": "A rumour"}])["transaction"])
    forget = team("forget", ids=note(ERASED_TEXT), reason="asked to")["transaction"]
    team("grant", grantee="scout", role="write", max_trust="external")
    team("grant", grantee="gone", role="read")
    team("revoke", grantee="gone")
    keyed = {"agent": "scout", "key": "once", "items": [{"content": "A forum post"}]}
    team("append", **keyed)
    signed = team("checkpoint")
    del signed["ok"]
    return [
        {"op": "append", "bank": "team", **keyed},
        {"op": "lineage", "bank": "team", "id": full[0]},
        {"op": "forget_status", "bank": "team", "transaction": forget},
        {"op": "verify", "bank": "team", **signed},
        {"op": "identify", "token": memory.call("create_token", grantee="scout")["token"]},
    ]


def write_conversations(memory):
    for form, message in MESSAGES.items():
        memory.call("add_messages", bank="chat", session=form, format=form, messages=[message])
    # An edit of the last message supersedes it.
    for answer in ("Which day?", "Where to?"):
        edited = [MESSAGES["openai"], {"role": "assistant", "content": answer}]
        memory.call("sync", bank="chat", session="openai", budget=500, messages=edited)
    turns = [
        {"role": ("user", "assistant")[n % 2], "content": f"Order AB{1000 + n} has shipped today."}
        for n in range(60)
    ]
    chat = {"bank": "chat", "session": "long"}
    memory.call("add_messages", **chat, system="You track orders.", messages=turns)
    summary = memory.call("compact", **chat, budget=500)["summaries"][-1]
    memory.call("context", **chat, budget=500)
    return [
        {"op": "expand", "bank": "chat", "id": summary},
        {"op": "history", **chat},
        *({"op": "history", "bank": "chat", "session": f, "format": f} for f in MESSAGES),
    ]


def write_team_work(memory):
    def crew(op, **fields):
        return memory.call(op, bank="crew", **fields)

    tasks = [{"content": f"Task {n}", "tags": ["task"], "external_id": f"t{n}"} for n in range(3)]
    ids = crew("append", items=tasks)["ids"]
    crew("revise", id=ids[2], content="The last task")
    crew("claim", tags=["task"], lease_seconds=0.1)
    time.sleep(0.2)
    claim = crew("claim", tags=["task"])["claim"]
    crew("renew_claim", claim=claim)
    result = {"op": "append", "items": [{"content": "A result", "derived_from": ids[:1]}]}
    crew("transact", writes=[result, {"op": "release_claim", "claim": claim, "done": True}])
    crew("release_claim", claim=crew("claim", tags=["task"])["claim"])
    crew("fork", to="trial")
    asked = {"session": "s", "budget": 500, "messages": [MESSAGES["openai"]]}
    return [
        {"op": "replay_prompt", "bank": "crew", "prompt_id": crew("sync", **asked)["prompt_id"]},
        {"op": "tasks", "bank": "crew"},
        {"op": "diff", "bank": "crew", "from_seq": 3},
        {"op": "list", "bank": "trial"},
    ]


def write_other_banks(memory):
    memory.call("append", bank=ERASED_TEXT, items=[{"content": ERASED_TEXT}])
    erased = memory.call("forget", bank=ERASED_TEXT, all=True)["transaction"]
    memory.call("append", bank="pets", items=[{"content": "the dog barks"}, {"content": "rain"}])
    # An index checkpoint closes at 4 MiB, and these compress to nearly nothing.
    memory.call("append", bank="large", items=[{"content": "a needle"}])
    memory.call("append", bank="large", items=[{"content": "hay " * (MIB // 4)}] * 5)
    memory.call("status", bank="large")
    return [{"op": "forget_status", "bank": ERASED_TEXT, "transaction": erased}]


def lasting(reply):
    if isinstance(reply, dict):
        return {name: lasting(each) for name, each in reply.items() if name not in PASSING_FIELDS}
    return [lasting(each) for each in reply] if isinstance(reply, list) else reply


def check_holds_everything(store):
    types = store.record_types()
    assert types == set(range(RECORD_TYPES)), set(range(RECORD_TYPES)) ^ types
    assert len(store.derived_kinds()) == 2


def keep_store(program, stem, kind):
    with contextlib.ExitStack() as cleanup:
        store = kind(Path(cleanup.enter_context(tempfile.TemporaryDirectory())), cleanup)
        with store.open(program) as memory:
            reads = write_notes(memory) + write_conversations(memory) + write_other_banks(memory)
            reads += write_team_work(memory)
        with store.open(program, "audit.keep_events=true") as memory:
            memory.call("recall", bank="crew", query="task")
        with embedder() as (settings, _), store.open(program, *settings) as memory:
            memory.call("reindex", bank="pets")
        reads += [
            {"op": "verify"},
            {"op": "banks"},
            {"op": "list_tokens"},
            {"op": "grants", "bank": "team"},
            {"op": "facts", "bank": "team", "history": True},
            {"op": "list", "bank": "team", "agent": "scout"},
            {"op": "list", "bank": "team", "at": 2},
            {"op": "list", "bank": "large", "limit": 1},
            *(
                {"op": op, "bank": bank, "limit": 1000}
                for op in ("list", "audit", "sessions")
                for bank in ("team", "chat", "copies", "pets")
            ),
        ]
        with store.open(program) as memory:
            expected = [{"request": each, "reply": lasting(memory.call(**each))} for each in reads]
        check_holds_everything(store)
        for suffix, content in (
            (kind.content_suffix, store.content()),
            (kind.replies_suffix, json.dumps(expected).encode()),
        ):
            with lzma.open(f"{stem}.{suffix}", "xb") as kept:
                kept.write(content)


if __name__ == "__main__":
    keep_store(sys.argv[1], STORES / sys.argv[2], KINDS[sys.argv[3]])
