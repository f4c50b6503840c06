"""Claude Code's events, less `cwd`. `test_types.py` checks each against the published types."""

import uuid


def _event(name, session, **fields):
    return {"hook_event_name": name, "session_id": session, "transcript_path": "", **fields}


def _call(name, arguments):
    return {"tool_name": name, "tool_input": arguments, "tool_use_id": f"toolu_{uuid.uuid4().hex}"}


def start(source="startup", session="monday"):
    return _event("SessionStart", session, source=source)


def prompt(text, session="monday", **fields):
    return _event("UserPromptSubmit", session, prompt=text, **fields)


def tool(name, arguments, response, session="monday"):
    return _event("PostToolUse", session, **_call(name, arguments), tool_response=response)


def shell(command, printed, session="monday"):
    response = {"stdout": printed, "stderr": "", "interrupted": False}
    return tool("Bash", {"command": command}, response, session)


def tool_failure(name, arguments, error, session="monday"):
    return _event("PostToolUseFailure", session, **_call(name, arguments), error=error)


def reply(text, session="monday"):
    return _event("Stop", session, stop_hook_active=False, last_assistant_message=text)


def subagent_reply(text, session="monday"):
    agent = {"agent_id": "a1", "agent_type": "Explore", "agent_transcript_path": ""}
    return reply(text, session) | agent | {"hook_event_name": "SubagentStop"}


def each_with(text):
    """One event of every kind that is recorded, with the text in each of its places."""
    return [
        prompt(f"Prompt with {text}"),
        shell(f"echo {text}", f"Output with {text}"),
        tool("WebFetch", {"url": "http://127.0.0.1/"}, {"result": [f"Page with {text}"]}),
        tool_failure("Bash", {"command": "make"}, f"Error with {text}"),
        subagent_reply(f"Finding with {text}"),
        reply(f"Reply with {text}"),
    ]
