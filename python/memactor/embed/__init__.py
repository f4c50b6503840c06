"""An embedder and a reranker that run in this process, on onnxruntime. Needs the `embed` extra."""

try:
    from memactor.embed._models import Embedder, Reranker
except ModuleNotFoundError as cause:
    raise ModuleNotFoundError(
        f"memactor.embed needs {cause.name}; install memactor with its 'embed' extra",
        name=cause.name,
    ) from cause

__all__ = ["Embedder", "Reranker"]
