from pathlib import Path

import pytest
from claims import DEV_COMMAND, FORMULAS, OTHER_SUITES, claim, claimed
from pages import BLOCKS, ROOT, blocks_of


def test_every_block_has_a_test():
    assert [str(block) for block in BLOCKS if claim(block) is None] == []


@pytest.mark.parametrize(
    "markdown",
    [
        "```bash\nmemactor status\n```",
        "```\nmemactor status\n```",
        "    memactor status",
        "- A list\n  ~~~python\n  print()\n  ~~~",
        '```sh\ntrue\n```\n## Another section\n```json\n{"op":"status"}\n```',
    ],
)
def test_a_block_that_nothing_would_run_is_noticed(markdown):
    *_, block = blocks_of("docs/new.md", markdown)
    assert claim(block) is None


def test_no_exception_outlives_its_block():
    assert {(block.page, block.language) for block in claimed("other suite")} == set(OTHER_SUITES)
    assert {(block.page, block.text.split()[0]) for block in claimed("formula")} == FORMULAS
    for (page, language), test in OTHER_SUITES.items():
        source = (ROOT / "tests/python" / test).read_text()
        assert Path(page).name in source and f"```{language}" in source


@pytest.mark.parametrize("block", claimed("dev"), ids=str)
def test_dev_has_each_command(block):
    for command in DEV_COMMAND.findall(block.text):
        assert f"\n{command})" in (ROOT / "dev").read_text()
