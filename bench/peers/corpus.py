"""Write COUNT made-up items as JSON lines: `python3 bench/peers/corpus.py COUNT > items.jsonl`.

The text is a random walk over LoCoMo's word pairs, so its questions are natural queries. A smaller
corpus is the start of a larger one.
"""

import argparse
import json
import os
import random
import sys
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import count, islice
from pathlib import Path
from typing import Any

RARE_SHARE = 0.04
SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aiou"]
# A million items then span the years that the questions ask about.
START = datetime(2022, 1, 1, tzinfo=UTC)
TURN = timedelta(minutes=1)


def data_folder() -> Path:
    return Path(os.environ.get("MEMACTOR_DATA", Path(__file__).parents[3] / "shared" / "data"))


def read_lines(file: Path, limit: int | None = None) -> list[dict[str, Any]]:
    with file.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in islice(lines, limit)]


def conversation_files() -> list[Path]:
    return sorted((data_folder() / "locomo").glob("conv-*.jsonl"))


def rare_word(chance: random.Random) -> str:
    """Draws from a Zipf tail without an end: a million items hold about 280,000 such words."""
    rank = len(SYLLABLES) ** 2 + int(2000 * ((1 - chance.random()) ** -2 - 1))
    word = ""
    while rank:
        rank, digit = divmod(rank, len(SYLLABLES))
        word += SYLLABLES[digit]
    return word


def texts(turns: list[str], chance: random.Random) -> Iterator[str]:
    words = " ".join(turns).split()
    followers: dict[str, list[str]] = defaultdict(list)
    for word, follower in zip(words, words[1:] + words[:1], strict=True):
        followers[word].append(follower)
    openers = [turn.split()[0] for turn in turns]
    draw = chance.random
    seen: set[str] = set()
    while True:
        word = chance.choice(openers)
        chosen = [word]
        for _ in range(chance.randint(15, 55)):
            choices = followers[word]
            word = choices[int(draw() * len(choices))]
            chosen.append(rare_word(chance) if draw() < RARE_SHARE else word)
        text = " ".join(chosen)
        if text not in seen:
            seen.add(text)
            yield text


def items(seed: int = 1) -> Iterator[dict[str, str]]:
    chance = random.Random(seed)
    conversations = [read_lines(file) for file in conversation_files()]
    pairs = [sorted({turn["source"] for turn in turns}) for turns in conversations]
    contents = texts([turn["content"] for turns in conversations for turn in turns], chance)
    time = START
    for session in count(1):
        speakers = chance.choice(pairs)
        for turn in range(chance.randint(12, 48)):
            time += TURN
            yield {
                "content": next(contents),
                "source": speakers[turn % len(speakers)],
                "session": f"s{session}",
                "time": time.isoformat().replace("+00:00", "Z"),
            }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    if not conversation_files():
        parser.error("MEMACTOR_DATA names no folder that holds locomo")
    for item in islice(items(arguments.seed), arguments.count):
        sys.stdout.write(json.dumps(item) + "\n")


if __name__ == "__main__":
    main()
