import importlib
import importlib.util
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def openlcm():
    """OpenLCM requires a dozen frameworks for its adapters, and writes its database with none."""
    if importlib.util.find_spec("openlcm") is None:
        install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps"]
        subprocess.run([*install, "--disable-pip-version-check", "openlcm==0.1.4"], check=True)
        importlib.invalidate_caches()
    return importlib.import_module("openlcm")


class Command:
    """The program, on one new store."""

    def __init__(self, program, store):
        self.program = program
        self.store = Path(store)

    def run(self, *arguments, stdin=None, env=None):
        return subprocess.run(
            [self.program, *map(str, arguments), "--store", self.store],
            input=stdin,
            capture_output=True,
            env={**os.environ, **(env or {})},
            timeout=120,
        )

    def __call__(self, *arguments, **options):
        done = self.run(*arguments, "--json", **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)

    def error(self, *arguments, **options):
        done = self.run(*arguments, "--json", **options)
        assert done.returncode == 1, done.stdout + done.stderr
        return json.loads(done.stdout)["error"]["message"]

    def items(self, bank, *filters):
        return self("list", "--bank", bank, "--limit", 1000, *filters)["items"]

    def notices(self, *arguments, **options):
        """Imports, and gives what was left out or changed."""
        reply = self("import", *arguments, **options)
        return {each["notice"]: each["count"] for each in reply.get("notices", [])}


@pytest.fixture
def cli(program, tmp_path):
    return Command(program, tmp_path / "ours" / "store.db")


@pytest.fixture
def theirs(tmp_path):
    folder = tmp_path / "their files #1?"
    folder.mkdir()
    return folder


@pytest.fixture
def contents():
    """Every file under a folder, with its bytes."""
    return lambda folder: {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
