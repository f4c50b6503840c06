import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[3] / "examples/cluster"))


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture(scope="module")
def module_cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture(scope="session")
def remote_agent(program):
    return str(Path(program).with_name("remote_agent"))
