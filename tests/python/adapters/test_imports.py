import subprocess
import sys

import pytest
from memactor.adapters.langgraph import MemactorSaver

EXTRAS = ["adk", "autogen", "crewai", "haystack", "langchain", "langgraph", "llamaindex", "pyagent"]


def without_packages(code):
    command = [sys.executable, "-S", "-c", code]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)


def test_the_package_needs_no_framework():
    assert without_packages("import memactor.adapters").returncode == 0


@pytest.mark.parametrize("extra", [*EXTRAS, "openai-agents"])
def test_a_missing_framework_is_named(extra):
    error = without_packages(f"import memactor.adapters.{extra.replace('-', '_')}").stderr
    assert error.splitlines()[-1].startswith("ImportError: ")
    assert error.endswith(f"pip install 'memactor[{extra}]'\n")


def test_a_path_in_place_of_an_open_store_is_refused():
    with pytest.raises(TypeError, match=r"memactor\.open"):
        MemactorSaver("store.db")
