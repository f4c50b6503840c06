"""Real hub models, in this process and behind the benchmarks' server."""

import json
import subprocess
import sys
import urllib.request
from pathlib import Path

import memactor
import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from memactor.embed import Embedder, Reranker

ROOT = Path(__file__).resolve().parents[3]
NOTES = [
    "The invoice is due on Friday",
    "Our puppy needs a walk every morning, whatever the weather happens to be",
    "The server room is too warm",
]


@pytest.fixture(scope="module")
def embedder():
    return Embedder()


@pytest.fixture(scope="module")
def reranker():
    return Reranker()


def test_recall_finds_by_meaning(embedder, reranker):
    with memactor.open(":memory:", embedder=embedder, reranker=reranker) as memory:
        memory.append("team", items=[{"content": note} for note in NOTES])
        indexed = memory.reindex("team")
        reply = memory.recall("team", query="dog exercise")
    assert (indexed.model, indexed.width) == ("Xenova/all-MiniLM-L6-v2", 384)
    assert reply.hits[0].item.content == NOTES[1] and not reply.warnings


def test_padding_and_order_change_no_result(embedder, reranker):
    texts = [*NOTES, "", "word " * 5000]
    assert np.allclose(embedder(texts), [embedder([text])[0] for text in texts], atol=1e-4)
    scores = reranker("When must we pay the invoice?", texts)
    alone = [reranker("When must we pay the invoice?", [text])[0] for text in texts]
    assert np.allclose(scores, alone, atol=1e-4) and np.argmax(scores) == 0
    assert embedder([]) == reranker("anything", []) == []


def test_a_model_loads_from_a_folder_and_a_wrong_one_is_named(embedder, tmp_path):
    with pytest.raises(memactor.NotFound, match=r"has no tokenizer\.json"):
        Embedder(tmp_path)
    (tmp_path / "onnx").mkdir()
    for name in ("tokenizer.json", "config.json", "onnx/model.onnx"):
        (tmp_path / name).symlink_to(hf_hub_download(embedder.name, name))
    assert np.allclose(Embedder(tmp_path)(NOTES), embedder(NOTES))
    first_token = Embedder(tmp_path, pooling="cls")
    assert first_token.name.endswith(":cls") and not np.allclose(
        first_token(NOTES), embedder(NOTES)
    )
    with pytest.raises(memactor.InvalidArgument, match="not a BERT cross-encoder"):
        Reranker(tmp_path)


def test_the_model_server_gives_the_same_answers(embedder, reranker):
    def post(path, **body):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(url + path, json.dumps(body).encode(), timeout=300) as reply:
            return json.load(reply)

    command = [sys.executable, ROOT / "bench/model_server.py"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        url = server.stdout.readline().decode().strip()
        vectors = post("/embeddings", model=embedder.name, input=NOTES)["data"]
        model = "cross-encoder/ms-marco-MiniLM-L6-v2"
        best = post("/rerank", model=model, query="heat", documents=NOTES)["results"][0]
    assert np.allclose([each["embedding"] for each in vectors], embedder(NOTES), atol=1e-5)
    assert best["relevance_score"] == pytest.approx(max(reranker("heat", NOTES)), abs=1e-5)
