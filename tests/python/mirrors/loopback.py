"""Stand-ins for the hosted services, for their real clients to call."""

import json
import math
import re
import threading
import uuid
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

WIDTH = 256
SAME_MEANING = {"puppy": "dog", "hound": "dog", "automobile": "car"}


def vector_of(text):
    """Words as dimensions, with a few synonyms that no keyword search would find."""
    vector = [0.0] * WIDTH
    vector[0] = 1.0
    for word in re.findall(r"\w+", text.lower()):
        vector[zlib.crc32(SAME_MEANING.get(word, word).encode()) % WIDTH] += 1
    return [each / math.hypot(*vector) for each in vector]


def similarity(one, other):
    return sum(a * b for a, b in zip(vector_of(one), vector_of(other), strict=True))


class Loopback:
    def __init__(self):
        answer = self.answer

        class Handler(BaseHTTPRequestHandler):
            def handle_any(self):
                body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
                path = [unquote(part) for part in urlsplit(self.path).path.strip("/").split("/")]
                status, reply = answer(self.command, path, json.loads(body or "{}"))
                data = json.dumps(reply).encode()
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(data)))
                self.end_headers()
                self.wfile.write(data)

            do_GET = do_POST = do_DELETE = handle_any

            def log_message(self, *arguments):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.server.shutdown()
        self.server.server_close()


class Embeddings(Loopback):
    def answer(self, method, path, body):
        return 200, {"data": [{"embedding": vector_of(text)} for text in body["input"]]}


class SuperMemory(Loopback):
    def __init__(self):
        super().__init__()
        self.documents = {}
        self.processing = set()
        self.status_of_adds = 200

    def answer(self, method, path, body):
        match method, path:
            case "POST", ["ns", space, "document"]:
                # A repeat of an id appends.
                stored = self.documents.setdefault((space, body["id"]), {**body, "content": ""})
                stored["content"] += body["content"]
                return self.status_of_adds, {"id": uuid.uuid4().hex, "status": "queued"}
            case "DELETE", ["ns", space, "document"]:
                errors = [
                    {"id": id, "error": "It cannot be deleted"}
                    for id in body["ids"]
                    if id in self.processing or not self.documents.pop((space, id), None)
                ]
                return 200, {"count": len(body["ids"]) - len(errors), "errors": errors}
            case "GET", ["ns", space, "document", id] if (space, id) in self.documents:
                return 200, self.documents[space, id]
            case "POST", ["ns", space, "search"]:
                results = [
                    {
                        "id": uuid.uuid4().hex,
                        "chunk": each["content"],
                        "metadata": each["metadata"],
                        "similarity": similarity(body["query"], each["content"]),
                    }
                    for (its_space, _), each in list(self.documents.items())
                    # One document matches with several chunks.
                    for _ in range(2)
                    if its_space == space
                ]
                results.sort(key=lambda each: -each["similarity"])
                return 200, {"results": results[: body["limit"]], "searchTime": 1}
        return 404, {"error": "Not found"}


class Mem0Platform(Loopback):
    """An addition stays queued until the next listing has answered."""

    def __init__(self):
        super().__init__()
        self.memories = {}
        self.queued = {}

    def answer(self, method, path, body):
        match method, path:
            case "GET", ["v1", "ping"]:
                return 200, {"org_id": "o", "project_id": "p", "user_email": "a@example.com"}
            case "POST", ["v3", "memories", "add"] if body["infer"] is False:
                id = uuid.uuid4().hex
                self.queued[id] = {**body, "id": id, "memory": body["messages"][0]["content"]}
                return 200, {"event_id": id, "status": "PENDING"}
            case "POST", ["v3", "memories"]:
                user, wanted = body["filters"]["AND"]
                results = [
                    each
                    for each in self.memories.values()
                    if each["user_id"] == user["user_id"]
                    and wanted["metadata"].items() <= each["metadata"].items()
                ]
                self.memories |= self.queued
                self.queued = {}
                return 200, {"results": results}
            case "POST", ["v3", "memories", "search"]:
                results = [
                    {**each, "score": similarity(body["query"], each["memory"])}
                    for each in list(self.memories.values())
                    if each["user_id"] == body["filters"]["user_id"]
                ]
                results.sort(key=lambda each: -each["score"])
                return 200, {"results": results[: body["top_k"]]}
            case "DELETE", ["v1", "memories", id] if self.memories.pop(id, None):
                return 200, {"message": "deleted"}
        return 404, {"detail": "Not found"}
