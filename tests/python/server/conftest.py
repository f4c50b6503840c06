import json
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@pytest.fixture
def certificate_and_key(tmp_path):
    certificate, key = str(tmp_path / "cert.pem"), str(tmp_path / "key.pem")
    subprocess.run(
        [
            *["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test"],
            *["-addext", "subjectAltName=IP:127.0.0.1"],
            *["-out", certificate, "-keyout", key],
        ],
        check=True,
        capture_output=True,
    )
    return certificate, key


@pytest.fixture
def stub():
    """Starts loopback servers, each of which answers a POST with `answer(handler, body)`."""
    started = []

    def start(answer, tls=None):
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
        if tls:
            started[-1].socket = tls.wrap_socket(started[-1].socket, server_side=True)
        threading.Thread(target=started[-1].serve_forever, args=(0.02,)).start()
        return f"{'https' if tls else 'http'}://127.0.0.1:{started[-1].server_port}"

    yield start
    for server in started:
        server.shutdown()
        server.server_close()


@pytest.fixture
def server_with_models(request, stub, serve):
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
        *getattr(request, "param", []),
    )
