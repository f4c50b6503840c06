"""Keeps a mirror caught up from a thread."""

import logging
import threading
from collections.abc import Callable
from typing import Self

_LONGEST_PAUSE_SECONDS = 60
_log = logging.getLogger("memactor.mirrors")


class Follower:
    """Made by `Mirror.follow`. `error` is that of the latest round, or None if it succeeded."""

    def __init__(self, catch_up: Callable[[], object], interval: float) -> None:
        self.error: Exception | None = None
        self._catch_up = catch_up
        self._interval = interval
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="memactor-mirror", daemon=True)
        self._thread.start()

    def _round(self) -> None:
        try:
            self._catch_up()
        except Exception as error:
            if self.error is None:
                _log.warning("a mirror is behind, and will try again: %s", error)
            self.error = error
        else:
            self.error = None

    def _run(self) -> None:
        pause = 0.0
        while not self._stopping.wait(pause):
            self._round()
            longer = 0 if self.error is None else min(2 * pause, _LONGEST_PAUSE_SECONDS)
            pause = max(self._interval, longer)
        self._round()

    def stop(self) -> None:
        """Waits for one last round, which covers all that was written before this call."""
        self._stopping.set()
        self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()
