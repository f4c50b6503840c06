"""The official suite's scenarios that apply to a server with tools alone."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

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


def has_recent_node():
    found = (
        shutil.which("node")
        and shutil.which("npm")
        and subprocess.check_output(["node", "--version"], text=True)
    )
    return found and int(found[1:].split(".")[0]) >= 22


@pytest.fixture(scope="session")
def conformance():
    folder = Path(sys.prefix) / "conformance"
    node = Path(sys.prefix) / "node"
    if not node.exists() and not has_recent_node():
        assert shutil.which("micromamba"), "the suite needs Node.js 22, or micromamba to install it"
        subprocess.run(
            ["micromamba", "create", "-qy", "-p", node, "-c", "conda-forge", "nodejs>=22"],
            check=True,
        )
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
