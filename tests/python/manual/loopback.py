"""Gives each address in a snippet a port of the test's own, and stands in for other services."""

import json
import re
import socket
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# An OpenTelemetry collector and Ollama.
SERVICE_PORTS = ("4318", "11434")

_LOCAL = re.compile(r"\b(127\.0\.0\.1|localhost):(\d+)")
_ELSEWHERE = re.compile(r"\w+://(?!(?:127\.0\.0\.1|localhost):\d)\S*|\b0\.0\.0\.0\b|\[::\]")


class _Service(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, request))
        reply = {}
        if self.path.endswith("/embeddings"):
            vectors = [[1.0, len(text)] for text in request["input"]]
            reply = {"data": [{"index": i, "embedding": each} for i, each in enumerate(vectors)]}
        elif self.path.endswith("/chat/completions"):
            message = {"role": "assistant", "content": "Orders have shipped."}
            reply = {"choices": [{"message": message, "finish_reason": "stop"}]}
        body = json.dumps(reply).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class Loopback(ExitStack):
    def __init__(self):
        super().__init__()
        service = self.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), _Service))
        service.requests = self.requests = []
        threading.Thread(target=service.serve_forever, args=(0.02,)).start()
        self.callback(service.shutdown)
        self._ports = {"0": 0, **dict.fromkeys(SERVICE_PORTS, service.server_port)}

    def port_for(self, written):
        if written not in self._ports:
            # While this is bound but not listening, the system gives the port to nobody else.
            holder = self.enter_context(socket.socket())
            holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            holder.bind(("127.0.0.1", 0))
            self._ports[written] = holder.getsockname()[1]
        return self._ports[written]

    def redirect(self, text):
        if found := _ELSEWHERE.search(text):
            raise ValueError(f"{found[0]} is not a loopback address with a port")
        return _LOCAL.sub(lambda found: f"{found[1]}:{self.port_for(found[2])}", text)
