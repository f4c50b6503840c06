"""A checkpointer and a store for LangGraph."""

from memactor._requires import requires

with requires("langgraph"):
    from memactor.adapters.langgraph._saver import MemactorSaver
    from memactor.adapters.langgraph._store import MemactorStore

__all__ = ["MemactorSaver", "MemactorStore"]
