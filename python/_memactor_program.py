"""Hands over to the `memactor` program.

This is outside the package so that each command is spared the package's import.
"""

import os
import signal
import sys


def main() -> None:
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    program = os.path.join(os.path.dirname(__file__), "memactor", "bin", "memactor")
    os.execv(program, ["memactor", *sys.argv[1:]])
