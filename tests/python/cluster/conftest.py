from contextlib import ExitStack
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def module_cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture(scope="session")
def remote_agent(program):
    return str(Path(program).with_name("remote_agent"))
