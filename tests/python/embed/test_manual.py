"""The examples of the Python page. They run here because one of them needs the models."""

import re
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).resolve().parents[3] / "docs/reference/python.md"


def test_every_example_runs(tmp_path):
    examples = re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)
    assert len(examples) >= 5
    for example in examples:
        subprocess.run([sys.executable, "-c", example], cwd=tmp_path, check=True)
