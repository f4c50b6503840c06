"""Each provider's real SDK runs a tool loop through `sync`, against a scripted loopback server."""

import base64
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import anthropic
import memactor
import openai
import pytest
from google import genai
from google.genai import types

SYSTEM = "You answer questions about the weather."
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
# Its base64 differs between the standard alphabet and the URL one.
SIGNATURE = b"\xfb\xff\xfe signed"
FILLER = " The sky is clear and the wind is mild." * 12


class Stub(HTTPServer):
    """Keeps the last request, and gives the answer that was last set."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.server.asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            body = json.dumps(self.server.answer).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass


@pytest.fixture
def stub(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Stub() as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


# Each provider gives the wire JSON of a model's turn (`says`), the response that carries it
# (`answer`), and the SDK's own objects for it (`ask`).
class Chat:
    format, listed, system = "openai", "messages", SYSTEM
    tools = ({"type": "function", "function": {"name": "weather", "parameters": SCHEMA}},)

    def __init__(self, url):
        self.client = openai.OpenAI(base_url=url, api_key="none")

    def user(self, text):
        return {"role": "user", "content": text}

    def result(self, call, text):
        return {"role": "tool", "tool_call_id": call, "content": text}

    def says(self, call, text):
        if text:
            return [{"role": "assistant", "content": text, "refusal": None, "unknown": [1]}]
        function = {"name": "weather", "arguments": '{"city": "Oslo"}'}
        calls = [{"id": call, "type": "function", "function": function}]
        return [{"role": "assistant", "content": None, "tool_calls": calls}]

    def answer(self, said):
        return {"choices": [{"index": 0, "message": said[0]}]}

    def ask(self, prompt):
        create = self.client.chat.completions.create
        return [create(model="m", messages=prompt.messages, tools=self.tools).choices[0].message]


class Responses(Chat):
    format, listed = "openai_responses", "input"
    tools = (
        openai.types.responses.FunctionTool(
            type="function", name="weather", parameters=SCHEMA, strict=False
        ),
    )

    def result(self, call, text):
        return {"type": "function_call_output", "call_id": call, "output": text}

    def says(self, call, text):
        if text:
            content = [{"type": "output_text", "text": text, "annotations": []}]
            return [{"type": "message", "id": f"m{call}", "role": "assistant", "content": content}]
        return [
            {"type": "reasoning", "id": f"r{call}", "summary": [], "encrypted_content": "sealed"},
            {"type": "function_call", "call_id": call, "name": "weather", "arguments": "{}"},
        ]

    def answer(self, said):
        return {"output": said}

    def ask(self, prompt):
        return self.client.responses.create(
            model="m", input=prompt.messages, tools=self.tools
        ).output


class Claude(Chat):
    format = "anthropic"
    system = (anthropic.types.TextBlock(type="text", text=SYSTEM),)
    tools = ({"name": "weather", "input_schema": SCHEMA},)

    def __init__(self, url):
        self.client = anthropic.Anthropic(base_url=url, api_key="none")

    def result(self, call, text):
        return self.user([{"type": "tool_result", "tool_use_id": call, "content": text}])

    def says(self, call, text):
        using = [
            {"type": "thinking", "thinking": "Look it up.", "signature": f"signed {call}"},
            {"type": "tool_use", "id": call, "name": "weather", "input": {"city": None}},
        ]
        return [
            {"role": "assistant", "content": [{"type": "text", "text": text}] if text else using}
        ]

    def answer(self, said):
        return {"id": "m", "type": "message", "usage": {"input_tokens": 1}, **said[0]}

    def ask(self, prompt):
        reply = self.client.messages.create(
            model="m",
            max_tokens=9,
            system=prompt.system,
            messages=prompt.messages,
            tools=self.tools,
        )
        # Users append either the whole response or its blocks.
        return [
            reply if len(reply.content) == 1 else {"role": "assistant", "content": reply.content}
        ]


class Gemini:
    format, listed = "gemini", "contents"
    system = types.Content(parts=[types.Part(text=SYSTEM)])
    tools = (types.Tool(function_declarations=[{"name": "weather", "parameters": SCHEMA}]),)

    def __init__(self, url):
        self.client = genai.Client(api_key="none", http_options={"base_url": url})

    def user(self, text):
        return types.UserContent(text)

    def result(self, call, text):
        part = types.Part.from_function_response(name="weather", response={"some_text": text})
        return types.Content(role="user", parts=[part])

    def says(self, call, text):
        using = {
            "functionCall": {"name": "weather", "args": {"city_name": call, "unit": None}},
            "thoughtSignature": base64.b64encode(SIGNATURE).decode(),
        }
        return [{"role": "model", "parts": [{"text": text} if text else using]}]

    def answer(self, said):
        return {"candidates": [{"content": said[0]}]}

    def ask(self, prompt):
        config = {"system_instruction": prompt.system, "tools": list(self.tools)}
        generate = self.client.models.generate_content
        return [generate(model="m", contents=prompt.messages, config=config).candidates[0].content]


def in_one_spelling(messages):
    """Gemini reads both base64 alphabets and both cases of a name, and its SDK mixes them."""
    url_safe, standard = base64.urlsafe_b64encode(SIGNATURE), base64.b64encode(SIGNATURE)
    text = json.dumps(messages).replace(url_safe.decode(), standard.decode())
    return json.loads(text.replace("mime_type", "mimeType"))


@pytest.mark.parametrize("kind", [Chat, Responses, Claude, Gemini])
def test_a_tool_loop_through_a_compaction_and_a_restart(kind, stub, tmp_path):
    provider = kind(stub.url)
    where = {"session": "chat", "format": provider.format}
    messages, said_at = [], {}

    def sync():
        given = {"messages": messages, "system": provider.system, "tools": provider.tools}
        return memory.sync("team", budget=1500, **given, **where)

    def model_turn(call, text):
        prompt = sync()
        said = provider.says(call, text)
        stub.answer = provider.answer(said)
        said_at.update(enumerate(said, len(messages)))
        messages.extend(provider.ask(prompt))
        assert in_one_spelling(stub.asked[provider.listed]) == prompt.messages
        assert SYSTEM in json.dumps(stub.asked) and prompt.tokens <= 1500

    for turns in (range(6), range(6, 12)):
        with memactor.open(tmp_path / "store.db") as memory:
            for turn in turns:
                messages.append(provider.user(f"How is the weather on day {turn}?"))
                model_turn(f"call{turn}", None)
                messages.append(provider.result(f"call{turn}", f"{turn} degrees.{FILLER}"))
                model_turn(f"call{turn}", f"It is {turn} degrees.{FILLER}")
            sync()
            memory.compact("team", session="chat", budget=1500)
            assert sync().summaries and sync().ids == []
            stored = memory.history("team", **where).messages

    assert "<summary" in json.dumps(stub.asked)
    stored = [each for each in stored if each.get("role") != "system"]
    assert len(stored) == len(messages)
    assert {index: stored[index] for index in said_at} == said_at


def test_gemini_bare_parts_bytes_and_functions_are_stored_as_the_sdk_sends_them(stub):
    def weather(city: str) -> str:
        """Tells the weather."""

    contents = [
        "What is this?",
        types.Part.from_bytes(data=SIGNATURE, mime_type="image/png"),
        types.Part.from_function_call(name="weather", args={"city": "Oslo"}),
        types.Part.from_function_response(name="weather", response={"degrees": 3}),
        {"role": "user", "parts": [{"inlineData": {"data": SIGNATURE, "mimeType": "image/png"}}]},
    ]
    gemini = Gemini(stub.url)
    stub.answer = gemini.answer(gemini.says(None, "A cloud."))
    gemini.client.models.generate_content(model="m", contents=contents)

    where = {"session": "chat", "format": "gemini"}
    with memactor.open(":memory:") as memory:
        memory.add_messages(
            "team", messages=contents, system=[SYSTEM, types.Part(text="!")], **where
        )
        history = memory.history("team", **where)
        assert history.messages == in_one_spelling(stub.asked["contents"])
        assert history.system == {"parts": [{"text": SYSTEM}, {"text": "!"}]}
        counted = memory.context("team", budget=9000, tools=[weather], **where).tokens
        assert counted > memory.context("team", budget=9000, **where).tokens


def test_what_an_sdk_keeps_to_itself_is_not_stored():
    parsed = anthropic.types.ParsedTextBlock[dict](type="text", text="{}", parsed_output={})
    messages = [{"role": "user", "content": "Go."}, {"role": "assistant", "content": [parsed]}]
    with memactor.open(":memory:") as memory:
        unset = {"system": anthropic.omit, "tools": anthropic.NOT_GIVEN}
        prompt = memory.sync(
            "team", session="chat", format="anthropic", budget=900, messages=messages, **unset
        )
    assert prompt.messages[1]["content"] == [{"type": "text", "text": "{}"}]
    assert prompt.system is None
