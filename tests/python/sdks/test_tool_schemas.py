"""The schemas of the MCP tools and of `tools` convert in each SDK, and offer only what works."""

import copy
import itertools
from types import SimpleNamespace

import anthropic
import openai.types.chat
import openai.types.responses
import pytest
from google.genai import _mcp_utils, types
from openai.lib._pydantic import _ensure_strict_json_schema
from sdk_types import is_valid

OPTIONS = ("--compact", "--allow-forget", "--notmemory-tools")
FLAGS = [flags for count in range(4) for flags in itertools.combinations(OPTIONS, count)]
TOOL_TYPES = {
    "openai": openai.types.chat.ChatCompletionToolParam,
    "openai_responses": openai.types.responses.FunctionToolParam,
    "anthropic": anthropic.types.ToolParam,
    "gemini": types.Tool,
}


class Mcp:
    def __init__(self, lines):
        self.lines, self.ids = lines, itertools.count()
        client = {"name": "test", "version": "1"}
        self.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        lines.tell({"jsonrpc": "2.0", "method": "notifications/initialized"})
        self.tools = self.ask("tools/list")["result"]["tools"]
        assert self.tools

    def ask(self, method, **params):
        request = {"jsonrpc": "2.0", "id": next(self.ids), "method": method, "params": params}
        return self.lines.ask(request)

    def call(self, name, arguments):
        return self.ask("tools/call", name=name, arguments=arguments)


@pytest.fixture(params=FLAGS, ids=lambda flags: " ".join(flags) or "plain")
def mcp(request, start):
    return Mcp(start("mcp", *request.param))


def schemas(schema, path):
    """`schema` and each schema inside it, with its path."""
    yield path, schema
    for name, each in schema.get("properties", {}).items():
        yield from schemas(each, f"{path}.{name}")
    for each in schema.get("anyOf", []):
        yield from schemas(each, path)
    if "items" in schema:
        yield from schemas(schema["items"], f"{path}[]")


def loosely_typed(schema, name):
    return [
        path
        for path, each in schemas(schema, name)
        if not (isinstance(each.get("type"), str) or (each.get("anyOf") and "type" not in each))
        or (each.get("type") == "array" and "items" not in each)
    ]


def convert_for_google(name, description, schema):
    tool = SimpleNamespace(name=name, description=description, inputSchema=schema)
    (converted,) = _mcp_utils.mcp_to_gemini_tool(tool).function_declarations
    declared = types.FunctionDeclaration(name=name, description=description, parameters=schema)
    for each in (converted, declared):
        assert set(each.parameters.properties or {}) == set(schema["properties"])
        assert set(each.parameters.required or []) == set(schema.get("required", []))


def convert_for_openai(name, description, schema):
    strict = copy.deepcopy(schema)
    _ensure_strict_json_schema(strict, path=(), root=strict)
    for parameters in (schema, strict):
        function = {"name": name, "description": description, "parameters": parameters}
        assert is_valid(TOOL_TYPES["openai"], {"type": "function", "function": function})
        flat = {"type": "function", "strict": parameters is strict, **function}
        assert is_valid(TOOL_TYPES["openai_responses"], flat)


def convert_for_anthropic(name, description, schema):
    for each in (schema, anthropic.transform_schema(schema)):
        tool = anthropic.beta_tool(
            lambda: "", name=name, description=description, input_schema=each
        )
        assert is_valid(TOOL_TYPES["anthropic"], tool.to_dict())
        assert set(each["properties"]) == set(schema["properties"])


CONVERSIONS = [convert_for_google, convert_for_openai, convert_for_anthropic]


@pytest.mark.parametrize("convert", CONVERSIONS)
def test_mcp_schemas_convert(convert, mcp):
    for tool in mcp.tools:
        convert(tool["name"], tool["description"], tool["inputSchema"])


def test_every_mcp_property_has_one_type_or_an_any_of(mcp):
    assert [p for tool in mcp.tools for p in loosely_typed(tool["inputSchema"], tool["name"])] == []


def least(schema, known, name=""):
    """The smallest value that `schema` allows, with what is `known` in place by name."""
    schema = schema.get("anyOf", [schema])[0]
    if name in known:
        return known[name]
    if schema.get("type") == "object":
        return {key: least(schema["properties"][key], known, key) for key in schema["required"]}
    if schema.get("type") == "array":
        return [least(schema["items"], known)]
    return schema.get("enum", ["tea"])[0]


def with_each_enum_value(schema, known):
    """Values of `schema` that between them hold every enum value inside it."""
    yield from schema.get("enum", [])
    for each in schema.get("anyOf", []):
        yield from with_each_enum_value(each, known)
    if "items" in schema:
        yield from ([value] for value in with_each_enum_value(schema["items"], known))
    for name, each in schema.get("properties", {}).items():
        for value in with_each_enum_value(each, known):
            yield {**least(schema, known), name: value}


def test_no_enum_value_that_mcp_offers_is_refused(mcp):
    def new_id():
        note = {"content": "Ada prefers tea"}
        if any(tool["name"] == "memory_append" for tool in mcp.tools):
            stored = mcp.call("memory_append", {"items": [note]})
            return stored["result"]["structuredContent"]["ids"][0]
        said = mcp.call("memory_save_note", note)["result"]["content"][0]["text"]
        return said.removeprefix("Saved as ").removesuffix(".")

    def fields_for(op, item_id):
        """One flat schema serves all kinds of write, so it cannot require what each needs."""
        if op in ("renew_claim", "release_claim"):
            return {"claim": mcp.call("memory_claim", {})["result"]["structuredContent"]["claim"]}
        return {
            "save_note": {"content": "tea"},
            "append": {"items": [{"content": "tea"}]},
            "set_fact": {"subject": "ada", "name": "drink", "value": "tea"},
            "revise": {"id": item_id, "content": "Ada prefers green tea"},
        }.get(op, {"ids": [item_id]})

    refused = []
    for tool in mcp.tools:
        for arguments in with_each_enum_value(tool["inputSchema"], {}):
            # The call before may have revised or erased its item.
            item_id = new_id()
            if "id" in arguments:
                arguments["id"] = item_id
            for write in arguments.get("writes", []):
                if len(write) == 1:
                    write.update(fields_for(write["op"], item_id))
                    assert set(write) <= set(
                        tool["inputSchema"]["properties"]["writes"]["items"]["properties"]
                    )
                else:
                    # The value is one of those within `items`.
                    write["op"] = "append"
            if "matching" in arguments:
                # A bound that leaves nothing out is no selection by itself.
                arguments["matching"]["pattern"] = "tea"
            reply = mcp.call(tool["name"], arguments)
            if "error" in reply or reply["result"].get("isError"):
                said = reply.get("error") or reply["result"]["content"][0]["text"]
                # A filter that hides the stored item has been accepted.
                if not ("id" in arguments and "not_found" in str(said)):
                    refused.append((tool["name"], arguments, said))
    assert refused == []


def functions(definitions):
    """The name, the description and the schema of each tool, in any format."""
    for definition in definitions:
        for each in definition.get(
            "functionDeclarations", [definition.get("function", definition)]
        ):
            yield each["name"], each["description"], each.get("parameters") or each["input_schema"]


@pytest.mark.parametrize("format", TOOL_TYPES)
def test_the_definitions_of_tools_are_valid_and_convert(format, batch):
    definitions = batch.call("tools", format=format)["tools"]
    assert definitions and [d for d in definitions if not is_valid(TOOL_TYPES[format], d)] == []
    for name, description, schema in functions(definitions):
        assert loosely_typed(schema, name) == []
        for convert in CONVERSIONS:
            convert(name, description, schema)
        for arguments in with_each_enum_value(schema, {}):
            batch.call("run_tool", bank="team", name=name, arguments=arguments)
