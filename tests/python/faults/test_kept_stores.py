"""Stores that earlier versions wrote open whole. kept_store.py makes them."""

import json
import lzma
from pathlib import Path

import pytest
from batch import Batch
from kept_store import ERASED_TEXT, STORES, embedder, keep_store

KEPT = [path.name.removesuffix(".db.xz") for path in sorted(STORES.glob("*.db.xz"))]


def shaped_like(expected, actual):
    """`actual` without the fields that were added since `expected` was written."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        return {k: shaped_like(expected[k], v) for k, v in actual.items() if k in expected}
    if isinstance(expected, list) and isinstance(actual, list) and len(expected) == len(actual):
        return [shaped_like(*pair) for pair in zip(expected, actual, strict=True)]
    return actual


def check_opens_whole(program, stem, store):
    store.write_bytes(lzma.decompress(Path(f"{stem}.db.xz").read_bytes()))
    exchanges = json.loads(lzma.decompress(Path(f"{stem}.json.xz").read_bytes()))
    store.chmod(0o600)

    def found(bank, query):
        hits = memory.call("recall", bank=bank, query=query)["hits"]
        return [hit["item"]["content"] for hit in hits]

    with Batch(program, store) as memory:
        for each in exchanges:
            reply = memory.ask(each["request"])
            assert shaped_like(each["reply"], reply) == each["reply"], each["request"]
        assert found("large", "needle") == ["a needle"]
        assert memory.call("context", bank="chat", session="long", budget=500)["summaries"]
        for bank in memory.call("banks")["banks"]:
            memory.call("append", bank=bank["name"], items=[{"content": "new", "source": "later"}])
            assert memory.call("forget", bank=bank["name"], source="later")["state"] == "purged"
        assert memory.call("doctor")["healthy"]
    with embedder() as (settings, seen), Batch(program, store, *settings) as memory:
        assert found("pets", "puppy") == ["the dog barks"]
    assert seen == ["puppy"]
    assert ERASED_TEXT.encode() not in store.read_bytes()


@pytest.mark.parametrize("name", KEPT)
def test_a_kept_store_opens_whole(program, tmp_path, name):
    check_opens_whole(program, STORES / name, tmp_path / "store.db")


def test_the_first_release_is_among_them():
    assert "0.1.0" in KEPT


def test_this_version_can_make_one(program, tmp_path):
    keep_store(program, tmp_path / "new")
    check_opens_whole(program, tmp_path / "new", tmp_path / "store.db")
