import os
import tempfile

import memactor
import pytest

# CrewAI reads these when it is imported, and writes beneath the home folder.
_HOME = tempfile.TemporaryDirectory()
os.environ |= {
    "ANONYMIZED_TELEMETRY": "False",
    "CREWAI_DISABLE_TELEMETRY": "true",
    "CREWAI_DISABLE_TRACKING": "true",
    "CREWAI_DISABLE_VERSION_CHECK": "true",
    "CREWAI_TESTING": "true",
    "CREWAI_TRACING_ENABLED": "false",
    "HOME": _HOME.name,
    "OTEL_SDK_DISABLED": "true",
    "XDG_DATA_HOME": _HOME.name,
}


@pytest.fixture
def memory(tmp_path):
    with memactor.open(tmp_path / "store.db") as opened:
        yield opened
