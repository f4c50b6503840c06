import os
import tempfile

# Before any of the packages is imported.
MEM0_HOME = tempfile.TemporaryDirectory()
os.environ.update(
    ANONYMIZED_TELEMETRY="False",
    MEM0_TELEMETRY="False",
    MEM0_DIR=MEM0_HOME.name,
    HF_HUB_OFFLINE="1",
    NO_PROXY="127.0.0.1",
    no_proxy="127.0.0.1",
)

import memactor  # noqa: E402
import pytest  # noqa: E402
import services  # noqa: E402


@pytest.fixture
def memory(tmp_path):
    with memactor.open(tmp_path / "store.db") as opened:
        yield opened


@pytest.fixture
def note(memory):
    """Appends one item, to the bank `team` unless another is named."""
    return lambda text, bank="team", **fields: memory.append(
        bank, items=[{"content": text, **fields}]
    )


@pytest.fixture
def chroma(memory, tmp_path):
    yield from services.chroma(memory, tmp_path)


@pytest.fixture
def mem0(memory, tmp_path):
    yield from services.local_mem0(memory, tmp_path)


@pytest.fixture
def hosted_mem0(memory, tmp_path):
    yield from services.hosted_mem0(memory, tmp_path)


@pytest.fixture
def supermemory(memory, tmp_path):
    yield from services.supermemory(memory, tmp_path)


@pytest.fixture(params=["chroma", "mem0", "hosted_mem0", "supermemory"])
def service(request):
    return request.getfixturevalue(request.param)
