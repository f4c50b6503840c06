import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@pytest.fixture
def stub():
    """Starts loopback servers, each of which answers a POST with `answer(handler, body)`."""
    started = []

    def start(answer):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                status, reply = answer(self, self.rfile.read(int(self.headers["Content-Length"])))
                text = json.dumps(reply).encode()
                self.send_response(status)
                self.send_header("Content-Length", str(len(text)))
                self.end_headers()
                self.wfile.write(text)

            def log_message(self, *arguments):
                pass

        started.append(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=started[-1].serve_forever, args=(0.02,)).start()
        return f"http://127.0.0.1:{started[-1].server_port}"

    yield start
    for server in started:
        server.shutdown()
        server.server_close()


@pytest.fixture
def server_with_models(stub, serve):
    def model(handler, body):
        if handler.path.endswith("/embeddings"):
            texts = json.loads(body)["input"]
            return 200, {
                "data": [{"index": i, "embedding": [1, len(text)]} for i, text in enumerate(texts)]
            }
        return 200, {"choices": [{"message": {"content": "[]"}, "finish_reason": "stop"}]}

    url = stub(model)
    return serve(
        *["--set", "models.summariser=llamacpp/stub", "--set", f"models.summariser_url={url}"],
        *["--set", "models.embedder=llamacpp/stub", "--set", f"models.embedder_url={url}"],
    )
