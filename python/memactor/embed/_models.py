"""The embedder and the reranker, and the batching that they share."""

import os
from collections.abc import Iterator, Sequence
from typing import Any, Literal

import numpy as np
import onnxruntime

from memactor._errors import InvalidArgument
from memactor.embed._bert import bert_classifier
from memactor.embed._files import Array, load_config, load_tokenizer, load_weights, model_file

# Small batches waste little on padding and keep activations in the CPU's cache.
BATCH_TOKENS = 512


def open_session(model: str | bytes, threads: int | None) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or len(os.sched_getaffinity(0))
    # Spinning workers would take CPU from the runtime.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def batches(encodings: list[Any]) -> Iterator[tuple[list[int], dict[str, Array]]]:
    """Yield original positions and padded BERT inputs, grouped by length."""
    order = sorted(range(len(encodings)), key=lambda i: -len(encodings[i].ids))
    start = 0
    while start < len(order):
        width = len(encodings[order[start]].ids)
        rows = order[start : start + max(1, BATCH_TOKENS // width)]
        ids, types, mask = np.zeros((3, len(rows), width), np.int64)
        for row, index in enumerate(rows):
            length = len(encodings[index].ids)
            ids[row, :length] = encodings[index].ids
            types[row, :length] = encodings[index].type_ids
            mask[row, :length] = 1
        yield rows, {"input_ids": ids, "token_type_ids": types, "attention_mask": mask}
        start += len(rows)


def sigmoid(x: Array) -> Array:
    # Unlike 1 / (1 + exp(-x)), this cannot overflow.
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * x))


class Embedder:
    """A model that has `onnx/model.onnx` and `tokenizer.json`, by hub name or in a folder.

    Texts are cut at `max_tokens`. `pooling` must be the one that the model was trained with.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] = "Xenova/all-MiniLM-L6-v2",
        *,
        pooling: Literal["mean", "cls"] = "mean",
        max_tokens: int = 256,
        threads: int | None = None,
    ) -> None:
        if pooling not in ("mean", "cls"):
            raise InvalidArgument(f"pooling must be mean or cls, not {pooling!r}")
        model = os.fspath(model)
        # Vectors are stored under this name, and never compared with those of another.
        self.name = model if pooling == "mean" else f"{model}:{pooling}"
        self._pooling = pooling
        self._tokenizer = load_tokenizer(model, truncate=max_tokens)
        self._session = open_session(str(model_file(model, "onnx/model.onnx")), threads)

    def __call__(self, texts: Sequence[str]) -> list[list[float]]:
        """One unit vector for each text."""
        wanted = [each.name for each in self._session.get_inputs()]
        vectors: list[list[float]] = [[] for _ in texts]
        for rows, inputs in batches(self._tokenizer.encode_batch(list(texts))):
            hidden = self._session.run(None, {name: inputs[name] for name in wanted})[0]
            # Normalising makes the sum equal to the mean.
            summed = (hidden * inputs["attention_mask"][:, :, None]).sum(axis=1)
            pooled = summed if self._pooling == "mean" else hidden[:, 0]
            pooled /= np.linalg.norm(pooled, axis=1, keepdims=True)
            for index, vector in zip(rows, pooled, strict=True):
                vectors[index] = vector.tolist()
        return vectors


class Reranker:
    """A BERT cross-encoder that has `model.safetensors`, by hub name or in a folder.

    With `int8` it is faster, and its scores are approximate.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] = "cross-encoder/ms-marco-MiniLM-L6-v2",
        *,
        int8: bool = False,
        threads: int | None = None,
    ) -> None:
        model = os.fspath(model)
        config = load_config(model)
        is_classifier = config.get("architectures") == ["BertForSequenceClassification"]
        if not is_classifier or len(config.get("id2label", ())) != 1:
            raise InvalidArgument(f"'{model}' is not a BERT cross-encoder with one score")
        self._tokenizer = load_tokenizer(model, truncate=config["max_position_embeddings"])
        self._session = open_session(bert_classifier(config, load_weights(model), int8), threads)

    def __call__(self, query: str, texts: Sequence[str]) -> list[float]:
        """One score from 0 to 1 for each text."""
        logits = np.zeros(len(texts))
        for rows, inputs in batches(self._tokenizer.encode_batch([(query, t) for t in texts])):
            inputs["position_ids"] = np.indices(inputs["input_ids"].shape, np.int64)[1]
            logits[rows] = self._session.run(None, inputs)[0].ravel()
        return [float(score) for score in sigmoid(logits)]
