"""Work that runs in other processes."""

import json
import multiprocessing
import os
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from .figures import timed

Value = TypeVar("Value")

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("MEMACTOR_TEST_PROGRAM") or ROOT / "build/bin/memactor")


def output_of(
    *command: object, given: str = "", folder: Path = ROOT, variables: dict[str, str] | None = None
) -> Any:
    done = subprocess.run(
        list(map(str, command)),
        input=given,
        capture_output=True,
        text=True,
        cwd=folder,
        env=variables,
    )
    if done.returncode != 0:
        raise RuntimeError(f"{command} failed: {done.stdout}{done.stderr}")
    return json.loads(done.stdout) if done.stdout else None


def run_program(store: Path, *arguments: object) -> Any:
    return output_of(PROGRAM, *arguments, "--store", store, "--json")


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int
    reply: Any


def cost_of_program(store: Path, *arguments: object) -> Cost:
    # A direct child's peak memory would start from this process's own, so GNU time stands between.
    with tempfile.NamedTemporaryFile("r") as report:
        watched = ["time", "--format=%M", "--output", report.name, PROGRAM, *arguments]
        seconds, reply = timed(lambda: output_of(*watched, "--store", store, "--json"))
        return Cost(seconds, 1024 * int(report.read()), reply)


def run_job(name: str, **job: object) -> Any:
    """Has the C++ benchmark program take a measurement."""
    return output_of(ROOT / "build/bin/bench", "--job", name, given=json.dumps(job))


def in_new_process(work: Callable[..., Value], *arguments: object) -> Value:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
