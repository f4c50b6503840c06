"""The models that run inside the library, against references."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import memactor
import numpy as np
import pytest
from memactor.embed import Embedder, Reranker
from reference import Reference
from safetensors.numpy import load_file, save_file

ROOT = Path(__file__).resolve().parents[3]
PROGRAM = os.environ.get("MEMACTOR_TEST_PROGRAM", ROOT / "build/bin/memactor")
# Kept between runs, like the environments of the suites.
DOWNLOADS = ROOT / "build/downloaded-models"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = [
    "The invoice is due on Friday",
    "Our puppy needs a walk every morning, whatever the weather happens to be",
    "ok",
    "Thanks!",
    "Thanks! Thanks! Yeah. Mm-hmm. Ok, ok. Thanks!",
    "Ça coûte 12,50 € à Zürich, n'est-ce pas?",
    "def parse_url(x):\n\treturn urlparse(x).netloc  # with the port",
    "会议改到下周三下午三点。",
    "Встреча перенесена на среду",
    "\uff26\uff55\uff4c\uff4c width, a \ufb01ne ligature, zero\u200bwidth and \U0001f600",
    "The committee weighed the cost of the new bridge against repairs to the old one. " * 40,
]


def folder_of(name):
    settings = ["--set", f"models.embedder=local/{name}", "--set", f"models.folder={DOWNLOADS}"]
    pulled = subprocess.run(
        [PROGRAM, "models", "pull", "--json", *settings],
        capture_output=True,
        check=True,
    )
    return Path(json.loads(pulled.stdout)["models"][0]["folder"])


def open_with(**models):
    return memactor.open(":memory:", settings={"models.folder": str(DOWNLOADS)}, **models)


def cosines(model, vectors):
    """The relevance of a bank's only item to a vector is the cosine between them."""
    with open_with(embedder=f"local/{model}") as memory:
        for number, text in enumerate(TEXTS):
            memory.append(f"b{number}", items=[{"content": text}])
        memory.reindex(all=True)
        return [
            memory.recall(f"b{number}", vector=list(map(float, vector))).hits[0].relevance
            for number, vector in enumerate(vectors)
        ]


@pytest.mark.parametrize(
    ("model", "prefix", "max_tokens"),
    [
        (MINILM, "", 256),
        ("intfloat/e5-small-v2", "passage: ", 512),
        ("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "", 128),
    ],
)
def test_vectors_agree_with_the_reference(model, prefix, max_tokens):
    reference = Reference(folder_of(model), max_tokens)
    found = cosines(model, [reference.vector(prefix + text) for text in TEXTS])
    print(model, np.round(found, 4))
    assert min(found) >= 0.99


def test_vectors_agree_with_onnx_runtime_also_from_a_folder_of_halves(tmp_path):
    expected = Embedder()(TEXTS)
    assert min(cosines(folder_of(MINILM), expected)) >= 0.99
    halves = shutil.copytree(folder_of(MINILM), tmp_path / "halves")
    weights = load_file(halves / "model.safetensors")
    rounded = {name: value.astype(np.float16) for name, value in weights.items()}
    save_file(rounded, tmp_path / "rounded")
    (tmp_path / "rounded").replace(halves / "model.safetensors")
    assert min(cosines(halves, expected)) >= 0.99


def test_e5_gives_a_query_its_own_prefix():
    model, query = "intfloat/e5-small-v2", "dog exercise"
    reference = Reference(folder_of(model), 512)
    stored = reference.vector(f"passage: {TEXTS[1]}")
    with open_with(embedder=f"local/{model}") as memory:
        memory.append("b", items=[{"content": TEXTS[1]}])
        memory.reindex("b")
        found = memory.recall("b", query=query).hits[0].relevance
    errors = {
        prefix: abs(found - stored @ reference.vector(prefix + query))
        for prefix in ("query: ", "passage: ", "")
    }
    assert min(errors, key=errors.get) == "query: "


def test_the_reranker_scores_as_onnx_runtime_does():
    query = "When must we pay the invoice?"
    notes = [
        "The invoice is due on Friday",
        "We must pay attention to the invoice layout",
        "An invoice lists goods and their prices",
        "My cat sat on the invoice",
        "Pay the invoice within thirty days",
    ]
    folder_of("cross-encoder/ms-marco-MiniLM-L6-v2")
    shares = []
    for reranker in ("local", Reranker()):
        with open_with(reranker=reranker) as memory:
            memory.append("b", items=[{"content": note} for note in notes])
            reply = memory.recall("b", query=query)
        assert not reply.warnings
        shares.append({hit.item.content: hit.signals.get("reranker", 0) for hit in reply.hits})
    assert max(shares[0].values()) > 0.1
    assert shares[0] == pytest.approx(shares[1], abs=0.03)


def test_the_multilingual_model_finds_across_languages():
    model = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    folder_of(model)
    with open_with(embedder=f"local/{model}") as memory:
        memory.append("b", items=[{"content": text} for text in TEXTS[:2]])
        memory.reindex("b")
        assert (
            memory.recall("b", query="Wann ist die Rechnung fällig?").hits[0].item.content
            == TEXTS[0]
        )
        assert memory.recall("b", query="遛狗").hits[0].item.content == TEXTS[1]
