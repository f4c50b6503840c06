"""The real Codex and OpenCode, where they can reach nothing but a scripted model."""

import json
import subprocess
import sys
from dataclasses import dataclass

import scripted_model

# Loopback is the only network there, and every process ends with the first.
ISOLATED = ["unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"]
# A reply that reports this many tokens makes the client compact.
FULL = 90_000


@dataclass
class Conversation:
    printed: str
    requests: list  # What the model was sent, less requests for a title or a summary.

    def sent(self, step):
        return json.dumps(self.requests[step]["input"])

    def last_tool_result(self, step):
        items = self.requests[step]["input"]
        return json.dumps([each for each in items if "output" in each][-1]["output"])


class Client:
    name: str
    command: tuple

    def __init__(self, developer, path):
        self.developer = developer
        self.path = path

    def env(self):
        return self.developer.env | {"PATH": f"{self.path}:{self.developer.env['PATH']}"}

    def install(self, *flags):
        self.developer.run("install", self.name, *flags)

    def talk(self, prompt, script, folder=None):
        """A new conversation of one prompt, to which the model gives the script's replies."""
        log = self.developer.home / "requests.jsonl"
        log.write_text("")
        model = [sys.executable, scripted_model.__file__, json.dumps(script), log]
        done = subprocess.run(
            [*ISOLATED, *model, *self.command, prompt],
            cwd=folder or self.developer.repository,
            env=self.env(),
            capture_output=True,
            text=True,
            timeout=180,
        )
        assert done.returncode == 0, done.stderr
        requests = [json.loads(line) for line in log.read_text().splitlines()]
        requests = [each for each in requests if each.get("tools")]
        assert len(requests) == len(script), done.stderr
        return Conversation(done.stdout, requests)


class Codex(Client):
    name = "codex"
    command = ("codex", "exec")

    def __init__(self, developer, path):
        super().__init__(developer, path)
        self.folder = developer.home / ".codex"
        self.folder.mkdir()
        (self.folder / "config.toml").write_text(
            f"""model = "scripted"
model_provider = "scripted"
model_auto_compact_token_limit = {FULL // 2}

[features]
plugins = false

[analytics]
enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "{scripted_model.URL}"
wire_api = "responses"
"""
        )

    def install(self, *flags):
        super().install(*flags)
        self.approve_hooks()

    def ask_app_server(self, method, params):
        with subprocess.Popen(
            [*ISOLATED, "codex", "app-server"],
            env=self.env(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        ) as server:
            hello = {"clientInfo": {"name": "test", "version": "1"}}
            for name, fields in ("initialize", hello), (method, params):
                request = {"id": name, "method": name, "params": fields}
                print(json.dumps(request), file=server.stdin, flush=True)
                reply = next(e for e in map(json.loads, server.stdout) if e.get("id") == name)
                assert "result" in reply, reply
            server.communicate(timeout=60)
        return reply["result"]

    def hooks(self):
        folders = {"cwds": [str(self.developer.repository)]}
        [listed] = self.ask_app_server("hooks/list", folders)["data"]
        assert listed["warnings"] == listed["errors"] == []
        return listed["hooks"]

    def approve_hooks(self):
        """As the user does in `/hooks`, through the protocol that Codex offers its front ends."""
        trust = {each["key"]: {"trusted_hash": each["currentHash"]} for each in self.hooks()}
        edit = {"keyPath": "hooks.state", "mergeStrategy": "upsert", "value": trust}
        self.ask_app_server("config/batchWrite", {"edits": [edit]})

    def read(self, path):
        return {"tool": "exec_command", "input": {"cmd": f"cat {path}"}}

    def memory_tool(self, name, **arguments):
        return {"tool": name, "namespace": "mcp__memactor", "input": arguments}


class OpenCode(Client):
    name = "opencode"
    command = ("opencode", "run", "--title", "test")

    def __init__(self, developer, path):
        super().__init__(developer, path)
        self.folder = developer.home / ".config/opencode"
        self.folder.mkdir(parents=True)
        provider = {
            "npm": "@ai-sdk/openai",
            "options": {"baseURL": scripted_model.URL, "apiKey": "none"},
            "models": {"scripted": {"limit": {"context": FULL // 2, "output": 1000}}},
        }
        settings = {"model": "scripted/scripted", "provider": {"scripted": provider}}
        settings |= {"autoupdate": False, "snapshot": False}
        (self.folder / "opencode.json").write_text(json.dumps(settings))

    def env(self):
        # Otherwise it looks for a list of models and an npm package, for over a minute.
        offline = {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}
        return super().env() | offline

    def read(self, path):
        return {"tool": "read", "input": {"filePath": path}}

    def memory_tool(self, name, **arguments):
        return {"tool": f"memactor_{name}", "input": arguments}

    def delegate(self, task):
        arguments = {"description": "task", "prompt": task, "subagent_type": "general"}
        return {"tool": "task", "input": arguments}
