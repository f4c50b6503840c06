"""The processor time of waking a bank's vectors, beside that of first making them searchable."""

import time
import zlib
from functools import partial
from pathlib import Path

import memactor
import numpy

from .figures import Figure, Outcome, Row, require, take_turns
from .shapes import PATIENCE_MS, in_batches, opened, wait_for_index
from .workshop import BANK, Workshop

WIDTH = 768
# A wake that did the first build's work again would come near 1.
SHARE_OF_BUILD = 0.5


def vector_of(text: str) -> list[float]:
    chance = numpy.random.default_rng(zlib.crc32(text.encode()))
    vector: list[float] = chance.standard_normal(WIDTH).tolist()
    return vector


class SeededEmbedder:
    """Draws each vector at once, so that no model's time flatters the wake."""

    name = "seeded"

    def __init__(self) -> None:
        self.embedded = 0

    def __call__(self, texts: list[str]) -> list[list[float]]:
        self.embedded += len(texts)
        return list(map(vector_of, texts))


class EmbeddedBank:
    def __init__(self, store: Path, texts: list[str]) -> None:
        self._store = store
        self._last = texts[-1]
        self._embedder = SeededEmbedder()
        with opened(store) as memory:
            for batch in in_batches([{"content": text} for text in texts]):
                memory.import_items(BANK, items=batch)
            wait_for_index(memory)
        with memactor.open(store, embedder=self._embedder) as memory:
            start = time.process_time()
            memory.reindex(BANK, timeout_ms=PATIENCE_MS)
            self._search(memory)
            self.build_seconds = time.process_time() - start
        require(self._embedder.embedded >= len(texts), "every item is embedded")

    def _search(self, memory: memactor.Memory) -> None:
        reply = memory.recall(BANK, vector=vector_of(self._last), timeout_ms=PATIENCE_MS)
        require(reply.hits and reply.hits[0].item.content == self._last, "the vector is found")
        require(not reply.warnings, "every vector is searched")

    def wake(self) -> float:
        before = self._embedder.embedded
        with memactor.open(self._store, embedder=self._embedder) as memory:
            start = time.process_time()
            self._search(memory)
            seconds = time.process_time() - start
        require(self._embedder.embedded == before, "nothing is embedded again")
        return seconds


def waking(shop: Workshop, limit: int) -> Outcome:
    small = shop.scaled(5000)
    large = 10 * small
    banks = {size: EmbeddedBank(shop.new_store(), shop.texts(size)) for size in (small, large)}
    seconds = take_turns(3, {size: bank.wake for size, bank in banks.items()})
    figure = partial(Figure.of_rounds, unit="s of processor")
    few, many = (figure(f"Waking {size:,} vectors", rounds=each) for size, each in seconds.items())
    build = figure(f"First build of {large:,} vectors", rounds=[banks[large].build_seconds])
    rows = [
        Row(many.name, many.median / few.median, f"times its time at {small:,}", "at most", limit),
        Row(
            f"{many.name}, against their first build",
            many.median / build.median,
            "times its time",
            "at most",
            SHARE_OF_BUILD,
        ),
    ]
    return Outcome(rows, [few, many, build])
