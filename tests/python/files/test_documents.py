"""Markdown, text, source code and folders."""

import random
import subprocess

import pytest
import samples
from samples import notices

GUIDE = """---
title: Boats
---
# Boats

## Kayaks

A kayak is narrow.

```sh
# this is no heading
paddle
```

Storing
-------

On its side.
"""


def paragraphs(dice, count):
    words = ["harbour", "kayak", "naïve", "tide", "日本語", "rope"]
    return [
        f"p{number} " + " ".join(dice.choices(words, k=dice.choice([3, 40, 90, 900])))
        for number in range(count)
    ]


@pytest.mark.parametrize(
    "saved",
    [GUIDE.encode(), GUIDE.replace("\n", "\r\n").encode("utf-8-sig"), GUIDE.encode("utf-16")],
    ids=["clean", "windows", "utf-16"],
)
def test_markdown_is_split_by_heading(shell, saved):
    shell.load("guide.md", saved)
    front, kayaks, storing = shell.items()
    assert "title: Boats" in front["content"]
    assert kayaks["metadata"]["headings"] == "Boats > Kayaks"
    assert kayaks["content"].endswith("# this is no heading\npaddle\n```")
    assert storing["content"] == "Boats\n\nStoring\n-------\n\nOn its side."
    assert storing["source"] == "guide.md"


@pytest.mark.parametrize("name", ["a.md", "a.txt", "a.py", "README"])
def test_no_word_is_lost_and_an_edit_changes_few_chunks(shell, name):
    parts = paragraphs(random.Random(1), 80)
    whole = shell.load(name, "\n\n".join(parts))["items"]
    assert " ".join(shell.texts()).split() == " ".join(parts).split()
    assert max(len(text.encode()) for text in shell.texts()) <= 2400
    parts.insert(5, "A new paragraph.")
    del parts[50]
    assert shell.load(name, "\n\n".join(parts))["items"] < whole / 5
    assert sorted(" ".join(shell.texts()).split()) == sorted(" ".join(parts).split())
    assert shell.load(name)["items"] == 0


def test_source_code_is_split_between_definitions_and_is_no_table(shell):
    body = "    value\n\n    total = 1\n" * 40
    shell.load("a.py", f"def first():\n{body}\n\ndef second():\n{body}")
    assert [text.split("(")[0] for text in shell.texts()] == ["def first", "def second"]


def test_a_text_that_begins_with_a_bracket_is_a_document(shell):
    assert shell.load("log.txt", "[start] all is well\n")["items"] == 1
    assert shell.load("table.txt", "content\none\ntwo\n")["items"] == 2
    assert shell.load("table.txt", None, "--documents")["items"] == 1


def test_a_binary_file_is_refused(shell):
    assert "not a text file" in shell.load("a.png", b"\x89PNG\r\n\x1a\n\0\0\0")["error"]["message"]


@pytest.mark.parametrize("in_repository", [False, True])
def test_a_folder_honours_gitignore_and_counts_what_it_skips(shell, in_repository):
    files = {
        ".gitignore": "build/\r\n*.log\r\n!keep.log\r\n",
        ".env": "hidden",
        "build/a.md": "hidden",
        "a.log": "hidden",
        "keep.log": "kept log",
        "docs/.gitignore": "draft.md",
        "docs/draft.md": "hidden",
        "docs/a.md": "kept page",
        "package.json": '{"messages": ["kept settings"]}',
        "a.png": b"\x89PNG\xff\xfe\xfd\0",
        "logs/s.jsonl": samples.saved(samples.claude_code, [("user", "kept prompt")]),
    }
    for name, content in files.items():
        shell.write(f"work/{name}", content)
    (shell.folder / "work/loop").symlink_to(".")
    if in_repository:
        subprocess.run(["git", "init", "-q", shell.folder / "work"], env=shell.env, check=True)
        assert shell("import", "work/docs/")["files"][0]["bank"] == "docs"
    said = notices(shell.load("work"))
    assert len(shell.texts()) == 4
    assert all("kept" in text for text in shell.texts())
    assert all(word in said for word in ["hidden", ".gitignore", "not text", "links"])


def test_a_folder_is_kept_in_step_and_its_neighbours_are_not_touched(shell):
    for name in ["a/one.md", "a/two.md", "ab/one.md"]:
        shell.write(name, f"# Title\n\nfirst {name}")
    shell.load("a")
    shell.load("ab")
    shell.write("a/one.md", "# Title\n\nsecond")
    shell.load("a/one.md")
    assert shell.load("a")["items"] == 0
    (shell.folder / "a/one.md").unlink()
    assert "expire" in notices(shell.load("a"))
    assert [text.split()[-1] for text in shell.texts()] == ["a/two.md", "ab/one.md"]
    shell.write("a/one.md", "third")
    assert shell.load("a")["items"] == 1
