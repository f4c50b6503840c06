"""Writes the package's signatures and result classes from the operation table.

Run it with `./dev generate-python`.
"""

import importlib.machinery
import importlib.util
import keyword
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).parent / "memactor"
NOTICE = "Written by `./dev generate-python`; do not edit."
SCALARS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool"}

Schema = dict[str, Any]


def operation_table() -> list[Schema]:
    """Loads the compiled part alone, since the rest of the package needs what is written here."""
    spec = importlib.machinery.PathFinder.find_spec("memactor._native", [str(PACKAGE)])
    if spec is None or spec.loader is None:
        raise SystemExit("the compiled part of the package has not been built")
    native = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(native)
    return list(native.operations())


def camel(name: str) -> str:
    return name.title().replace("_", "")


def kinds(schema: Schema) -> list[str]:
    given = schema.get("type", [])
    return [each for each in ([given] if isinstance(given, str) else given) if each != "null"]


def block(header: str, lines: list[str]) -> str:
    return f"\n\n{header}:\n" + "".join(f"    {line}\n" for line in lines or ["pass"])


def reply_type(schema: Schema, classes: dict[str, str], name: str | None = None) -> str:
    """The annotation for `schema`. Each class that it needs is added to `classes`."""
    if "properties" in schema:
        name = name or camel(schema["title"])
        lines = []
        for field, inner in schema["properties"].items():
            annotation = reply_type(inner, classes)
            certain = field in schema["required"] or "default" in inner
            if not (certain or annotation.startswith(("list", "dict", "Any"))):
                annotation += " | None"
            lines.append(f"{field}{'_' * keyword.iskeyword(field)}: {annotation}")
        classes[name] = block(f"class {name}(Result)", lines)
        return name
    if "items" in schema:
        return f"list[{reply_type(schema['items'], classes)}]"
    if "format" in schema:
        return "str"
    return " | ".join(SCALARS.get(each, "dict[str, Any]") for each in kinds(schema)) or "Any"


def request_type(field: str, schema: Schema) -> str:
    if field in ("messages", "tools"):
        return "Sequence[Any]"
    if field == "vector":
        return "_Vector"
    if "items" in schema:
        return f"Sequence[{request_type('', schema['items'])}]"
    if "format" in schema:
        return "_Time"
    return " | ".join(SCALARS.get(each, "_Object") for each in kinds(schema)) or "Any"


def request_fields(op: Schema) -> list[str]:
    lines = []
    for field, schema in op["request"]["properties"].items():
        annotation = request_type(field, schema)
        if (op["name"], field) == ("backup", "to"):
            annotation = "str | os.PathLike[str]"
        if field in op["request"]["required"]:
            annotation = f"Required[{annotation}]"
        elif annotation != "Any":
            annotation += " | None"
        if field != "bank":
            lines.append(f"{field}: {annotation}")
    return lines


def method(op: Schema, prefix: str, wait: str) -> str:
    name, stem = op["name"], camel(op["name"])
    banked = "bank" in op["request"]["properties"]
    bank, passed = ("bank: _Bank = None, ", "bank") if banked else ("", "None")
    return (
        f"\n    {prefix}def {name}(self, {bank}**fields: Unpack[{stem}]) -> r.{stem}Reply:\n"
        f'        """{op["summary"]}."""\n'
        f'        return r.{stem}Reply({wait}self._run("{name}", {passed}, fields))\n'
    )


def results_module(table: list[Schema]) -> str:
    classes: dict[str, str] = {}
    for op in table:
        reply_type(op["reply"], classes, f"{camel(op['name'])}Reply")
    return (
        f'"""The classes of replies and of their parts. {NOTICE}"""\n\n'
        "from typing import Any\n\nfrom memactor._result import Result\n"
    ) + "".join(classes.values())


def operations_module(table: list[Schema]) -> str:
    fields = {camel(op["name"]): request_fields(op) for op in table}
    common = [line for line in fields["Get"] if all(line in each for each in fields.values())]
    filters = [line for line in fields["Get"] if line in fields["List"]]
    bases = {"TypedDict": [], "_Call": common, "_Filters": filters}

    text = (
        f'"""One method for each operation. {NOTICE}"""\n\n'
        "# ruff: noqa: E501\n# fmt: off\n\n"
        "import datetime\nimport os\nfrom collections.abc import Iterable, Mapping, Sequence\n"
        "from typing import Any, Required, TypedDict, Unpack\n\n"
        "from memactor import results as r\nfrom memactor._result import Result\n\n"
        "_Bank = str | None\n_Object = Mapping[str, Any] | Result\n"
        "_Time = str | float | datetime.datetime\n_Vector = Iterable[float]\n"
    )
    for name, lines in [*list(bases.items())[1:], *fields.items()]:
        base = [b for b, held in bases.items() if b != name and set(held) <= set(lines)][-1]
        own = [line for line in lines if line not in bases[base]]
        text += block(f"class {name}({base}, total=False)", own)
    for name, prefix, wait in (("Operations", "", ""), ("AsyncOperations", "async ", "await ")):
        run = f"{prefix}def _run(self, op: str, bank: _Bank, fields: Any) -> dict[str, Any]:"
        text += block(f"class {name}", [run, "    raise NotImplementedError"])
        text += "".join(method(op, prefix, wait) for op in table)
    return text


def modules(table: list[Schema]) -> dict[Path, str]:
    return {
        PACKAGE / "results.py": results_module(table),
        PACKAGE / "_operations.py": operations_module(table),
    }


if __name__ == "__main__":
    for path, text in modules(operation_table()).items():
        path.write_text(text)
