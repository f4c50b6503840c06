import json
import subprocess
import sys
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from openapi_spec_validator import validate

ROLES = ["none", "read", "write", "admin", "owner"]


@pytest.mark.parametrize("server_with_models", [["--set", "limits.wait_ms=20"]], indirect=True)
def test_the_document_is_valid_and_schemathesis_finds_nothing(server_with_models, tmp_path):
    server = server_with_models
    validate(json.loads(server.request("/openapi.json")[2]))
    server.call("append", bank="0", items=[{"content": "0", "session": "0"}])
    checks = (
        "not_a_server_error,status_code_conformance,content_type_conformance,"
        "response_schema_conformance,ignored_auth,unsupported_method"
    )
    done = subprocess.run(
        [
            *[Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"],
            *["--header", f"Authorization: Bearer {server.token}", "--checks", checks],
            *["--exclude-operation-id", "events", "--exclude-operation-id", "follow"],
            *["--phases", "fuzzing", "--max-examples", "15"],
            *["--seed", "1", "--suppress-health-check", "all", "--no-color"],
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-6000:]


def test_who_may_call_what_and_each_reply_fits_its_schema(server_with_models):
    server = server_with_models
    stored = server.call("append", bank="b", items=[{"content": "x", "session": "s"}])
    one, ids, session = {"id": stored["ids"][0]}, {"ids": stored["ids"]}, {"session": "s"}
    forgotten = server.call("forget", bank="b", source="nobody")["transaction"]
    said = [{"role": "user", "content": "x"}]
    prompt = server.call("sync", bank="b", session="p", budget=999, messages=said)["prompt_id"]
    spare = server.call("create_token", grantee="spare")
    tokens = {role: server.call("create_token", grantee=role)["token"] for role in ROLES[:4]}
    tokens["owner"] = server.token
    for role in ROLES[1:4]:
        server.call("grant", bank="b", grantee=role, role=role)
        server.call("grant", bank="target", grantee=role, role="write")
    items = {"items": [{"content": "x"}]}
    table = {
        "none": {"banks": {}, "tools": {}, "shorten": {"text": "x"}},
        "read": {
            **{
                op: {}
                for op in [
                    "list",
                    "recall",
                    "status",
                    "sessions",
                    "facts",
                    "verify",
                    "checkpoint",
                    "audit",
                    "conflicts",
                    "subjects",
                    "export_items",
                    "tasks",
                    "diff",
                ]
            },
            **dict.fromkeys(["get", "describe", "expand", "lineage"], one),
            **dict.fromkeys(["history", "pressure"], session),
            "changes": {"from_start": True},
            "watch": {"from_start": True},
            "fork": {},
            "prompts": {"session": "p"},
            "replay_prompt": {"prompt_id": prompt, "explain": True},
            "run_tool": {"name": "memory_subjects"},
            "ask": {"question": "x"},
            "grep": {"pattern": "x"},
            "context": {"budget": 999},
            "copy": {**ids, "to": "target"},
            "forget_status": {"transaction": forgotten},
        },
        "write": {
            **dict.fromkeys(["append", "import_items"], items),
            **dict.fromkeys(["pin", "unpin", "promote"], ids),
            **dict.fromkeys(["close_session", "clear_working"], session),
            "add_messages": {"session": "t", "messages": [{"role": "user", "content": "x"}]},
            "sync": {"session": "t", "budget": 999, "messages": []},
            "save_note": {"content": "x"},
            "compact": {"budget": 999},
            "extract_facts": {**session, "subject": "x"},
            "set_fact": {"subject": "a", "name": "b", "value": 1},
            "log_event": {"cycle": "c", "type": "t"},
            "sweep": {},
            "revise": {"content": "y"},
            "retract": {},
            "transact": {"writes": [{"op": "append", **items}]},
            **{op: {} for op in ["claim", "renew_claim", "release_claim"]},
        },
        "admin": {
            "rollback": {"transaction": stored["transaction"], "dry_run": True},
            "forget": {"source": "nobody"},
            "grant": {"grantee": "new", "role": "read"},
            "revoke": {"grantee": "new"},
            "grants": {},
            "secrets": {},
            "reindex": {},
        },
        "owner": {
            **{op: {} for op in ["vacuum", "doctor", "load", "list_tokens", "cluster"]},
            "backup": {"to": "copy.db"},
            "create_token": {"owner": True},
            "identify": {"token": tokens["read"]},
            "revoke_token": {"id": spare["id"]},
        },
    }
    document = json.loads(server.request("/openapi.json")[2])
    schemas = document["components"]["schemas"]
    rows = {op: (needed, fields) for needed, ops in table.items() for op, fields in ops.items()}
    assert set(rows) == {path[4:] for path, route in document["paths"].items() if "post" in route}
    for op, (needed, fields) in rows.items():
        bank = {"bank": "b"} if "bank" in schemas[f"{op}_request"]["properties"] else {}
        success = document["paths"][f"/v1/{op}"]["post"]["responses"]["200"]["content"][
            "application/json"
        ]["schema"]
        for role in ROLES:
            if op == "revoke":
                server.call("grant", bank="b", grantee="new", role="read")
            if op in ("revise", "retract"):
                # A writer may change only what it wrote.
                own = server.call("append", tokens["write"], bank="b", **items)["ids"]
                fields |= {"id": own[0]} if op == "revise" else {"ids": own}
            if op in ("renew_claim", "release_claim"):
                server.call("append", bank="b", **items)
                fields["claim"] = server.call("claim", tokens["write"], bank="b")["claim"]
            if op == "fork":
                fields["to"] = f"fork-of-{role}"
                server.call("grant", bank_prefix="fork-", grantee=role, role="write")
            status, _, body = server.request(f"/v1/{op}", bank | fields, tokens[role])
            allowed = ROLES.index(role) >= ROLES.index(needed)
            assert (op, role, status) == (op, role, 200 if allowed else 403), body
            schema = success if allowed else {"$ref": "#/components/schemas/failure"}
            Draft202012Validator({**schema, "components": document["components"]}).validate(
                json.loads(body)
            )
