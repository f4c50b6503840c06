"""Each guarantee names tests, and they exist."""

import re

from pages import ROOT

PAGE = ROOT / "docs/guarantees.md"
CITATION = re.compile(r"\]\((\.\./tests/[^)]+)\): ((?:`[^`]+`(?:, )?)+)")


def missing_tests(text):
    for file, names in CITATION.findall(text):
        source = " ".join((PAGE.parent / file).read_text().split())
        for name in re.findall("`(.+?)`", names):
            if f"CAF_TEST({name})" not in source and f"def {name}(" not in source:
                yield name


def test_every_guarantee_names_a_test():
    tables = re.findall(r"^\| Guarantee \|.*\n.*\n((?:\|.*\n)+)", PAGE.read_text(), re.M)
    assert tables
    assert [row for row in "".join(tables).splitlines() if not CITATION.search(row)] == []


def test_every_named_test_exists():
    assert list(missing_tests(PAGE.read_text())) == []


def test_a_renamed_test_is_noticed():
    row = "[ledger](../tests/suites/ledger.cpp): `each filter`, `each`"
    assert list(missing_tests(row)) == ["each"]
