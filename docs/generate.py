"""Writes the reference of operations from the operation table.

Run it with `./dev generate-python`. The table describes a field by its name alone, so
`operations.toml` says what a field means in one struct, and where to read more of an operation.
"""

import json
import runpy
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

DOCS = Path(__file__).resolve().parent
PAGE = DOCS / "reference/operations.md"

Schema = dict[str, Any]
Wording = dict[str, dict[str, str]]

OPENING = """\
<!-- Written by `./dev generate-python` from the operation table and docs/operations.toml. -->

# Operations

[C++](cpp.md), [Python](python.md), the [command line](cli.md), [HTTP](server.md) and [MCP](mcp.md)
use the same names for operations and fields. [Calls](calls.md) has the rules that they share.

- A field in **bold** is required in a request, and always present in a reply.
- Every request also takes the [call options](#call-options).
- *Needs* is the least [role](trust.md#rights) that a caller must have.
- *Repeat* says whether you may [send the call again](calls.md#receipts-and-keys) when it got no
  answer.
"""

ROLES = {
    "none": "no role",
    "read": "`read`",
    "write": "`write`",
    "admin": "`admin`",
    "owner": "the store's owner",
}
REPEATS = {"always": "safe", "with_key": "safe with a `key`", "never": "not safe"}
SCALARS = {"string": "text"}


@dataclass(frozen=True)
class Group:
    """Fields that many structs have, side by side with their own."""

    title: str
    fields: str
    in_request: bool = True

    @property
    def heading(self) -> str:
        return self.title.replace("_", " ").capitalize()

    def is_in(self, struct: Schema, in_request: bool) -> bool:
        return in_request == self.in_request and {*self.fields.split()} <= {*struct["properties"]}


CALL = Group("call_options", "agent cycle key timeout_ms traceparent")
GROUPS = (
    CALL,
    Group(
        "item_fields",
        "source trust sensitivity time expires_at confidence derived_from session tags metadata "
        "pinned vector external_id",
    ),
    Group(
        "filters",
        "min_trust max_sensitivity source session kind tags tier since until max_age_seconds "
        "min_confidence at include_superseded redact redaction_text where any_tags author role "
        "include_hidden mask_secrets",
    ),
    Group(
        "prompt_options",
        "format tools query facts facts_in policy freshness_half_life_seconds recall",
    ),
    Group("receipt", "transaction seq hash", in_request=False),
)


def link(name: str) -> str:
    return f"[`{name}`](#{name})"


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(c.replace('|', '&#124;') for c in row)} |" for row in lines)


def type_of(schema: Schema) -> str:
    given = schema.get("type", [])
    kinds = [given] if isinstance(given, str) else given
    if "properties" in schema:
        names = [link(schema["title"])]
    elif "items" in schema:
        names = [f"list of {type_of(schema['items'])}"]
    elif "enum" in schema:
        names = [", ".join(f"`{each}`" for each in schema["enum"] if each is not None)]
    elif schema.get("format") == "date-time":
        names = ["time"]
    else:
        names = [SCALARS.get(kind, kind) for kind in kinds if kind != "null"] or ["JSON"]
    return " or ".join(names + ["null"] * ("null" in kinds))


def default_of(schema: Schema) -> str:
    value = schema.get("default", "")
    if value == "":
        return ""
    return f"`{value if isinstance(value, str) else json.dumps(value).removesuffix('.0')}`"


def nested(struct: Schema) -> Iterator[Schema]:
    """The structs within this one, at any depth."""
    for schema in struct["properties"].values():
        while "items" in schema:
            schema = schema["items"]
        if "properties" in schema:
            yield schema
            yield from nested(schema)


class Reference:
    def __init__(self, operations: list[Schema], wording: Wording) -> None:
        self.operations = sorted(operations, key=lambda op: op["name"])
        self.wording = wording
        self.unused = {(title, name) for title, names in wording.items() for name in names}
        # Each struct, and whether it is part of a request. One that goes both ways counts as such.
        self.outer = [(op["reply"], False) for op in operations]
        self.outer += [(op["request"], True) for op in operations]
        self.inner = {
            each["title"]: (each, side) for outer, side in self.outer for each in nested(outer)
        }

    def said(self, title: str, name: str) -> str:
        self.unused.discard((title, name))
        return self.wording.get(title, {}).get(name, "")

    def fields(self, title: str, struct: Schema, in_request: bool, groups: list[Group]) -> str:
        grouped = {name for group in groups for name in group.fields.split()}
        rows = []
        for name, schema in struct["properties"].items():
            own = self.said(title, name)
            if name in grouped and not own:
                continue
            label = f"**`{name}`**" if name in struct["required"] else f"`{name}`"
            meaning = own or schema.get("description") or self.said("any", name)
            rows.append([label, type_of(schema), *[default_of(schema)] * in_request, meaning])
        header = ["Field", "Type", *["Default"] * in_request, "Meaning"]
        return table(header, rows) if rows else ""

    def struct(self, lead: str, struct: Schema, in_request: bool) -> list[str]:
        groups = [group for group in GROUPS if group.is_in(struct, in_request)]
        own = self.fields(struct["title"], struct, in_request, groups)
        parts = [
            f"the [{group.heading.lower()}](#{group.title.replace('_', '-')})"
            for group in groups
            if group != CALL
        ]
        if own:
            parts.append("these fields")
        *most, last = parts or ["no fields of its own"]
        listed = f"{', '.join(most)} and {last}" if most else last
        return [f"{lead} has {listed}:", own] if own else [f"{lead} has {listed}."]

    def operation(self, op: Schema) -> list[str]:
        reply = op["reply"]
        return [
            f"### {op['name']}",
            f"{op['summary']}. {self.said('operations', op['name'])}".strip(),
            f"Needs: {ROLES[op['role']]}. Repeat: {REPEATS[op['repeat']]}.",
            *self.struct("The request", op["request"], in_request=True),
            *(
                [f"The reply is a {link(reply['title'])}."]
                if reply["title"] in self.inner
                else self.struct("The reply", reply, in_request=False)
            ),
        ]

    def group(self, group: Group) -> list[str]:
        holders = [each for each, side in self.outer if group.is_in(each, side)]
        if not holders:
            raise ValueError(f"no operation has all the fields of the group {group.title}")
        shared = {name: holders[0]["properties"][name] for name in group.fields.split()}
        struct = {"properties": shared, "required": holders[0]["required"]}
        return [f"### {group.heading}", self.fields(group.title, struct, group.in_request, [])]

    def text(self) -> str:
        index = [
            [link(op["name"]), op["summary"], ROLES[op["role"]], REPEATS[op["repeat"]]]
            for op in self.operations
        ]
        parts = [OPENING.rstrip(), table(["Operation", "Does", "Needs", "Repeat"], index)]
        parts.append("## Each operation")
        for op in self.operations:
            parts += self.operation(op)
        parts.append("## Shared fields")
        for group in GROUPS:
            parts += self.group(group)
        parts.append("## Structs")
        for title, (struct, in_request) in sorted(self.inner.items()):
            parts += [f"### {title}", *self.struct("It", struct, in_request)]
        if self.unused:
            names = ", ".join(sorted(map(".".join, self.unused)))
            raise ValueError(f"operations.toml describes what the table does not need: {names}")
        return "\n\n".join(parts) + "\n"


def page(operations: list[Schema]) -> str:
    return Reference(operations, tomllib.loads((DOCS / "operations.toml").read_text())).text()


if __name__ == "__main__":
    operation_table = runpy.run_path(str(DOCS.parent / "python/generate.py"))["operation_table"]
    PAGE.write_text(page(operation_table()))
