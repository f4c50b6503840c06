"""Builds conversations around every block and item type of each SDK.

A `Case` is a template for one block, or for a call and its result. A type that is not named here
is taken for something that the model said, and is paired with a result by the providers' naming.
"""

import itertools
from dataclasses import dataclass

from google.genai import types as gemini
from pydantic.alias_generators import to_snake
from sdk_types import MESSAGE_TYPES, Slot, examples, fields

FAULTS = ("no_result", "no_call", "same_id", "blank", "cache_marks")


@dataclass
class Case:
    name: str
    block: dict
    result: dict | None = None


def paired(name, calls, results):
    """Cases in which each of `calls` and each of `results` appears."""
    count = max(len(calls), len(results))
    return [Case(name, calls[n % len(calls)], results[n % len(results)]) for n in range(count)]


def grouped(templates, key):
    groups = {}
    for each in templates:
        if each not in (group := groups.setdefault(key(each), [])):
            group.append(each)
    return groups


def without(template, *names):
    return {name: value for name, value in template.items() if name not in names}


def remaining(calls, results, fault):
    return ([] if fault == "no_call" else calls) + ([] if fault == "no_result" else results)


def in_parallel(filler, fault):
    """Whether a call gets a plain second one beside it, which is always answered."""
    return fault != "no_call" and filler.random.random() < 0.3


class Provider:
    """Writes histories for one SDK. `name` is a key of MESSAGE_TYPES."""

    name = format = ""
    # Ids that this provider takes and another does not.
    id_stems = ("call",)

    def __init__(self):
        self.cases = list(self.find_cases())

    def user(self, text):
        return {"role": "user", "content": text}

    def assistant(self, text):
        return {"role": "assistant", "content": text}

    def call_id(self, filler, fault):
        if fault == "same_id":
            return "call_0"
        return filler.word(filler.random.choice(self.id_stems))

    def history(self, cases, filler, faults=(), ending="question"):
        """One turn for each case. It ends with a `question`, or `open` before the last answer."""
        messages = []
        for case, fault in itertools.zip_longest(cases, faults):
            question = filler.text()
            messages += self.turn(case, question, filler, fault)
        if ending == "open":
            return self.before_the_answer(messages), question
        question = filler.text()
        return [*messages, self.user(question)], question

    def before_the_answer(self, messages):
        return messages[:-1]


class Chat(Provider):
    name = format = "openai"
    id_stems = ("call", "functions.lookup:0")

    def find_cases(self):
        by_role = grouped(examples(MESSAGE_TYPES[self.name]), lambda each: each["role"])
        tool, function = by_role.pop("tool"), by_role.pop("function")
        said = by_role.pop("assistant")
        calls = [without(each, "function_call") for each in said if "tool_calls" in each]
        alone = [
            {"role": "assistant", name: value}
            for each in said
            for name, value in without(each, "role", "name").items()
        ]
        for name, group in grouped(alone, lambda each: list(each)[1]).items():
            if name == "tool_calls":
                yield from paired(name, group + calls, tool)
            elif name == "function_call":
                yield from paired(name, group, function)
            else:
                yield from (Case(name, each) for each in group)
        yield from (Case(role, each) for role, group in by_role.items() for each in group)

    def turn(self, case, question, filler, fault):
        asked, block = self.user([{"type": "text", "text": question}]), filler.fill(case.block)
        answer = self.assistant(filler.text())
        if fault == "cache_marks":
            asked["content"][0]["prompt_cache_breakpoint"] = {"mode": "explicit"}
        if fault == "blank":
            answer["tool_calls"] = []
        if block["role"] == "user":
            if isinstance(block["content"], list):
                asked["content"] += block["content"]
            return [{**block, **asked}, answer]
        if block["role"] != "assistant":
            return [asked, block, answer]
        if not case.result:
            return [asked, block, self.user(filler.text() + " " + question), answer]
        result = filler.fill(case.result)
        if "tool_calls" in block:
            block["tool_calls"][0]["id"] = result["tool_call_id"] = self.call_id(filler, fault)
        else:
            result["name"] = block["function_call"]["name"]
        steps = remaining([block], [result], fault)
        if "tool_calls" in block and in_parallel(filler, fault):
            other = filler.word("call")
            function = {"name": "other", "arguments": "{}"}
            block["tool_calls"].append({"id": other, "type": "function", "function": function})
            steps.append({"role": "tool", "tool_call_id": other, "content": filler.text()})
        return [asked, *steps, answer]


class Responses(Provider):
    name = format = "openai_responses"
    id_stems = ("call", "call_" + "7c" * 24)

    def find_cases(self):
        # Any other caller names a program that the history would have to hold.
        items = [
            {**each, "caller": {"type": "direct"}} if "caller" in each else each
            for each in examples(MESSAGE_TYPES[self.name])
        ]
        by_type = grouped(items, lambda each: each.get("type", "untyped"))
        for name in list(by_type):
            stems = (name, name.removesuffix("_call"))
            names = [f"{stem}_output" for stem in stems] + [name.replace("_request", "_response")]
            for result in names:
                if result != name and result in by_type:
                    yield from paired(name, by_type.pop(name), by_type.pop(result))
        yield from (Case(name, each) for name, group in by_type.items() for each in group)

    def history(self, cases, filler, faults=(), ending="question"):
        messages, question = super().history(cases, filler, faults, ending)
        # It must be the final item.
        triggers = [each for each in messages if each.get("type") == "compaction_trigger"]
        return [each for each in messages if each not in triggers] + triggers[:1], question

    def turn(self, case, question, filler, fault):
        asked = self.user([{"type": "input_text", "text": question}])
        block, answer = filler.fill(case.block), self.assistant(filler.text())
        if fault == "cache_marks":
            asked["content"][0]["prompt_cache_breakpoint"] = {"mode": "explicit"}
        if block.get("role") == "user":
            if isinstance(block["content"], list):
                asked["content"] += block["content"]
            return [{**block, **asked}, answer]
        if block.get("role") == "assistant" and "id" not in block:
            # The type allows input parts here, but the service does not.
            block["content"] = filler.text()
        if case.name == "reasoning":
            return [asked, block] if fault == "no_result" else [asked, block, answer]
        if not case.result:
            return [asked, without(block, "approval_request_id"), answer]
        result = filler.fill(case.result)
        self.link(block, result, self.call_id(filler, fault))
        thought = {"type": "reasoning", "id": filler.word("rs"), "summary": []}
        thought["encrypted_content"] = filler.signature()
        calls = [thought, block] if filler.random.random() < 0.5 else [block]
        if not in_parallel(filler, fault):
            return [asked, *remaining(calls, [result], fault), answer]
        other = {"call_id": filler.word("call")}
        calls.append({"type": "function_call", "name": "other", "arguments": "{}", **other})
        output = {"type": "function_call_output", "output": filler.text(), **other}
        return [asked, *remaining(calls, [result], fault), output, answer]

    def before_the_answer(self, messages):
        return messages if messages[-2].get("type") == "reasoning" else messages[:-1]

    def link(self, call, result, call_id):
        if "approval_request_id" in result:
            result["approval_request_id"] = call["id"]
            return
        call["call_id"] = call_id
        result["id" if result["type"] == "local_shell_call_output" else "call_id"] = call_id
        if "execution" in call:
            result["execution"] = call["execution"]
        else:
            result.pop("execution", None)


class Claude(Provider):
    name = format = "anthropic"
    id_stems = ("toolu", "toolu_" + "7c" * 26)
    from_the_user = ("image", "document", "search_result", "container_upload")

    def find_cases(self):
        messages = examples(MESSAGE_TYPES[self.name])
        system = [each for each in messages if each["role"] == "system" and "content" in each]
        yield from (Case("system", each) for each in system)
        if "output_config" in system[-1]:
            yield Case("system", {"role": "system", "output_config": system[-1]["output_config"]})
        blocks = [each["content"][0] for each in messages if isinstance(each.get("content"), list)]
        blocks = [
            {**each, "caller": {"type": "direct"}} if "caller" in each else each for each in blocks
        ]
        by_type = grouped(blocks, lambda each: each["type"])
        for each in system:
            if isinstance(each["content"], list) and each["content"][0]["type"] != "text":
                by_type.pop(each["content"][0]["type"], None)
        server_calls = by_type.pop("server_tool_use")
        for name in [name for name in by_type if name.endswith("tool_result")]:
            calls = by_type.pop(name.replace("_result", "_use"), None)
            results = by_type.pop(name)
            if not calls:
                stem = name.removesuffix("_tool_result")
                tool = next(
                    each for each in server_calls[0]["name"].values if each.startswith(stem)
                )
                calls = [{**each, "name": tool} for each in server_calls]
            yield from paired(name, calls, results)
        yield from (Case(name, each) for name, group in by_type.items() for each in group)

    def turn(self, case, question, filler, fault):
        asked, block = self.user([{"type": "text", "text": question}]), filler.fill(case.block)
        answer = self.assistant([{"type": "text", "text": filler.text()}])
        if fault == "cache_marks":
            for message in (asked, answer):
                message["content"][0]["cache_control"] = {"type": "ephemeral"}
        if fault == "blank":
            answer["content"].insert(0, {"type": "text", "text": "\n\n"})
        if case.name == "system":
            return [asked, block, answer]
        if case.name in self.from_the_user:
            asked["content"].append(block)
            return [asked, answer]
        if case.name == "tool_result":
            return [asked, *self.tool_round(block, case.result, filler, fault), answer]
        blocks = [block]
        if case.result:
            block["id"] = filler.word("mcptoolu" if "server_name" in block else "srvtoolu")
            result = {**filler.fill(case.result), "tool_use_id": block["id"]}
            blocks = remaining(blocks, [result], fault)
        answer["content"][:0] = blocks
        return [asked, answer]

    def before_the_answer(self, messages):
        """A turn of several blocks is cut after its last but one, as when the server pauses."""
        *earlier, last = messages
        blocks = last["content"][:-1]
        paused = blocks and blocks[-1]["type"].endswith(("tool_use", "tool_result"))
        return [*earlier, self.assistant(blocks)] if paused else earlier

    def tool_round(self, call, template, filler, fault):
        call["id"] = self.call_id(filler, fault)
        result = {**filler.fill(template), "tool_use_id": call["id"]}
        result.pop(filler.random.choice(["status", "is_error"]), None)
        result.pop("toolset_name", None)
        if "toolset_name" in call:
            result["toolset_name"] = call["toolset_name"]
        results = [self.user([result])]
        if result.get("status") == "running":
            last = {**result, "status": "completed", "content": filler.text()}
            results += [self.assistant(filler.text()), self.user([last])]
        thought = {"type": "thinking", "thinking": "Look.", "signature": filler.signature()}
        said = [thought, call] if filler.random.random() < 0.5 else [call]
        if not in_parallel(filler, fault):
            return remaining([self.assistant(said)], results, fault)
        other = filler.word("toolu")
        said.append({"type": "tool_use", "id": other, "name": "other", "input": {}})
        output = {"type": "tool_result", "tool_use_id": other, "content": filler.text()}
        if fault == "no_result":
            return [self.assistant(said), self.user([output])]
        results[0]["content"].append(output)
        return [self.assistant(said), *results]


class ClaudeBeta(Claude):
    name = "anthropic_beta"


class Gemini(Provider):
    name = format = "gemini"
    id_stems = ("call", "lookup/0." + "7c" * 24)
    results = (
        ("functionCall", "functionResponse"),
        ("toolCall", "toolResponse"),
        ("executableCode", "codeExecutionResult"),
    )

    def user(self, text):
        return {"role": "user", "parts": [{"text": text}]}

    def assistant(self, text):
        return {"role": "model", "parts": [{"text": text}]}

    def find_cases(self):
        # The fields for streaming belong to the Live API.
        streaming = ("partialArgs", "willContinue", "scheduling")
        parts = {
            key: [
                {key: without(each, *streaming) if isinstance(each, dict) else each}
                for each in examples(kind)
            ]
            for key, (kind, _) in fields(gemini.Part).items()
        }
        calls, results = parts["functionCall"], parts["functionResponse"]
        calls.append({"functionCall": without(calls[0]["functionCall"], "id")})
        (response,) = results.pop().values()
        results.append({"functionResponse": without(response, "parts")})
        for key, media in response["parts"][0].items():
            results.append({"functionResponse": {**response, "parts": [{key: media}]}})
        for call, result in self.results:
            yield from paired(call, parts.pop(call), parts.pop(result))
        for key, group in parts.items():
            if key.startswith(("thought", "speech", "part")):
                carrier = {"text": Slot(str)}
            elif key.startswith("media") or key.endswith("Metadata"):
                carrier = parts["inlineData"][0]
            else:
                carrier = {}
            yield from (Case(key, {**carrier, **each}) for each in group)

    def turn(self, case, question, filler, fault):
        asked, part = self.user(question), filler.fill(case.block)
        answer = self.assistant(filler.text())
        if fault == "blank":
            answer["parts"].insert(0, {"text": ""})
        if "thought" in part:
            part["thought"] = True
        steps = []
        if case.result:
            result = filler.fill(case.result)
            (call,), (response,) = part.values(), result.values()
            response.pop("id")
            if "id" in call:
                call["id"] = self.call_id(filler, fault)
            response.update({key: call[key] for key in ("id", "name", "toolType") if key in call})
            part["thoughtSignature"] = filler.signature()
            if case.name == "functionCall":
                steps = self.tool_round(part, result, filler, fault)
            else:
                answer["parts"][:0] = remaining([part], [result], fault)
        elif "inlineData" in part or "fileData" in part:
            asked["parts"].append(part)
        else:
            answer["parts"].insert(0, part)
        if fault == "blank":
            steps.append({"role": "model"})
        return [asked, *steps, answer]

    def tool_round(self, call, result, filler, fault):
        said, told = {"role": "model", "parts": [call]}, {"role": "user", "parts": [result]}
        if not in_parallel(filler, fault):
            return remaining([said], [told], fault)
        name = filler.word("other")
        said["parts"].append({"functionCall": {"name": name, "args": {}}})
        output = {"functionResponse": {"name": name, "response": {"output": filler.text()}}}
        told["parts"] = [*remaining([], [result], fault), output]
        return [said, told]


class GeminiSnakeCase(Gemini):
    """As `model_dump` spells it."""

    def history(self, *arguments, **options):
        messages, question = super().history(*arguments, **options)
        return in_snake_case(messages), question


def in_snake_case(value):
    if isinstance(value, dict):
        return {to_snake(key): in_snake_case(each) for key, each in value.items()}
    return [in_snake_case(each) for each in value] if isinstance(value, list) else value


PROVIDERS = (Chat, Responses, Claude, ClaudeBeta, Gemini, GeminiSnakeCase)
