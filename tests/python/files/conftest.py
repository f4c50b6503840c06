import json
import os
import subprocess

import pytest


class Shell:
    """The program, with a home and a store of its own."""

    def __init__(self, program, folder):
        self.program = program
        self.folder = folder
        self.env = {"PATH": os.environ["PATH"], "HOME": str(folder / "home")}

    def run(self, *words, stdin=b""):
        command = [self.program, *map(str, words)]
        return subprocess.run(
            command, input=stdin, capture_output=True, cwd=self.folder, env=self.env, timeout=60
        )

    def __call__(self, *words):
        return json.loads(self.run(*words, "--json").stdout)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def load(self, name, content=None, *flags):
        if content is not None:
            self.write(name, content)
        return self("import", name, "--bank", "default", *flags)

    def items(self):
        return self("list", "--limit", "1000")["items"]

    def texts(self):
        return [item["content"] for item in self.items()]


@pytest.fixture
def shell(program, tmp_path):
    return Shell(program, tmp_path)
