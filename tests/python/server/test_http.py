import http.client
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from prometheus_client.parser import text_string_to_metric_families

NOTE = {"bank": "b", "items": [{"content": "the launch is in May"}]}


def outcome(reply):
    status, _, body = reply
    return status, json.loads(body).get("error", {}).get("code")


def run(program, *arguments, **environment):
    return subprocess.run(
        [program, *arguments], capture_output=True, text=True, env=environment, timeout=60
    )


def test_errors_have_their_status(serve):
    server = serve("--set", "limits.request_bytes=2000")
    server.call("append", **NOTE, key="k")
    for path, body, expected in [
        ("/v1/recall", {"bank": "b", "min_trsut": "user"}, (400, "invalid_argument")),
        ("/v1/recall", b"{oops", (400, "invalid_argument")),
        ("/v1/recall", b'{"bank":"\xff"}', (400, "invalid_argument")),
        ("/v1/recall", [], (400, "invalid_argument")),
        ("/v1/get", {"bank": "b", "id": "none"}, (404, "not_found")),
        ("/v1/recal", {}, (404, "invalid_argument")),
        ("/nowhere", None, (404, "not_found")),
        ("/v1/recall", None, (405, "invalid_argument")),
        ("/v1/append", {**NOTE, "items": [{"content": "x"}], "key": "k"}, (409, "conflict")),
        ("/v1/append", {**NOTE, "items": [{"content": "x" * 3000}]}, (413, "too_large")),
        ("/v1/append", {**NOTE, "timeout_ms": 0}, (408, "timeout")),
        ("/v1/banks", b"", (200, None)),
        ("/v1/banks", b"\xef\xbb\xbf{}\r\n", (200, None)),
    ]:
        assert outcome(server.request(path, body)) == expected, (path, body)


def test_only_health_and_static_routes_are_open(serve):
    server = serve()
    for path in ["/healthz", "/readyz", "/openapi.json", "/", "/assets/main.js"]:
        assert server.request(path, token=None)[0] == 200
    for token in [None, "wrong", server.token[:-1]]:
        for path, body in [
            ("/v1/banks", {}),
            ("/mcp", {}),
            ("/metrics", None),
            ("/v1/events", None),
        ]:
            status, headers, _ = server.request(path, body, token=token)
            assert (status, headers["WWW-Authenticate"]) == (401, "Bearer")
    assert "default-src 'none'" in server.request("/")[1]["Content-Security-Policy"]


def test_no_auth_is_for_loopback_only(serve, program):
    assert serve("--no-auth").call("banks", token=None)["banks"] == []
    refused = run(program, "serve", "--store", ":memory:", "--listen", "0.0.0.0:0", "--no-auth")
    assert (refused.returncode, "only for loopback" in refused.stderr) == (1, True)


def test_a_token_is_made_if_none_is_given(serve):
    server = serve(env={"MEMACTOR_TOKEN": ""})
    assert server.call("banks", token=server.started["token"])["ok"]
    assert server.request("/v1/banks", {}, token=None)[0] == 401


def test_tokens_are_made_listed_and_revoked_by_the_cli(serve, program):
    server = serve()

    def cli(*arguments):
        return json.loads(run(program, *arguments, "--store", server.store, "--json").stdout)

    made = cli("create-token", "ann", "--label", "laptop")
    token = made["token"]
    cli("grant", "--bank", "b", "ann", "write")
    server.call("append", token, **NOTE)
    assert server.call("list", token, bank="b")["items"][0]["author"] == "ann"
    assert [(each["id"], each["grantee"]) for each in cli("list-tokens")["tokens"]] == [
        (made["id"], "ann")
    ]
    files = b"".join(path.read_bytes() for path in Path(server.store).parent.glob("store.db*"))
    assert b"laptop" in files
    assert token[-40:].encode() not in files
    assert bytes.fromhex(token[-40:]) not in files

    assert outcome(server.request("/v1/list", {"bank": "b", "agent": "bob"}, token)) == (
        403,
        "denied",
    )
    assert outcome(server.request("/v1/doctor", {"agent": None}, token)) == (403, "denied")
    assert server.request("/metrics", token=token)[0] == 200
    for _ in range(2):
        refused = run(
            program,
            "serve",
            "--store",
            server.store,
            "--listen",
            "127.0.0.1:0",
            MEMACTOR_TOKEN=token,
        )
        assert "an agent's token or a revoked one" in refused.stderr
        cli("revoke-token", made["id"])
    assert server.request("/v1/list", {"bank": "b"}, token)[0] == 401


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "rebound.example"}, 403),
        ({"Host": "localhost.rebound.example:80"}, 403),
        ({"Host": "LOCALHOST:1"}, 200),
        ({"Host": "[::1]"}, 200),
        ({"Host": "memory.example:7411"}, 200),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "https://app.example"}, 200),
    ],
)
def test_host_and_origin_are_checked(serve, headers, status):
    server = serve(
        "--no-auth", "--allow-host", "memory.example", "--allow-origin", "https://app.example"
    )
    found, reply_headers, _ = server.request("/v1/banks", {}, token=None, headers=headers)
    assert found == status
    assert reply_headers["Access-Control-Allow-Origin"] == (
        headers.get("Origin") if status == 200 else None
    )


def test_a_backup_stays_in_its_folder(serve, tmp_path):
    server = serve()
    assert server.call("backup", to="copy.db")["bytes"] == (tmp_path / "copy.db").stat().st_size
    for path in ["../copy.db", str(tmp_path.parent / "copy.db"), "store.db-journal", "."]:
        assert outcome(server.request("/v1/backup", {"to": path})) == (403, "denied")


def test_metrics_count_calls(serve):
    server = serve()
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(lambda _: server.call("append", **NOTE), range(160)))
    server.request("/v1/get", {"bank": "b", "id": "none"})
    samples = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(server.request("/metrics")[2].decode())
        for sample in family.samples
    }
    assert samples["memactor_requests_total", "append", "ok"] == 160
    assert samples["memactor_requests_total", "get", "not_found"] == 1
    assert samples["memactor_request_seconds_count", "append"] == 160
    assert samples["memactor_live_banks",] == 1
    assert server.call("verify", bank="b") == {"ok": True, "valid": True, "records": 160}


def test_the_cli_takes_a_url_as_its_store(serve, program, tmp_path):
    server = serve()

    def cli(*arguments, store=server.url, token=server.token):
        return run(program, *arguments, "--store", store, "--json", MEMACTOR_TOKEN=token).stdout

    rows = tmp_path / "rows.jsonl"
    rows.write_text(
        '{"content":{"city":"Oslo"},"vector":[0.1,2]}\n{"content":"a\\u0000b","sensitivity":"restricted"}\n'
    )
    assert json.loads(cli("import", str(rows), "--bank", "b"))["items"] == 2

    def steady(text):
        return [{**json.loads(line), "current_confidence": 0} for line in text.splitlines()]

    assert steady(cli("export", "--bank", "b")) == steady(
        cli("export", "--bank", "b", store=server.store)
    )
    for arguments in [
        ("status", "--bank", "b"),
        ("get", "--bank", "b", "none"),
        ("list", "--bank", "b", "--redact", "--max-sensitivity", "public"),
        ("trace", "--once", "--from-start"),
    ]:
        assert cli(*arguments) == cli(*arguments, store=server.store)
    assert "unknown or revoked" in cli("banks", token="wrong")
    assert "looks like an address" in cli("banks", store=server.url.removeprefix("http://"))
    assert "its own 'redaction'" in cli("banks", "--set", "redaction.max_sensitivity=public")
    server.stop()
    assert json.loads(cli("banks"))["error"]["code"] == "unavailable"


def test_tls(serve, program, certificate_and_key):
    certificate, key = certificate_and_key
    server = serve("--tls-cert", certificate, "--tls-key", key)
    append = ["append", "--bank", "b", "x" * 100_000, "--store", server.url]
    assert server.url.startswith("https://")
    assert "certificate" in run(program, *append, MEMACTOR_TOKEN=server.token).stderr
    assert (
        "seq: 1"
        in run(
            program, *append, MEMACTOR_TOKEN=server.token, MEMACTOR_REMOTE_CA_FILE=certificate
        ).stdout
    )
    refused = run(
        program,
        "serve",
        "--store",
        ":memory:",
        "--tls-cert",
        certificate,
        "--tls-key",
        "absent.pem",
    )
    assert "cannot use the key 'absent.pem'" in refused.stderr


def test_viz_signs_the_browser_in_once(program, tmp_path):
    opened = tmp_path / "opened"
    os.mkfifo(opened)
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" >"{opened}"\n')
    browser.chmod(0o700)
    with subprocess.Popen(
        [program, "viz", "--store", ":memory:", "--json"],
        stdout=subprocess.PIPE,
        env={"BROWSER": str(browser)},
    ) as viz:
        try:
            token = json.loads(viz.stdout.readline())["token"]
            address = urlsplit(opened.read_text().strip())
            assert token not in address.geturl()
            for expected in ["/#token=" + token.replace("_", "%5F"), "/"]:
                client = http.client.HTTPConnection(address.netloc)
                client.request("GET", address.path)
                assert client.getresponse().headers["Location"] == expected
        finally:
            viz.terminate()
    assert viz.returncode == 0
