"""What the program says to the slips that someone new to it makes."""

import json
import shlex
import subprocess

import pytest


@pytest.mark.parametrize(
    ("typed", "status", "said"),
    [
        ("apend --bank team hi", 2, "unknown command 'apend'; see 'memactor --help'"),
        ("list --limt 1", 2, "unknown flag '--limt'; see 'memactor list --help'"),
        ("--bank team list", 2, "unknown flag '--bank'; see 'memactor --help'"),
        ("append --bank team two words", 2, "unexpected argument 'words'; quote text"),
        ("append --bank team -- one two", 2, "unexpected argument 'two'"),
        ("export --bank team -o absent/out", 1, "absent/out: No such file or directory"),
    ],
)
def test_the_message_names_the_cause(typed, status, said, newcomer):
    ran = subprocess.run(["memactor", *shlex.split(typed)], **newcomer, capture_output=True)
    assert (ran.returncode, ran.stdout) == (status, "")
    assert said in ran.stderr


def test_a_file_named_like_postgres_is_served_as_a_file(newcomer):
    words = shlex.split("memactor serve --store postgres.db --listen 127.0.0.1:0 --no-auth --json")
    with subprocess.Popen(words, **newcomer, stdout=subprocess.PIPE) as server:
        started = json.loads(server.stdout.readline())
        server.terminate()
    assert set(started) == {"ok", "url", "dashboard"}
