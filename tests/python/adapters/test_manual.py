import re
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[3] / "docs/reference/adapters.md").read_text()
OPENING, *EXAMPLES = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)


def adapter_of(example):
    return re.search(r"memactor\.adapters\.(\w+)", example)[1]


# CrewAI's example is run by the suite that has CrewAI.
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "example", [each for each in EXAMPLES if adapter_of(each) != "crewai"], ids=adapter_of
)
def test_an_example_runs_and_stores_something(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    exec(OPENING + example, names)
    with names["memory"] as memory:
        assert memory.call("status")["items"] > 0
