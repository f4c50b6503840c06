import asyncio
import os
import subprocess
import sys
from pathlib import Path

import pytest
import rattler
from developer import Developer

CLIENTS = ["@openai/codex@0.177.3", "opencode-ai@1.19.5"]
TYPES = [
    "@anthropic-ai/claude-agent-sdk@0.3.358",
    "@opencode-ai/plugin@1.19.3",
    "@types/node@22.20.8",
    "typescript@5.9.3",
]


@pytest.fixture
def developer(program, tmp_path):
    return Developer(program, tmp_path / "home")


async def install_node(folder):
    system = rattler.VirtualPackage.detect()
    packages = await rattler.solve(["conda-forge"], ["nodejs=22"], virtual_packages=system)
    await rattler.install(packages, folder, show_progress=False)


@pytest.fixture(scope="session")
def node():
    """The folder of `node` and `npm`. Debian 12's are too old, so these are conda-forge's."""
    folder = Path(sys.prefix) / "node"
    if not (folder / "bin/npm").exists():
        asyncio.run(install_node(folder))
    return folder / "bin"


def npm_install(node, name, packages, *flags):
    """Into the suite's environment, and again only when the list changes."""
    folder = Path(sys.prefix) / name
    record = folder / "installed.txt"
    if not record.exists() or record.read_text().split() != packages:
        subprocess.run(
            ["npm", "install", "--no-audit", "--no-fund", "--prefix", folder, *flags, *packages],
            check=True,
            env={**os.environ, "PATH": f"{node}:{os.environ['PATH']}"},
        )
        record.write_text("\n".join(packages))
    return folder


@pytest.fixture(scope="session")
def client_path(node):
    """What to put on PATH for `codex` and `opencode`."""
    return f"{npm_install(node, 'clients', CLIENTS)}/node_modules/.bin:{node}"


@pytest.fixture(scope="session")
def typescript(node):
    """A folder with the compiler and the types. The optional packages hold Claude Code itself."""
    flags = ["--omit=optional", "--legacy-peer-deps", "--ignore-scripts"]
    return npm_install(node, "types", TYPES, *flags)
