"""Writes o200k_base and cl100k_base as tokenizer.json files, from js-tiktoken's npm archive."""

import base64
import json
import sys
import tarfile
from pathlib import Path
from typing import Any

# A byte-level vocabulary spells these bytes as themselves, and the rest as U+0100 and up.
VISIBLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
HIDDEN = [byte for byte in range(0x100) if byte not in VISIBLE]
SPELLING = {byte: 0x100 + place for place, byte in enumerate(HIDDEN)}


def tokenizer_from(encoding: dict[str, str]) -> dict[str, Any]:
    vocabulary = {}
    for line in encoding["bpe_ranks"].splitlines():
        _, first_rank, *tokens = line.split(" ")
        for rank, token in enumerate(tokens, int(first_rank)):
            vocabulary[base64.b64decode(token).decode("latin-1").translate(SPELLING)] = rank
    # tiktoken joins any two neighbours that make a token, the lowest rank first.
    merges = [
        f"{token[:cut]} {token[cut:]}"
        for token in vocabulary
        for cut in range(1, len(token))
        if token[:cut] in vocabulary and token[cut:] in vocabulary
    ]
    pattern = {"Regex": encoding["pat_str"]}
    steps = [
        {"type": "Split", "pattern": pattern, "behavior": "Isolated", "invert": False},
        {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": False},
    ]
    return {
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": steps},
        "model": {"type": "BPE", "ignore_merges": True, "vocab": vocabulary, "merges": merges},
    }


def convert(archive: Path) -> None:
    with tarfile.open(archive) as package:
        for name in ("o200k_base", "cl100k_base"):
            module = package.extractfile(f"package/dist/ranks/{name}.js")
            if module is None:
                sys.exit(f"{archive} does not hold {name}")
            source = module.read().decode()
            encoding = json.loads(source[source.index("{") : source.rindex("}") + 1])
            (archive.parent / f"{name}.json").write_text(json.dumps(tokenizer_from(encoding)))


if __name__ == "__main__":
    convert(Path(sys.argv[1]))
