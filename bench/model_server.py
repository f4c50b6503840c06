"""Serve small CPU models on loopback, for benchmarks and optional tests.

Prints its base URL as the only line on stdout and exits when stdin closes. Each model is
downloaded from huggingface.co and loaded by the first request that names it.
"""

import argparse
import json
import os
import sys
import threading
import time
import traceback
import uuid
from collections.abc import Callable
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# OpenBLAS threads spin, which stalls chat when another program wants a core. NumPy reads this
# on import.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16, the chat weights' format)
import numpy as np
from memactor.embed import Embedder, Reranker
from memactor.embed._files import Array, Json, load_config, load_tokenizer, load_weights
from memactor.embed._models import sigmoid

EMBEDDERS = ("sentence-transformers/all-MiniLM-L6-v2", "Xenova/all-MiniLM-L6-v2")
RERANKERS = ("cross-encoder/ms-marco-MiniLM-L6-v2",)
CHAT_MODELS = ("HuggingFaceTB/SmolLM2-135M-Instruct", "HuggingFaceTB/SmolLM2-360M-Instruct")

DEFAULT_MAX_TOKENS = 256
MAX_BODY_BYTES = 64 << 20


class RequestError(Exception):
    """The client's mistake, with the HTTP status that reports it."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


class ChatModel:
    """Greedy decoding for SmolLM2's Llama architecture, in NumPy."""

    def __init__(self, repo: str) -> None:
        self.config = load_config(repo)
        self.tokenizer = load_tokenizer(repo)
        self.weights = load_weights(repo)
        self.groups: int = self.config["num_key_value_heads"]
        self.head_size: int = self.config["hidden_size"] // self.config["num_attention_heads"]

    def norm(self, x: Array, name: str) -> Array:
        rms = np.sqrt((x * x).mean(axis=-1, keepdims=True) + self.config["rms_norm_eps"])
        return np.asarray(x / rms * self.weights[f"model.{name}.weight"])

    def linear(self, x: Array, name: str) -> Array:
        return np.asarray(x @ self.weights[f"model.{name}.weight"].T)

    def split_heads(self, x: Array) -> Array:
        """Return [key-value group, head in the group, token, feature]."""
        return x.reshape(len(x), self.groups, -1, self.head_size).transpose(1, 2, 0, 3)

    def forward(self, ids: list[int], start: int, past: Array) -> Array:
        """Store the keys and values of `ids` in `past`; return the last token's logits."""
        end, half = start + len(ids), self.head_size // 2
        positions = np.arange(start, end)[:, None]
        angles = positions * float(self.config["rope_theta"]) ** (-np.arange(half) / half)
        cos, sin = np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)
        causal = np.where(np.arange(end) > positions, -np.inf, 0).astype(np.float32)

        def rotate(heads: Array) -> Array:
            low, high = heads[..., :half], heads[..., half:]
            return np.concatenate([low * cos - high * sin, high * cos + low * sin], axis=-1)

        x = self.weights["model.embed_tokens.weight"][ids]
        for layer, (keys, values) in enumerate(past):
            name = f"layers.{layer}"
            h = self.norm(x, f"{name}.input_layernorm")
            q, k, v = (
                self.split_heads(self.linear(h, f"{name}.self_attn.{p}_proj")) for p in "qkv"
            )
            keys[:, :, start:end], values[:, :, start:end] = rotate(k), v
            scores = rotate(q * self.head_size**-0.5) @ keys[:, :, :end].swapaxes(-1, -2) + causal
            scores = np.exp(scores - scores.max(axis=-1, keepdims=True))
            mixed = scores @ values[:, :, :end] / scores.sum(axis=-1, keepdims=True)
            h = mixed.transpose(2, 0, 1, 3).reshape(x.shape)
            x = x + self.linear(h, f"{name}.self_attn.o_proj")
            h = self.norm(x, f"{name}.post_attention_layernorm")
            gate, up = (self.linear(h, f"{name}.mlp.{p}_proj") for p in ("gate", "up"))
            x = x + self.linear(gate * sigmoid(gate) * up, f"{name}.mlp.down_proj")
        # SmolLM2 ties its output layer to the embeddings.
        return self.linear(self.norm(x[-1], "norm"), "embed_tokens")

    def prompt(self, turns: list[tuple[str, str]]) -> list[int]:
        if turns[0][0] != "system":
            # The model's chat template supplies this default.
            system = "You are a helpful AI assistant named SmolLM, trained by Hugging Face"
            turns = [("system", system), *turns]
        text = "".join(f"<|im_start|>{role}\n{content}<|im_end|>\n" for role, content in turns)
        return list(self.tokenizer.encode(f"{text}<|im_start|>assistant\n").ids)

    def generate(self, prompt: list[int], limit: int) -> tuple[list[int], str]:
        """Return the new tokens and the finish reason."""
        context = self.config["max_position_embeddings"]
        if len(prompt) >= context:
            raise RequestError(f"{len(prompt)} tokens exceed the maximum context length, {context}")
        end = min(len(prompt) + limit, context)
        shape = (self.config["num_hidden_layers"], 2, self.groups, 1, end, self.head_size)
        past = np.zeros(shape, np.float32)
        # Reading the prompt in pieces bounds the size of the attention matrix.
        for start in range(0, len(prompt), 256):
            logits = self.forward(prompt[start : start + 256], start, past)
        tokens: list[int] = []
        while (token := int(logits.argmax())) != self.config["eos_token_id"]:
            tokens.append(token)
            if len(prompt) + len(tokens) == end:
                return tokens, "length"
            logits = self.forward([token], len(prompt) + len(tokens) - 1, past)
        return tokens, "stop"


def model_name(request: Json, served: tuple[str, ...]) -> str:
    name = string(request.get("model"), "model")
    if name not in served:
        raise RequestError(f"unknown model {name!r}; use {' or '.join(served)}", 404)
    return name


def string(value: object, field: str) -> str:
    if not isinstance(value, str):
        raise RequestError(f"{field} must be a string")
    # JSON can carry lone surrogates, which the tokenizer refuses.
    return value.encode(errors="replace").decode()


def strings(value: object, field: str) -> list[str]:
    if not isinstance(value, list):
        raise RequestError(f"{field} must be a list of strings")
    return [string(item, f"each item of {field}") for item in value]


def chat_turn(message: object) -> tuple[str, str]:
    if not isinstance(message, dict):
        raise RequestError("each message must be an object")
    content = message.get("content") or ""
    if isinstance(content, list):
        parts = [part.get("text") if isinstance(part, dict) else None for part in content]
        content = "".join(string(part, "each content part's text") for part in parts)
    return string(message.get("role"), "role"), string(content, "content")


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, threads: int, int8: bool) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        # One request at a time: each already uses every thread, and no model loads twice.
        self.busy = threading.Lock()
        self.embedder = cache(lambda: Embedder(EMBEDDERS[1], threads=threads))
        self.reranker = cache(lambda name: Reranker(name, threads=threads, int8=int8))
        self.chat_model = cache(ChatModel)
        self.routes: dict[str, Callable[[Json], Json]] = {
            "/v1/embeddings": self.embeddings,
            "/v1/rerank": self.rerank,
            "/v1/chat/completions": self.chat,
        }

    def embeddings(self, request: Json) -> Json:
        name, given = model_name(request, EMBEDDERS), request.get("input")
        texts = strings([given] if isinstance(given, str) else given, "input")
        vectors = self.embedder()(texts)
        return {
            "object": "list",
            "model": name,
            "data": [
                {"object": "embedding", "index": index, "embedding": vector}
                for index, vector in enumerate(vectors)
            ],
        }

    def rerank(self, request: Json) -> Json:
        name = model_name(request, RERANKERS)
        query = string(request.get("query"), "query")
        documents = strings(request.get("documents"), "documents")
        ranked = sorted(enumerate(self.reranker(name)(query, documents)), key=lambda r: -r[1])
        return {"results": [{"index": index, "relevance_score": score} for index, score in ranked]}

    def chat(self, request: Json) -> Json:
        name, messages = model_name(request, CHAT_MODELS), request.get("messages")
        if not isinstance(messages, list) or not messages:
            raise RequestError("messages must be a non-empty list")
        if request.get("stream"):
            raise RequestError("streaming is not supported")
        limits = (request.get("max_completion_tokens"), request.get("max_tokens"))
        limit = next((given for given in limits if given is not None), DEFAULT_MAX_TOKENS)
        if type(limit) is not int or limit < 1:
            raise RequestError("the token limit must be a positive integer")
        turns = [chat_turn(message) for message in messages]
        model = self.chat_model(name)
        prompt = model.prompt(turns)
        tokens, reason = model.generate(prompt, limit)
        message = {"role": "assistant", "content": model.tokenizer.decode(tokens)}
        return {
            "id": f"chatcmpl-{uuid.uuid4().hex}",
            "object": "chat.completion",
            "created": int(time.time()),
            "model": name,
            "choices": [{"index": 0, "message": message, "finish_reason": reason}],
            "usage": {
                "prompt_tokens": len(prompt),
                "completion_tokens": len(tokens),
                "total_tokens": len(prompt) + len(tokens),
            },
        }


class Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    # Headers and body are separate writes, which Nagle's algorithm would delay by 40 ms.
    disable_nagle_algorithm = True

    def read_request(self) -> Json:
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal() or int(length) > MAX_BODY_BYTES:
            # The unread body would be taken for the next request.
            self.close_connection = True
            raise RequestError(f"Content-Length must be given, and at most {MAX_BODY_BYTES}")
        try:
            request = json.loads(self.rfile.read(int(length)))
        except ValueError as error:
            raise RequestError(f"invalid JSON: {error}") from error
        if not isinstance(request, dict):
            raise RequestError("the body must be a JSON object")
        return request

    def do_POST(self) -> None:
        try:
            request = self.read_request()
            if self.path not in self.server.routes:
                raise RequestError(f"unknown path {self.path}", 404)
            with self.server.busy:
                status, reply = 200, self.server.routes[self.path](request)
        except RequestError as error:
            status = error.status
            reply = {"error": {"type": "invalid_request_error", "message": str(error)}}
        except Exception as error:
            traceback.print_exc()
            status, reply = 500, {"error": {"type": "server_error", "message": str(error)}}
        body = json.dumps(reply).encode()
        try:
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            if self.close_connection:
                self.send_header("Connection", "close")
            self.end_headers()
            self.wfile.write(body)
        except ConnectionError:
            # A client that cancels or times out hangs up; that is no fault here.
            self.close_connection = True

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Stay quiet: a benchmark sends thousands of requests."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--threads", type=int, default=os.cpu_count() or 1, help="threads to embed and rerank with"
    )
    parser.add_argument(
        "--int8", action="store_true", help="rerank faster, with approximate scores"
    )
    arguments = parser.parse_args()
    server = Server(arguments.threads, arguments.int8)
    print(f"http://127.0.0.1:{server.server_port}/v1", flush=True)
    # Keeps anything a library prints off the parent's pipe.
    sys.stdout = sys.stderr
    threading.Thread(target=server.serve_forever, daemon=True).start()
    while sys.stdin.buffer.read(4096):
        pass
    # A normal exit could wait for a download, or free a session that a request is still using.
    os._exit(0)


if __name__ == "__main__":
    main()
