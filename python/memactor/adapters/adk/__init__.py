"""A session service, a memory service and a before-model callback for Google's ADK.

Each keeps a user's data in the bank `<bank>/<app name>/<user id>`.
"""

from memactor._requires import requires

with requires("adk"):
    from memactor.adapters.adk._callback import MemactorCallback
    from memactor.adapters.adk._memories import MemactorMemoryService
    from memactor.adapters.adk._sessions import MemactorSessionService

__all__ = ["MemactorCallback", "MemactorMemoryService", "MemactorSessionService"]
