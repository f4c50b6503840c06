"""One conversation as each application saves it."""

import json

DAY = "2024-03-09"
TURNS = [
    ("user", "Which kayak suits a lake café?"),
    ("assistant", "A wide one."),
    ("user", "And a paddle?"),
    ("assistant", "A long one."),
]


def lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def stamp(number):
    return f"{DAY}T10:00:{number:02}Z"


def chatgpt(turns):
    nodes = {"n0": {"id": "n0", "message": None, "parent": None}}
    for number, (role, text) in enumerate(turns, 1):
        message = {
            "author": {"role": role},
            "create_time": 1710000000.5 + number,
            "content": {"content_type": "text", "parts": [text]},
        }
        nodes[f"n{number}"] = {"parent": f"n{number - 1}", "message": message}
    last = f"n{len(turns)}"
    return [{"title": "Boats", "id": "s1", "mapping": nodes, "current_node": last}]


def claude(turns):
    messages = [
        {
            "uuid": f"m{number}",
            "sender": "human" if role == "user" else role,
            "text": text,
            "created_at": stamp(number),
        }
        for number, (role, text) in enumerate(turns)
    ]
    return [{"uuid": "s1", "name": "Boats", "chat_messages": messages}]


def sharegpt(turns):
    names = {"user": "human", "assistant": "gpt"}
    return [{"id": "s1", "conversations": [{"from": names[r], "value": t} for r, t in turns]}]


def claude_code(turns):
    return [{"type": "file-history-snapshot", "snapshot": {}}] + [
        {
            "type": role,
            "uuid": f"u{number}",
            "parentUuid": f"u{number - 1}" if number else None,
            "sessionId": "s1",
            "timestamp": stamp(number),
            "message": {"role": role, "content": text},
        }
        for number, (role, text) in enumerate(turns)
    ]


def codex(turns):
    rows = [{"timestamp": stamp(0), "type": "session_meta", "payload": {"id": "s1"}}]
    for number, (role, text) in enumerate(turns):
        item = {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}
        event = {"type": "user_message" if role == "user" else "agent_message", "message": text}
        rows.append({"timestamp": stamp(number), "type": "response_item", "payload": item})
        rows.append({"timestamp": stamp(number), "type": "event_msg", "payload": event})
    return rows


def transcript(turns):
    return [
        {"session_id": "s1", "timestamp": stamp(number), "role": role, "content": text}
        for number, (role, text) in enumerate(turns)
    ]


LOGS = [claude_code, codex]
APPS = [chatgpt, claude, sharegpt, transcript, *LOGS]


def saved(app, turns=TURNS):
    rows = app(turns)
    is_array = app in (chatgpt, claude, sharegpt)
    return json.dumps(rows, indent=1, ensure_ascii=False) if is_array else lines(rows)


def notices(reply):
    return " ".join(each["notice"] for each in reply.get("notices", []))
