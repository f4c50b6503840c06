"""A backend for Anthropic's memory tool, whose files are the notes of a bank."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from memactor import Denied, InvalidArgument, TooLarge
from memactor._requires import requires
from memactor.adapters._bank import AnyMemory, Bank
from memactor.adapters.memory_tool import _commands
from memactor.adapters.memory_tool._files import ROOT, Files, Refused, resolve
from memactor.results import Item

with requires("anthropic"):
    from anthropic.lib.tools import ToolError
    from anthropic.tools.memory import BetaAbstractMemoryTool, BetaAsyncAbstractMemoryTool

__all__ = ["AsyncMemactorMemoryTool", "MemactorMemoryTool"]

_Command = Callable[[Files, object], str]
_CLEARED = "All memory cleared"


@contextmanager
def _told_to_model() -> Iterator[None]:
    try:
        yield
    except (Refused, Denied, InvalidArgument, TooLarge) as error:
        raise ToolError(str(error)) from error


class _Backend:
    def __init__(
        self,
        memory: AnyMemory,
        *,
        bank: str = "memory-tool",
        agent: str | None = None,
        trust: str | None = None,
        sensitivity: str | None = None,
        cache_control: Any = None,
    ) -> None:
        """`trust` and `sensitivity` label new files. `cache_control` goes to the SDK."""
        super().__init__(cache_control=cache_control)  # type: ignore[call-arg]
        self._files = Files(
            Bank.of(memory, bank, agent), {"trust": trust, "sensitivity": sensitivity}
        )

    def _run(self, run: _Command, command: object) -> str:
        with _told_to_model():
            return run(self._files, command)

    def _versions(self, path: str) -> list[Item]:
        return [Item(each) for each in self._files.versions(resolve(path))]

    def _erase(self, path: str) -> int:
        return self._files.erase(resolve(path))


class MemactorMemoryTool(_Backend, BetaAbstractMemoryTool):  # type: ignore[misc]
    """Pass it in `tools` to `client.beta.messages.tool_runner`."""

    def view(self, command: object) -> str:
        return self._run(_commands.view, command)

    def create(self, command: object) -> str:
        return self._run(_commands.create, command)

    def str_replace(self, command: object) -> str:
        return self._run(_commands.str_replace, command)

    def insert(self, command: object) -> str:
        return self._run(_commands.insert, command)

    def delete(self, command: object) -> str:
        return self._run(_commands.delete, command)

    def rename(self, command: object) -> str:
        return self._run(_commands.rename, command)

    def versions(self, path: str) -> list[Item]:
        """Each version of the file, oldest first, under its earlier names too."""
        return self._versions(path)

    def erase(self, path: str) -> int:
        """Erases every version of a file or of a folder's files. Gives the count of items."""
        return self._erase(path)

    def clear_all_memory(self) -> str:
        """Erases every version of every file."""
        self._erase(ROOT)
        return _CLEARED


class AsyncMemactorMemoryTool(_Backend, BetaAsyncAbstractMemoryTool):  # type: ignore[misc]
    """`MemactorMemoryTool` for the tool runner of `AsyncAnthropic`."""

    async def view(self, command: object) -> str:
        return await asyncio.to_thread(self._run, _commands.view, command)

    async def create(self, command: object) -> str:
        return await asyncio.to_thread(self._run, _commands.create, command)

    async def str_replace(self, command: object) -> str:
        return await asyncio.to_thread(self._run, _commands.str_replace, command)

    async def insert(self, command: object) -> str:
        return await asyncio.to_thread(self._run, _commands.insert, command)

    async def delete(self, command: object) -> str:
        return await asyncio.to_thread(self._run, _commands.delete, command)

    async def rename(self, command: object) -> str:
        return await asyncio.to_thread(self._run, _commands.rename, command)

    async def versions(self, path: str) -> list[Item]:
        """Each version of the file, oldest first, under its earlier names too."""
        return await asyncio.to_thread(self._versions, path)

    async def erase(self, path: str) -> int:
        """Erases every version of a file or of a folder's files. Gives the count of items."""
        return await asyncio.to_thread(self._erase, path)

    async def clear_all_memory(self) -> str:
        """Erases every version of every file."""
        await self.erase(ROOT)
        return _CLEARED
