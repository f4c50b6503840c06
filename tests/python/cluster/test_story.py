"""What `./dev cluster` runs."""

import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import local_cluster
import pytest


@pytest.fixture
def story(program, remote_agent, cleanup):
    """The running script. Afterwards, none of its files or processes may be left."""
    folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
    folder.chmod(0o755)
    script = Path(local_cluster.__file__).with_name("story.py")
    process = subprocess.Popen(
        [sys.executable, script, program, remote_agent],
        env=os.environ | {"TMPDIR": str(folder)},
        stdout=subprocess.PIPE,
        text=True,
    )
    with process:
        yield process
        process.terminate()
    assert list(folder.iterdir()) == []


def children(process):
    listing = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()
    return [Path("/proc", pid) for pid in listing.split()]


def test_it_tells_the_story(story):
    told = story.communicate(timeout=180)[0]
    assert story.returncode == 0
    expected = ["finds 3 for 'revenue'", "retracts 2", "finds 1 for 'revenue'"]
    expected += ["finds 1 for 'phone'", "erases 1", "finds 0 for 'phone'", "write in sales"]
    expected += ["lease_seconds_left", "finds 2 for 'revenue'", "team moved from", "valid: true"]
    for phrase in expected:
        _, found, told = told.partition(phrase)
        assert found, phrase


def test_ctrl_c_leaves_nothing_behind(story):
    next(line for line in story.stdout if "Three agents" in line)
    started = children(story)
    assert len(started) >= 4
    story.send_signal(signal.SIGINT)
    assert story.wait(60) == 128 + signal.SIGINT
    assert [each for each in started if each.exists()] == []
