"""Saved outcomes, each with the machine and the versions that gave it."""

import json
import os
import platform
import re
import sqlite3
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from .figures import Figure, Outcome, Row

PEERS = ["pyagent-context", "openlcm", "notmemory", "langgraph-checkpoint-sqlite", "tantivy"]


def describe_setting() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"Measured on {len(os.sched_getaffinity(0))} logical cores of "
        f"{model[1] if model else platform.machine()} with {memory:.0f} GiB, under "
        f"{platform.freedesktop_os_release()['PRETTY_NAME']}, with Python "
        f"{platform.python_version()}, its SQLite {sqlite3.sqlite_version}, "
        f"{', '.join(f'{name} {version(name)}' for name in PEERS)}."
    )


def save(file: Path, outcome: Outcome) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps({"setting": describe_setting(), **asdict(outcome)}, indent=1))


def load(file: Path) -> tuple[str, Outcome]:
    saved = json.loads(file.read_text())
    rows = [Row(**row) for row in saved["rows"]]
    figures = [Figure(**figure) for figure in saved["figures"]]
    return saved["setting"], Outcome(rows, figures, saved["notes"])
