"""Which test answers for each block of the manual.

A new `sh`, `cpp` or `yaml` block is run with no change here, and a bare block after an `sh` one is
compared with what that prints. A `cpp` block must print what its `// prints:` comments say, and one
that uses CAF must be part of an example. If a page's commands need something first, see
`test_shell.py`.
"""

import re

from pages import BLOCKS

# The suites that run every block of these languages on these pages.
OTHER_SUITES = {
    ("docs/reference/adapters.md", "python"): "adapters/test_manual.py",
    ("docs/reference/memory-tool.md", "python"): "sdks/test_memory_tool.py",
    ("docs/reference/migrating.md", "sh"): "migration/test_migrating_page.py",
    ("docs/reference/mirrors.md", "python"): "mirrors/test_mirrors_page.py",
    ("docs/reference/python.md", "python"): "embed/test_manual.py",
    ("README.md", "ts"): "../../typescript/test/package.test.ts",
    ("docs/reference/memory-tool.md", "ts"): "../../typescript/test/package.test.ts",
    ("docs/reference/typescript.md", "ts"): "../../typescript/test/package.test.ts",
}

# Mathematics, by its first word.
FORMULAS = {
    ("docs/reference/cluster.md", "database_cores"),
    ("docs/reference/format.md", "hash[0]"),
    ("docs/reference/recall.md", "score"),
    ("docs/reference/trust.md", "current_confidence"),
    ("docs/reference/trust.md", "health"),
}

# This compiles the whole project again. The C++ test `package` installs the existing build instead.
RELEASE_BUILD = """cmake -S . -B build-release -G Ninja
cmake --build build-release
cmake --install build-release --prefix ~/.local
"""

DEV_COMMAND = re.compile(r"\./dev ([a-z-]+)(?: [a-z-]+)* *(?:#.*)?")


def claim(block):
    """The kind of test that takes the block, or None."""
    if (block.page, block.language) in OTHER_SUITES:
        return "other suite"
    after_commands = block.previous is not None and claim(block.previous) == "shell"
    match block.language:
        case "sh" if all(map(DEV_COMMAND.fullmatch, block.text.splitlines())):
            return "dev"
        case "sh" if block.text == RELEASE_BUILD:
            return "release build"
        case "sh":
            return "shell"
        case "cpp" if "caf::" in block.text:
            return "actor"
        case "cpp" | "cmake" | "yaml":
            return block.language
        case "mermaid":
            return "diagram"
        case "python" if block.page == "README.md":
            return "python"
        case "json" if block.text.startswith('{"mcpServers"'):
            return "mcp client"
        case "" if (block.page, block.text.partition(" ")[0]) in FORMULAS:
            return "formula"
        case "" | "json" if after_commands:
            return "output"
    return None


def claimed(kind):
    return [block for block in BLOCKS if claim(block) == kind]
