import re
from urllib.parse import unquote, urlsplit

import pytest
from pages import PAGES, ROOT, anchors_of, links_of


def broken_links(page):
    for link in links_of(page.read_text()):
        parts = urlsplit(link)
        if parts.scheme:
            continue
        target = page.parent / unquote(parts.path) if parts.path else page
        if not target.exists() or (
            parts.fragment and unquote(parts.fragment) not in anchors_of(target.read_text())
        ):
            yield link


@pytest.mark.parametrize("page", PAGES)
def test_links_and_anchors_resolve(page):
    assert list(broken_links(ROOT / page)) == []


def test_a_broken_link_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# The `C++` API\n[a](#the-c-api) [b](page.md#api) ![c](gone.png) `[d](code)`")
    assert list(broken_links(page)) == ["page.md#api", "gone.png"]


@pytest.mark.parametrize("page", PAGES)
def test_named_source_files_exist(page):
    named = re.findall(r"`((\w+)/[\w./-]+\.(?:cpp|hpp|py|cmake))\b", (ROOT / page).read_text())
    ours = [path for path, folder in named if (ROOT / folder).is_dir()]
    assert [path for path in ours if not (ROOT / path).exists()] == []


def pages_linked_from(page):
    links = links_of((ROOT / page).read_text())
    return {((ROOT / page).parent / urlsplit(link).path).resolve() for link in links}


def test_the_readme_leads_to_the_contents_and_those_to_every_page():
    assert ROOT / "docs/README.md" in pages_linked_from("README.md")
    listed = pages_linked_from("docs/README.md")
    assert {page for page in PAGES if ROOT / page not in listed} == {"README.md", "docs/README.md"}
