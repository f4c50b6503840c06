import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]


@pytest.fixture(scope="session")
def unpacked(program, tmp_path_factory):
    """The folder in the archive of `./dev package`, outside the checkout."""
    made = subprocess.run(
        [ROOT / "dev", "package"],
        env=os.environ | {"MEMACTOR_TEST_PROGRAM": program},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    folder = tmp_path_factory.mktemp("opt")
    subprocess.run(["tar", "-xzf", ROOT / made.stdout.strip(), "-C", folder], check=True)
    return folder / "memactor"
