"""Runs a command beside a scripted model that speaks OpenAI's Responses API on loopback.

usage: scripted_model.py SCRIPT REQUESTS COMMAND...

SCRIPT is a JSON list of replies: {"text"} or {"tool", "input"}, each perhaps with "tokens", the
prompt size to report. A request that offers no tools asks for a title or a summary, and gets
SUMMARY. Each request is added to the file REQUESTS as a line. The port is fixed, since this runs in
a network namespace of its own.
"""

import json
import subprocess
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PORT = 8471
URL = f"http://127.0.0.1:{PORT}/v1"
SUMMARY = "The conversation so far was about housekeeping."


def events(reply):
    """The stream of one reply."""
    name = uuid.uuid4().hex
    response = {"id": f"resp_{name}", "created_at": 0, "model": "scripted"}
    yield {"type": "response.created", "response": response}
    place = {"output_index": 0}
    if "tool" in reply:
        item = {"type": "function_call", "id": f"fc_{name}", "call_id": f"call_{name}"}
        item |= {"name": reply["tool"], "arguments": json.dumps(reply["input"])}
        if "namespace" in reply:
            item["namespace"] = reply["namespace"]
        yield {"type": "response.output_item.added", "item": item | {"arguments": ""}} | place
    else:
        item = {"type": "message", "id": f"msg_{name}", "role": "assistant", "content": []}
        yield {"type": "response.output_item.added", "item": item} | place
        delta = {"item_id": item["id"], "content_index": 0, "delta": reply["text"]}
        yield {"type": "response.output_text.delta"} | delta | place
        item["content"] = [{"type": "output_text", "text": reply["text"], "annotations": []}]
    yield {"type": "response.output_item.done", "item": item | {"status": "completed"}} | place
    tokens = reply.get("tokens", 100)
    usage = {"input_tokens": tokens, "output_tokens": 10, "total_tokens": tokens + 10}
    yield {"type": "response.completed", "response": response | {"usage": usage}}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with self.server.lock, self.server.requests.open("a") as requests:
            print(json.dumps(request), file=requests)
            if not request.get("tools"):
                reply = {"text": SUMMARY}
            elif self.server.script:
                reply = self.server.script.pop(0)
            else:
                return self.send_error(400, "the script has no more replies")
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events(reply):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


def main(script, requests, *command):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Handler)
    server.script = json.loads(script)
    server.requests = Path(requests)
    server.lock = threading.Lock()
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return subprocess.run(command, stdin=subprocess.DEVNULL).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
