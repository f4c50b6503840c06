"""Claude Code is not run. What goes to it and comes from it is held to its published types."""

import json
import subprocess
import tempfile
from pathlib import Path

import events

PLUGIN = Path(__file__).resolve().parents[3] / "frontends/agents/assets/opencode_plugin.js"
OPTIONS = """--noEmit --strict --noUncheckedIndexedAccess --skipLibCheck --allowJs --checkJs
    --module nodenext --target es2022 --types node""".split()  # noqa: SIM905


def type_errors(node, typescript, files):
    """The compiler's complaints about files that are given by name and text."""
    with tempfile.TemporaryDirectory(dir=typescript) as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text)
        command = [node / "node", typescript / "node_modules/typescript/bin/tsc", *OPTIONS, *files]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert not done.stderr and bool(done.returncode) == bool(done.stdout), done
    return done.stdout


def test_events_replies_and_settings_have_claude_codes_types(developer, node, typescript):
    sent = [
        events.prompt("Always run the invoice exporter with --dry."),
        *events.each_with("ledgers"),
        events.prompt("Check the build", source="schedule_wakeup"),
        events.prompt("Count the ledgers", agent_id="a1"),
        events.start("compact"),
        events.start(session="tuesday"),
        events.prompt("How do I run the invoice exporter?", session="wednesday"),
    ]
    sent = [event | {"cwd": str(developer.repository)} for event in sent]
    printed = [developer.run("hook", "claude-code", stdin=json.dumps(e).encode()) for e in sent]
    replies = [json.loads(each) for each in printed if each]
    answered = {each["hookSpecificOutput"]["hookEventName"] for each in replies}
    assert answered == {"SessionStart", "UserPromptSubmit"}

    developer.run("install", "claude-code")
    settings = json.loads((developer.home / ".claude/settings.json").read_text())
    servers = json.loads((developer.home / ".claude.json").read_text())["mcpServers"]
    assert set(settings["hooks"]) == {event["hook_event_name"] for event in sent}

    source = f"""
        import type * as sdk from "@anthropic-ai/claude-agent-sdk";
        const sent: sdk.HookInput[] = {json.dumps(sent)};
        const replies: sdk.SyncHookJSONOutput[] = {json.dumps(replies)};
        const settings: sdk.Settings = {json.dumps(settings)};
        const server: sdk.McpStdioServerConfig = {json.dumps(servers["memactor"])};
        // @ts-expect-error Types that failed to load would accept this too.
        const wrong: sdk.HookInput = {json.dumps(sent[0] | {"prompt": 1})};
    """
    assert type_errors(node, typescript, {"claude.mts": source}) == ""


def test_the_plugin_has_opencodes_types(node, typescript):
    assert type_errors(node, typescript, {"plugin.mjs": PLUGIN.read_text()}) == ""
