"""BERT in plain NumPy and 32-bit floats, with Hugging Face's own tokenizers."""

import json
import math

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Tokenizer

erf = np.frompyfunc(math.erf, 1, 1)


class Reference:
    def __init__(self, folder, max_tokens):
        self.config = json.loads((folder / "config.json").read_text())
        tensors = load_file(folder / "model.safetensors")
        self.weights = {name.removeprefix("bert."): value for name, value in tensors.items()}
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(max_tokens)

    def linear(self, x, name):
        return x @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]

    def norm(self, x, name):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-12)
        return x * self.weights[f"{name}.LayerNorm.weight"] + self.weights[f"{name}.LayerNorm.bias"]

    def attend(self, x, name):
        heads = self.config["num_attention_heads"]
        query, key, value = (
            self.linear(x, f"{name}.{part}").reshape(len(x), heads, -1).transpose(1, 0, 2)
            for part in ("query", "key", "value")
        )
        scores = query @ key.transpose(0, 2, 1) / math.sqrt(query.shape[-1])
        shares = np.exp(scores - scores.max(-1, keepdims=True))
        mixed = shares / shares.sum(-1, keepdims=True) @ value
        return mixed.transpose(1, 0, 2).reshape(x.shape)

    def tokens(self, *texts):
        encoded = self.tokenizer.encode(*texts)
        x = self.weights["embeddings.word_embeddings.weight"][encoded.ids]
        x = x + self.weights["embeddings.token_type_embeddings.weight"][encoded.type_ids]
        x = x + self.weights["embeddings.position_embeddings.weight"][: len(x)]
        x = self.norm(x, "embeddings")
        for layer in range(self.config["num_hidden_layers"]):
            name = f"encoder.layer.{layer}"
            mixed = self.attend(x, f"{name}.attention.self")
            x = x + self.linear(mixed, f"{name}.attention.output.dense")
            x = self.norm(x, f"{name}.attention.output")
            wide = self.linear(x, f"{name}.intermediate.dense")
            wide = wide * (1 + erf(wide / math.sqrt(2)).astype(np.float32)) / 2
            x = self.norm(x + self.linear(wide, f"{name}.output.dense"), f"{name}.output")
        return x

    def vector(self, text):
        mean = self.tokens(text).mean(0)
        return mean / np.linalg.norm(mean)
