import os

import pytest
from scenario import Store

# These are read when a framework is imported, which the test modules do after this.
os.environ |= {
    "HAYSTACK_TELEMETRY_ENABLED": "false",
    "HAYSTACK_AUTO_TRACE_ENABLED": "false",
    "HF_HUB_OFFLINE": "1",
    "LANGCHAIN_TRACING_V2": "false",
    "LANGSMITH_TRACING": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "true",
    "OTEL_SDK_DISABLED": "true",
}


@pytest.fixture
def store(tmp_path):
    opened = Store(tmp_path / "store.db")
    yield opened
    opened.memory.close()


@pytest.fixture
def memory(store):
    return store.memory


@pytest.fixture
def anyio_backend():
    return "asyncio"
