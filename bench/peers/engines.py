"""FTS5 and tantivy, set up to analyse text as memactor does."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from itertools import islice
from pathlib import Path

import tantivy

from .figures import require
from .processes import run_job
from .workshop import Workshop

HITS = 10
# The most that `memactor import` puts in one transaction.
ROWS_A_COMMIT = 20_000


@cache
def stop_words() -> frozenset[str]:
    return frozenset(run_job("stop-words", language="english"))


def keywords(question: str) -> str:
    words = [
        word for word in re.findall(r"\w+(?:'\w+)?", question.lower()) if word not in stop_words()
    ]
    return " ".join(dict.fromkeys(word.split("'")[0] for word in words))


def documents(shop: Workshop) -> Iterator[str]:
    """memactor indexes an item's source with its text."""
    return (f"{item['content']} {item['source']}" for item in shop.items(shop.large))


def load_fts5(file: Path, store: Path) -> None:
    """Loads a corpus file as durably as `memactor import`. SQLite itself parses the lines."""
    with closing(sqlite3.connect(store)) as database, file.open() as lines:
        database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
            "CREATE VIRTUAL TABLE items USING fts5("
            "content, source, session UNINDEXED, time UNINDEXED, tokenize='porter unicode61')"
        )
        fields = (
            f"json_extract(?1, '$.{name}')" for name in ("content", "source", "session", "time")
        )
        insert = f"INSERT INTO items VALUES ({', '.join(fields)})"
        while batch := [(line,) for line in islice(lines, ROWS_A_COMMIT)]:
            with database:
                database.executemany(insert, batch)


class Fts5:
    def __init__(self, shop: Workshop) -> None:
        def fill(folder: Path) -> None:
            with closing(sqlite3.connect(folder / "index.db")) as database, database:
                database.execute(
                    "CREATE VIRTUAL TABLE items USING fts5(text, tokenize='porter unicode61')"
                )
                rows = ((text,) for text in documents(shop))
                database.executemany("INSERT INTO items VALUES (?)", rows)
                database.execute("INSERT INTO items(items) VALUES ('optimize')")

        self._database = sqlite3.connect(
            shop.kept("fts5", fill, sqlite3.sqlite_version) / "index.db"
        )
        self._database.execute("PRAGMA mmap_size = 2000000000")
        (count,) = self._database.execute("SELECT count(*) FROM items").fetchone()
        require(count == shop.large, "FTS5 holds every item")

    def search(self, words: str) -> list[object]:
        query = " OR ".join(f'"{word}"' for word in words.split())
        select = "SELECT rowid, text FROM items WHERE items MATCH ? ORDER BY rank LIMIT ?"
        return self._database.execute(select, (query, HITS)).fetchall()


class Tantivy:
    def __init__(self, shop: Workshop) -> None:
        def fill(folder: Path) -> None:
            schema = tantivy.SchemaBuilder()
            schema.add_text_field("text", tokenizer_name="en_stem", index_option="freq")
            # One thread with a large heap leaves the fewest segments, which search fastest.
            writer = tantivy.Index(schema.build(), str(folder)).writer(2_000_000_000, 1)
            for text in documents(shop):
                writer.add_document(tantivy.Document(text=text))
            writer.commit()
            writer.wait_merging_threads()

        version = re.sub(r"\W+", "-", tantivy.__version__)
        self._index = tantivy.Index.open(str(shop.kept("tantivy", fill, version)))
        self._searcher = self._index.searcher()
        require(self._searcher.num_docs == shop.large, "tantivy holds every item")

    def search(self, words: str) -> list[object]:
        # Counting the matches would keep it from skipping any.
        query = self._index.parse_query(words, ["text"])
        return list(self._searcher.search(query, HITS, count=False).hits)
