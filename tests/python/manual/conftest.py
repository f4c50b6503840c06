import os
from pathlib import Path

import pytest
from loopback import Loopback


@pytest.fixture
def loopback():
    with Loopback() as ports:
        yield ports


@pytest.fixture
def newcomer(program, tmp_path):
    """Arguments for `subprocess`: an empty folder and home, and none of the tester's variables."""
    folder, home = tmp_path / "work", tmp_path / "home"
    folder.mkdir()
    home.mkdir()
    path = f"{Path(program).parent}:{os.environ['PATH']}"
    return {"cwd": folder, "env": {"HOME": str(home), "PATH": path}, "text": True}
