"""An embedder and a reranker that run in this process, on onnxruntime. Needs the `embed` extra."""

from memactor._requires import requires

with requires("embed"):
    from memactor.embed._models import Embedder, Reranker

__all__ = ["Embedder", "Reranker"]
