"""The reference of operations is what docs/generate.py writes."""

import runpy

import pytest
from memactor import _native
from pages import ROOT

GENERATE = runpy.run_path(str(ROOT / "docs/generate.py"))


def test_the_page_is_current():
    written = GENERATE["page"](_native.operations())
    assert GENERATE["PAGE"].read_text() == written, "run ./dev generate-python"


def test_every_field_has_a_meaning():
    rows = GENERATE["page"](_native.operations()).splitlines()
    assert [row for row in rows if row.endswith("|  |")] == [], "see docs/operations.toml"


def test_words_for_a_field_that_is_gone_are_noticed():
    table = _native.operations()
    (status,) = (op for op in table if op["name"] == "status")
    del status["reply"]["properties"]["tiers"]
    with pytest.raises(ValueError, match=r"status_reply\.tiers"):
        GENERATE["page"](table)
