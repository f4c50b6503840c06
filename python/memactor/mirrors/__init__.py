"""Keeps a copy of a bank in Chroma, Mem0 or SuperMemory, and recalls through it."""

from memactor.mirrors._chroma import ChromaMirror
from memactor.mirrors._follower import Follower
from memactor.mirrors._mem0 import Mem0Mirror
from memactor.mirrors._mirror import Mirror, MirrorHit, Progress
from memactor.mirrors._supermemory import SuperMemoryMirror

__all__ = [
    "ChromaMirror",
    "Follower",
    "Mem0Mirror",
    "Mirror",
    "MirrorHit",
    "Progress",
    "SuperMemoryMirror",
]
