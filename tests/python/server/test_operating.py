"""The log, SIGHUP, and certificates that change or run out."""

import json
import os
import signal
import ssl
import subprocess
import urllib.request
from datetime import datetime
from urllib.parse import urlsplit

import pytest
from observing import await_entry, json_lines, metrics, samples_in
from test_connections import NOTE
from waiting import eventually

DAY = 86_400


@pytest.fixture
def log(tmp_path):
    return tmp_path / "server.log"


def hang_up(server):
    server.process.send_signal(signal.SIGHUP)


def test_the_log_is_json_on_standard_error_and_holds_no_content(serve, capfd):
    server = serve("--log-level", "info", "--slow-call", "0")
    server.call("grant", bank="zqx-bank", grantee="zqx-agent", role="write")
    made = server.call("create_token", grantee="zqx-agent", label="zqx")
    for op, fields in [
        ("append", {"items": [{"content": "zqx", "tags": ["zqx"], "session": "zqx"}]}),
        ("recall", {"query": "zqx"}),
        ("grep", {"pattern": "(zqx", "regex": True}),
        ("get", {"id": "zqx"}),
        ("zqx", {}),
    ]:
        server.request(f"/v1/{op}", {"bank": "zqx-bank", **fields}, made["token"])
    server.request("/v1/banks", {}, "zqx-token")
    assert server.stop() == 0

    text = capfd.readouterr().err
    entries = [json.loads(line) for line in text.splitlines()]
    assert (entries[0]["event"], entries[0]["url"]) == ("started", server.url)
    assert entries[-1]["event"] == "stopping"
    assert all(datetime.fromisoformat(entry["time"]).tzinfo for entry in entries)
    assert [
        (entry["level"], entry["op"], entry["code"])
        for entry in entries
        if entry["event"] == "slow_call" and entry["token"] == made["id"]
    ] == [
        ("warning", "append", "ok"),
        ("warning", "recall", "ok"),
        ("warning", "grep", "invalid_argument"),
        ("warning", "get", "not_found"),
    ]
    for private in ["zqx", made["token"], server.token]:
        assert private not in text


def test_a_call_that_waits_on_purpose_is_not_slow(serve, log):
    server = serve("--log-file", log, "--slow-call", "0")
    server.call("append", **NOTE)
    server.call("watch", bank="b", wait_ms=20)
    tool = {"name": "memory_recall", "arguments": {"bank": "b", "query": "x"}}
    server.request("/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": tool})
    counted = metrics(server)
    assert [counted["memactor_calls_total", way] for way in ["http", "mcp"]] == [2, 1]
    server.stop()
    slow = [(each["way"], each["op"]) for each in json_lines(log) if each["event"] == "slow_call"]
    assert slow == [("http", "append"), ("mcp", "recall")]


@pytest.mark.parametrize(
    ("level", "events"),
    [("info", ["started", "slow_call", "stopping"]), ("warning", ["slow_call"]), ("off", [])],
)
def test_a_log_file_gets_what_reaches_the_level(serve, log, capfd, level, events):
    server = serve("--log-file", log, "--log-level", level, "--slow-call", "0")
    server.call("banks")
    server.stop()
    assert [entry["event"] for entry in json_lines(log)] == events
    assert capfd.readouterr().err == ""


def test_a_log_file_that_cannot_be_opened_stops_the_start(program, tmp_path):
    command = [program, "serve", "--store", ":memory:", "--listen", "127.0.0.1:0"]
    refused = subprocess.run(
        [*command, "--log-file", tmp_path], capture_output=True, text=True, timeout=30
    )
    assert refused.returncode != 0
    assert "cannot open the log" in refused.stderr


def test_a_breaker_is_logged_without_the_providers_words(serve, stub, log):
    outage = [True]

    def embed(handler, body):
        texts = json.loads(body)["input"]
        if outage:
            return 503, {"error": {"message": f"cannot embed {texts}"}}
        return 200, {"data": [{"index": i, "embedding": [1, 2]} for i in range(len(texts))]}

    server = serve(
        *["--log-file", log, "--set", "models.embedder=llamacpp/stub"],
        *["--set", f"models.embedder_url={stub(embed)}", "--set", "models.retries=0"],
        *["--set", "models.breaker_failures=1", "--set", "models.breaker_seconds=0.2"],
    )
    server.call("append", bank="b", items=[{"content": "zqx"}])

    def is_logged_after_a_recall(event):
        server.call("recall", bank="b", query="zqx")
        return event in log.read_text()

    eventually(lambda: is_logged_after_a_recall("breaker_opened"))
    outage.clear()
    eventually(lambda: is_logged_after_a_recall("breaker_closed"))
    opened = await_entry(log, "breaker_opened")
    assert (opened["level"], opened["model"]) == ("warning", "embedder")
    assert metrics(server)["memactor_log_events_total", "breaker_opened"] >= 1
    assert "zqx" not in log.read_text()


def test_background_work_is_counted(serve):
    server = serve()
    server.call("forget", bank="b", ids=server.call("append", **NOTE)["ids"])
    eventually(lambda: ("memactor_background_total", "purge") in metrics(server))


def test_sighup_opens_a_rotated_log_again(serve, log):
    server = serve("--log-file", log)
    await_entry(log, "started")
    old = log.rename(log.with_suffix(".1"))
    hang_up(server)
    await_entry(log, "reloaded")
    assert server.call("banks")["ok"]
    assert server.stop() == 0
    assert [entry["event"] for entry in json_lines(old)] == ["started"]
    assert [entry["event"] for entry in json_lines(log)] == ["reloaded", "stopping"]


@pytest.mark.parametrize("is_made_again", [False, True])
def test_a_rotated_trace_file_gets_no_more_events(serve, tmp_path, is_made_again):
    trace = tmp_path / "trace.jsonl"
    server = serve("--set", f"trace_file={trace}")
    first = server.call("append", **NOTE)["ids"]
    eventually(lambda: json_lines(trace))
    old = trace.rename(trace.with_suffix(".1"))
    if is_made_again:
        trace.touch()
    second = server.call("append", **NOTE)["ids"]
    server.stop()
    assert [event["ids"] for event in json_lines(old)] == [first]
    assert [event["ids"] for event in json_lines(trace)] == [second]


class Certificate:
    """The files that a server is given, and a client that trusts only their latest issue."""

    def __init__(self, folder):
        self.file, self.key = folder / "cert.pem", folder / "key.pem"
        self.flags = ["--tls-cert", self.file, "--tls-key", self.key]

    def issue(self, days):
        subprocess.run(
            [
                *["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test"],
                *["-addext", "subjectAltName=IP:127.0.0.1", "-days", str(days)],
                *["-out", self.file, "-keyout", self.key],
            ],
            check=True,
            capture_output=True,
        )
        self.text = self.file.read_text()

    def get(self, server, path):
        opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}),
            urllib.request.HTTPSHandler(context=ssl.create_default_context(cadata=self.text)),
        )
        headers = {"Authorization": f"Bearer {server.token}"}
        return opener.open(urllib.request.Request(server.url + path, headers=headers), timeout=30)

    def read(self, server, path):
        with self.get(server, path) as reply:
            return reply.read().decode()

    def days_left(self, server):
        samples = samples_in(self.read(server, "/metrics"))
        return round(samples["memactor_server_certificate_seconds_left",] / DAY)


@pytest.fixture
def certificate(tmp_path):
    return Certificate(tmp_path)


def presented_by(server):
    address = urlsplit(server.url)
    return ssl.get_server_certificate((address.hostname, address.port), timeout=30)


def test_sighup_takes_a_new_certificate_and_keeps_connections(serve, certificate, log):
    certificate.issue(days=90)
    server = serve(*certificate.flags, "--log-file", log)
    with certificate.get(server, "/v1/events?type=retrieval") as stream:
        old = certificate.text
        certificate.issue(days=365)
        assert presented_by(server) == old
        hang_up(server)
        await_entry(log, "reloaded")
        assert presented_by(server) == certificate.text
        assert certificate.days_left(server) == 365
        server.stop()
        # A stream that was cut would raise an error here.
        assert b"event: error" not in stream.read()


@pytest.mark.parametrize("damage", ["garbled", "missing", "another key"])
def test_sighup_keeps_the_old_certificate_if_the_new_is_bad(serve, certificate, log, damage):
    certificate.issue(days=90)
    server = serve(*certificate.flags, "--log-file", log)
    old = certificate.text
    if damage == "garbled":
        certificate.file.write_text(old[:100])
    elif damage == "missing":
        certificate.file.unlink()
    else:
        certificate.issue(days=90)
        certificate.file.write_text(old)
    hang_up(server)
    failed = await_entry(log, "reload_failed")
    assert (failed["level"], ".pem" in failed["reason"]) == ("warning", True)
    assert presented_by(server) == old

    certificate.issue(days=90)
    hang_up(server)
    await_entry(log, "reloaded")
    assert presented_by(server) == certificate.text


def test_a_certificate_that_expires_tomorrow_is_shown_until_it_is_renewed(serve, certificate, log):
    certificate.issue(days=1)
    server = serve(*certificate.flags, "--log-file", log)
    [warning] = json.loads(certificate.read(server, "/readyz"))["warnings"]
    assert "certificate expires in 24 hours" in warning
    entry = await_entry(log, "certificate_expiring")
    assert (entry["level"], round(entry["seconds_left"] / DAY)) == ("warning", 1)
    assert certificate.days_left(server) == 1

    certificate.issue(days=90)
    hang_up(server)
    await_entry(log, "reloaded")
    assert json.loads(certificate.read(server, "/readyz")) == {"ok": True}


@pytest.mark.parametrize("command", [["banks"], ["serve", "--listen", "127.0.0.1:0"]], ids=str)
@pytest.mark.parametrize(
    "store", ["host=127.0.0.1 dbname=memory password=zqx", " dbname = memory", "service=memory"]
)
def test_postgresqls_keywords_are_not_taken_for_a_file(program, tmp_path, command, store):
    refused = subprocess.run(
        [program, *command, "--store", store],
        cwd=tmp_path,
        env={**os.environ, "XDG_CONFIG_HOME": str(tmp_path)},
        capture_output=True,
        text=True,
        timeout=30,
    )
    assert refused.returncode != 0
    assert "postgresql://" in refused.stderr and "zqx" not in refused.stderr
    assert list(tmp_path.iterdir()) == []
