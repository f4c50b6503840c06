"""A shared memory for teams of LLM agents. Start with `memactor.open`."""

from memactor import _native, results
from memactor._callbacks import ModelPrompt
from memactor._errors import (
    Cancelled,
    Conflict,
    Corrupt,
    Denied,
    Error,
    Internal,
    InvalidArgument,
    NotFound,
    Overloaded,
    Timeout,
    TooLarge,
    Unavailable,
)
from memactor._events import EventStream, Subscription
from memactor._following import AsyncFollower, Follower
from memactor._memory import AsyncMemory, Memory
from memactor._native import estimate_tokens
from memactor._opening import open, open_async
from memactor._result import Result

__version__ = _native.version()

__all__ = [
    "AsyncFollower",
    "AsyncMemory",
    "Cancelled",
    "Conflict",
    "Corrupt",
    "Denied",
    "Error",
    "EventStream",
    "Follower",
    "Internal",
    "InvalidArgument",
    "Memory",
    "ModelPrompt",
    "NotFound",
    "Overloaded",
    "Result",
    "Subscription",
    "Timeout",
    "TooLarge",
    "Unavailable",
    "estimate_tokens",
    "open",
    "open_async",
    "results",
]
