"""The official suite's scenarios that apply to a server with tools alone."""

import asyncio
import os
import subprocess
import sys
from pathlib import Path

import pytest
import rattler

SUITE = "@modelcontextprotocol/conformance@0.2.0-alpha.12"
SCENARIOS = {
    "2025-11-25": ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"],
    "2026-07-28": [
        "server-stateless",
        "tools-list",
        "dns-rebinding-protection",
        "http-header-validation",
        "server-sse-multiple-streams",
        "caching",
    ],
}


async def install_node(folder):
    """The suite needs Node.js 22 and Debian 12 has 18, so this takes conda-forge's build."""
    system = rattler.VirtualPackage.detect()
    packages = await rattler.solve(["conda-forge"], ["nodejs=22"], virtual_packages=system)
    await rattler.install(packages, folder, show_progress=False)


@pytest.fixture(scope="session")
def conformance():
    folder = Path(sys.prefix) / "conformance"
    node = Path(sys.prefix) / "node"
    if not (node / "bin/npm").exists():
        asyncio.run(install_node(node))
    environment = {**os.environ, "PATH": f"{node}/bin:{os.environ['PATH']}"}
    program = folder / "node_modules/.bin/conformance"
    if not program.exists():
        subprocess.run(
            ["npm", "install", "--no-audit", "--no-fund", "--prefix", folder, SUITE],
            check=True,
            env=environment,
        )
    return program, environment


@pytest.mark.parametrize(
    ("revision", "scenario"),
    [(revision, each) for revision, names in SCENARIOS.items() for each in names],
)
def test_scenario(conformance, serve, tmp_path, revision, scenario):
    program, environment = conformance
    done = subprocess.run(
        [
            *[program, "server", "--url", serve("--no-auth").url + "/mcp"],
            *["--scenario", scenario, "--spec-version", revision],
            *["--expected-failures", Path(__file__).with_name("conformance-baseline.yml")],
        ],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-5000:] + done.stderr
    assert "Passed: 0/" not in done.stdout
    assert "Passed: " in done.stdout
