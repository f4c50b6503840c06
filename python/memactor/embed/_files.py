"""Reads a model's files from a folder, or from the Hugging Face hub."""

import json
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from memactor._errors import NotFound

Json: TypeAlias = dict[str, Any]
Array: TypeAlias = NDArray[Any]


def model_file(model: str, name: str) -> Path:
    if Path(model).is_dir():
        if not (path := Path(model, name)).is_file():
            raise NotFound(f"the model folder '{model}' has no {name}")
        return path
    try:
        return Path(hf_hub_download(model, name))
    except Exception as cause:
        raise NotFound(
            f"'{model}' is not a folder, and the hub did not give its {name}: {cause}"
        ) from cause


def load_config(model: str) -> Json:
    config: Json = json.loads(model_file(model, "config.json").read_bytes())
    return config


def load_weights(model: str) -> dict[str, Array]:
    tensors = load_file(model_file(model, "model.safetensors"))
    return {name: tensor.astype(np.float32, copy=False) for name, tensor in tensors.items()}


def load_tokenizer(model: str, truncate: int | None = None) -> Tokenizer:
    spec = json.loads(model_file(model, "tokenizer.json").read_bytes())
    # Some exports pad and truncate to a fixed length; a batch is padded only as far as needed.
    spec["padding"] = spec["truncation"] = None
    tokenizer = Tokenizer.from_str(json.dumps(spec))
    if truncate:
        tokenizer.enable_truncation(truncate)
    return tokenizer
