"""Runs a page's shell blocks in order, in one shell."""

import contextlib
import os
import re
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

from pages import ROOT

PRELUDE = Path(__file__).with_name("prelude.bash")

# Every such URL on a page is given the same private database.
DATABASE_URL = re.compile(r"""(['"]?)postgres(?:ql)?://[^\s'"]*\1""")
DATABASE = '"$MEMACTOR_TEST_POSTGRES"'


@dataclass
class Transcript:
    printed: dict  # By block.
    failed: list  # The lines of the commands that failed.
    errors: str


def _script(blocks, before, loopback):
    """Each command keeps the line number that it has on the page."""
    lines = [f"source {PRELUDE}; {loopback.redirect(before)}"]
    for block in blocks:
        lines += [""] * (block.line - len(lines) - 1)
        lines.append(f'exec >"$RECORDS/{block.line}"')
        # The prelude puts a server in the background itself, and waits until it is ready.
        text = re.sub(r"(memactor serve(?:.*\\\n)*.*) &( +#.*)?$", r"\1", block.text, flags=re.M)
        lines += loopback.redirect(DATABASE_URL.sub(DATABASE, text)).splitlines()
    return [*lines, 'touch "$RECORDS/finished"']


def run_blocks(blocks, newcomer, loopback, before=""):
    records = newcomer["cwd"].with_name("records")
    records.mkdir()
    (records / "failures").touch()
    lines = _script(blocks, before, loopback)
    (records / "page").write_text("\n".join(lines))
    wrapper = [ROOT / "tests/with-postgres"] if any(DATABASE in each for each in lines) else []
    environment = newcomer["env"] | {
        "RECORDS": str(records),
        "DEFAULT_ADDRESS": loopback.redirect("127.0.0.1:7411"),
        "BROWSER": "true",
    }
    with (records / "errors").open("w") as errors:
        shell = subprocess.Popen(
            [*wrapper, "bash", records / "page"],
            **newcomer | {"env": environment},
            stdin=subprocess.DEVNULL,
            stdout=errors,
            stderr=errors,
            start_new_session=True,
        )
    try:
        shell.wait(timeout=180)
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGTERM)
        shell.wait(timeout=60)
    errors = (records / "errors").read_text()
    assert (records / "finished").exists(), errors
    return Transcript(
        {block: (records / str(block.line)).read_text() for block in blocks},
        [lines[int(number) - 1] for number in (records / "failures").read_text().split()],
        errors,
    )
