"""Downloads all-MiniLM-L6-v2, and writes it as GGUF to the path given."""

import json
import sys
from pathlib import Path

import gguf
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def fetch(name):
    return Path(hf_hub_download(MODEL, name))


def spelled_for_llama(token):
    """WordPiece marks the pieces that continue a word, and llama.cpp those that start one."""
    if token.startswith("[") and token.endswith("]"):
        return token
    return token[2:] if token.startswith("##") else "\u2581" + token


def add_sizes(writer, config):
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_token_type_count(config["type_vocab_size"])


def add_vocabulary(writer, ids):
    writer.add_tokenizer_model("bert")
    writer.add_token_list([spelled_for_llama(token) for token in sorted(ids, key=ids.get)])
    writer.add_bos_token_id(ids["[CLS]"])
    writer.add_sep_token_id(ids["[SEP]"])
    writer.add_unk_token_id(ids["[UNK]"])
    writer.add_pad_token_id(ids["[PAD]"])
    writer.add_mask_token_id(ids["[MASK]"])


def add_weights(writer, weights, layers):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, layers)
    for name, tensor in weights.items():
        if not name.startswith(("pooler.", "embeddings.position_ids")):
            writer.add_tensor(names.get_name(name, try_suffixes=(".weight", ".bias")), tensor)


def main(path):
    config = json.loads(fetch("config.json").read_bytes())
    unfinished = path.with_suffix(".part")
    writer = gguf.GGUFWriter(unfinished, "bert")
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.MEAN)
    add_sizes(writer, config)
    add_vocabulary(writer, json.loads(fetch("tokenizer.json").read_bytes())["model"]["vocab"])
    add_weights(writer, load_file(fetch("model.safetensors")), config["num_hidden_layers"])
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    unfinished.rename(path)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
