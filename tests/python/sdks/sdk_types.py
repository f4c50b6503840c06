"""Walks the providers' SDK types, to make examples of them and to validate JSON against them."""

import collections.abc
import enum
import functools
import json
import operator
import types
import typing
from dataclasses import dataclass
from typing import NotRequired, Required, get_args, get_origin

import anthropic.types
import anthropic.types.beta
import openai.types.chat
import openai.types.responses
import pydantic
import typing_extensions
from google.genai import types as gemini
from typing_extensions import TypedDict, is_typeddict

MESSAGE_TYPES = {
    "openai": openai.types.chat.ChatCompletionMessageParam,
    "openai_responses": openai.types.responses.ResponseInputItemParam,
    "anthropic": anthropic.types.MessageParam,
    "anthropic_beta": anthropic.types.beta.BetaMessageParam,
    "gemini": gemini.Content,
}
LISTS = (list, collections.abc.Iterable, collections.abc.Sequence)
LITERALS = (typing.Literal, typing_extensions.Literal)
WRAPPERS = (Required, NotRequired, typing.Annotated)
CACHE_MARKS = ("cache_control", "prompt_cache_breakpoint")
# These hold tool definitions, which come in dozens of kinds and are neither blocks nor items.
DEFINITIONS = ("definition", "tools")


@dataclass(frozen=True)
class Slot:
    """A place in an example for any value of a plain type."""

    kind: type


@dataclass(frozen=True)
class Choice:
    values: tuple


def is_a(kind, base):
    return get_origin(kind) is None and isinstance(kind, type) and issubclass(kind, base)


def is_record(kind):
    return is_typeddict(kind) or is_a(kind, pydantic.BaseModel)


def members(kind):
    """The JSON alternatives of a type: no files, and no response objects in place of dicts."""
    origin = get_origin(kind)
    if origin in WRAPPERS:
        return members(get_args(kind)[0])
    if origin in (typing.Union, types.UnionType):
        return [member for each in get_args(kind) for member in members(each)]
    if is_a(kind, (openai.BaseModel, anthropic.BaseModel)) or origin is typing.IO:
        return []
    return [] if (origin or kind).__name__ == "PathLike" else [kind]


@functools.cache
def fields(record):
    """The type of each field by its name in JSON, and whether it is required."""
    if not is_typeddict(record):
        # Google's types call every field optional, though the service needs most of them.
        return {field.alias: (field.annotation, True) for field in record.model_fields.values()}
    hints = typing_extensions.get_type_hints(record, include_extras=True)
    return {name: (kind, get_origin(kind) is Required) for name, kind in hints.items()}


def examples(kind, within=()):
    """Templates that between them take every branch of the unions under `kind`."""
    return [each for member in members(kind) for each in member_examples(member, within)]


def member_examples(kind, within):
    origin, arguments = get_origin(kind), get_args(kind)
    if kind is types.NoneType or kind in within:
        return []
    if is_record(kind):
        return record_examples(kind, (*within, kind))
    if origin in LISTS:
        return [[each] for each in examples(arguments[0], within)]
    if origin in LITERALS:
        return [arguments[0] if len(arguments) == 1 else Choice(arguments)]
    if is_a(kind, enum.Enum):
        return [Choice(tuple(each.value for each in kind))]
    if origin is dict and is_record(arguments[1]):
        return [{"some_key": each} for each in examples(arguments[1], within)]
    if origin is dict or kind in (object, typing.Any):
        return [Slot(dict)]
    return [Slot(kind)]


def record_examples(record, within):
    """The required fields alone, then all fields as often as the widest of them needs."""
    options = {
        name: found[:2] if name in DEFINITIONS else found
        for name, (kind, _) in fields(record).items()
        if name not in CACHE_MARKS and (found := examples(kind, within))
    }
    full = [
        {name: found[index % len(found)] for name, found in options.items()}
        for index in range(max(map(len, options.values()), default=1))
    ]
    least = {name: value for name, value in full[0].items() if fields(record)[name][1]}
    return full if least in (full[0], {}) else [least, *full]


@functools.cache
def eager(kind):
    """`kind` with lists for its Iterables, whose elements pydantic checks only when read."""
    return functools.reduce(operator.or_, map(eager_member, members(kind)))


def eager_member(kind):
    if get_origin(kind) in LISTS:
        return list[eager(get_args(kind)[0])]
    if get_origin(kind) is dict:
        return dict[str, eager(get_args(kind)[1])]
    if not is_typeddict(kind):
        return kind
    copied = {
        name: (Required if required else NotRequired)[eager(field)]
        for name, (field, required) in fields(kind).items()
    }
    return pydantic.with_config(extra="forbid", strict=True)(TypedDict(kind.__name__, copied))


@functools.cache
def adapter(kind):
    return pydantic.TypeAdapter(eager(kind))


def is_valid(kind, value):
    return is_valid_json(kind, json.dumps(value))


@functools.lru_cache(maxsize=4096)
def is_valid_json(kind, text):
    try:
        adapter(kind).validate_json(text)
    except pydantic.ValidationError:
        return False
    return True
