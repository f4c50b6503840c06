"""The inputs that benchmarks share. Each is built on first use, and kept under build/."""

import hashlib
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from . import corpus
from .figures import require
from .processes import PROGRAM, ROOT, Cost, cost_of_program, run_program

BANK = "team"
MEGABYTE = 1e6


def fingerprint(*files: Path) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]


def bytes_in(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


class Workshop:
    def __init__(self, scale: float, reuse_stores: bool) -> None:
        self._reuse_stores = reuse_stores
        self.scale = scale
        # Not the system's temporary folder, which may be in memory, where a sync costs nothing.
        self.folder = ROOT / "build" / "side-by-side" / f"scale-{scale:g}"
        self.results = self.folder / "results"
        self.small = self.scaled(100_000)
        self.large = 10 * self.small
        self._scratch = self.folder / "scratch"
        self._corpus_version = fingerprint(Path(corpus.__file__))

    def scaled(self, count: int, at_least: int = 1) -> int:
        return max(at_least, round(count * self.scale))

    def new_folder(self) -> Path:
        self._scratch.mkdir(parents=True, exist_ok=True)
        return Path(tempfile.mkdtemp(dir=self._scratch))

    def new_store(self) -> Path:
        return self.new_folder() / "store.db"

    def clear_scratch(self) -> None:
        shutil.rmtree(self._scratch, ignore_errors=True)

    def kept(self, name: str, fill: Callable[[Path], object], version: str = "") -> Path:
        """A folder that `fill` makes once, and again when the corpus or `version` changes."""
        folder = self.folder / "inputs" / name / f"{self._corpus_version}-{version}"
        if not folder.exists():
            print(f"building {name}", file=sys.stderr, flush=True)
            fresh = self.new_folder()
            fill(fresh)
            shutil.rmtree(folder.parent, ignore_errors=True)
            folder.parent.mkdir(parents=True)
            fresh.rename(folder)
            # Otherwise the kernel would write it out during a measurement.
            os.sync()
        return folder

    def corpus_file(self, count: int) -> Path:
        def write(folder: Path) -> None:
            with (folder / "items.jsonl").open("w") as file:
                file.writelines(json.dumps(item) + "\n" for item in islice(corpus.items(), count))

        return self.kept(f"corpus-{count}", write) / "items.jsonl"

    def items(self, count: int) -> Iterator[dict[str, Any]]:
        with self.corpus_file(count).open() as lines:
            yield from map(json.loads, lines)

    def texts(self, count: int) -> list[str]:
        return [item["content"] for item in islice(corpus.items(), count)]

    def import_corpus(self, count: int, store: Path) -> Cost:
        cost = cost_of_program(store, "import", self.corpus_file(count), "--bank", BANK)
        require(run_program(store, "status", "--bank", BANK)["items"] == count, "all are imported")
        return cost

    def store(self, count: int, imported: Path | None = None) -> Path:
        """A store of the corpus, to be read only. If there is none yet, it adopts `imported`."""

        def fill(folder: Path) -> None:
            if imported:
                imported.parent.replace(folder)
            else:
                self.import_corpus(count, folder / "store.db")

        return self.kept_store(f"store-{count}", fill)

    def kept_store(self, name: str, fill: Callable[[Path], object]) -> Path:
        """The store.db that `fill` puts in a folder, made again for each build of memactor."""
        earlier = next(self.folder.glob(f"inputs/{name}/{self._corpus_version}-*"), None)
        if self._reuse_stores and earlier:
            return earlier / "store.db"
        build = fingerprint(PROGRAM, *PROGRAM.parents[1].glob("lib/libmemactor.so"))
        return self.kept(name, fill, build) / "store.db"

    def copy_of_store(self, count: int) -> Path:
        return self.copy_of(self.store(count))

    def copy_of(self, store: Path) -> Path:
        folder = self.new_folder()
        shutil.copytree(store.parent, folder, dirs_exist_ok=True)
        os.sync()
        return folder / "store.db"

    @cached_property
    def _questions(self) -> list[str]:
        file = corpus.data_folder() / "locomo" / "questions.jsonl"
        return [line["question"] for line in corpus.read_lines(file)]

    def questions(self, count: int) -> list[str]:
        """LoCoMo's questions, at even steps through all of them."""
        return [self._questions[step * len(self._questions) // count] for step in range(count)]
