"""The built-in embedder beside `memactor.embed`, on the turns of LoCoMo: speed and agreement."""

import json
import os
import statistics
import sys
import time
from pathlib import Path

import memactor
from memactor.embed import Embedder

ROUNDS = 3
COMPARED_TEXTS = 200


def seconds_to_embed(texts: list[str], embedder: Embedder | str) -> float:
    """From the append until every text has its vector. The model is loaded before."""
    with memactor.open(":memory:", embedder=embedder) as memory:
        memory.append("warm", items=[{"content": "word"}])
        memory.reindex("warm", timeout_ms=600_000)
        start = time.perf_counter()
        memory.append("timed", items=[{"content": text} for text in texts])
        memory.reindex("timed", timeout_ms=600_000)
        return time.perf_counter() - start


def cosines(texts: list[str], reference: Embedder) -> list[float]:
    """The relevance of a bank's only item to a vector is the cosine between them."""
    with memactor.open(":memory:", embedder="local") as memory:
        for number, text in enumerate(texts):
            memory.append(f"b{number}", items=[{"content": text}])
        memory.reindex(all=True, timeout_ms=600_000)
        return [
            memory.recall(f"b{number}", vector=vector).hits[0].relevance
            for number, vector in enumerate(reference(texts))
        ]


def main() -> int:
    print("\n## embedders")
    path = Path(os.environ["MEMACTOR_DATA"], "locomo/conv-41.jsonl")
    if not path.exists():
        print(f"skipped: there is no {path}")
        return 0
    texts = [json.loads(line)["content"] for line in path.read_text().splitlines()]
    python = Embedder()
    rounds = [
        (seconds_to_embed(texts, embedder="local"), seconds_to_embed(texts, embedder=python))
        for _ in range(ROUNDS)
    ]
    built_in, in_python = (
        len(texts) / statistics.median(each) for each in zip(*rounds, strict=True)
    )
    agreement = cosines(texts[:COMPARED_TEXTS], python)
    print(f"texts a second: {built_in:.0f} built in, {in_python:.0f} with memactor.embed")
    print(f"ratio: {built_in / in_python:.2f} (target 1)")
    mean, least = statistics.mean(agreement), min(agreement)
    print(f"cosine: {mean:.4f} on average, {least:.4f} at least (target 0.99)")
    return 0 if built_in >= in_python and least >= 0.99 else 1


if __name__ == "__main__":
    sys.exit(main())
