"""The manual as a Markdown reader sees it: blocks, links and anchors."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[3]
PAGES = ["README.md", *sorted(str(each.relative_to(ROOT)) for each in ROOT.glob("docs/**/*.md"))]


@dataclass(frozen=True)
class Block:
    page: str
    line: int
    language: str
    text: str
    previous: "Block | None"  # In the same section.

    def __str__(self):
        return f"{self.page}:{self.line}"


def _tokens(markdown):
    return MarkdownIt("commonmark").enable("table").parse(markdown)


def blocks_of(page, markdown):
    previous = None
    for token in _tokens(markdown):
        if token.type == "heading_open":
            previous = None
        elif token.type in ("fence", "code_block"):
            previous = Block(page, token.map[0] + 1, token.info.strip(), token.content, previous)
            yield previous


def links_of(markdown):
    for token in _tokens(markdown):
        for child in token.children or ():
            if child.type in ("link_open", "image"):
                yield child.attrs.get("href", child.attrs.get("src"))


def anchors_of(markdown):
    """As GitHub makes them from headings."""
    tokens, seen = _tokens(markdown), Counter()
    for opening, title in pairwise(tokens):
        if opening.type == "heading_open":
            words = "".join(child.content for child in title.children).lower()
            anchor = re.sub(r"[^\w -]", "", words).replace(" ", "-")
            yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
            seen[anchor] += 1


BLOCKS = [block for page in PAGES for block in blocks_of(page, (ROOT / page).read_text())]
