import re
from pathlib import Path

import loopback
import mem0
import services

PAGE = Path(__file__).parents[3] / "docs/reference/mirrors.md"


def test_the_snippets_run_in_order(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with loopback.Embeddings() as embeddings, loopback.SuperMemory() as hosted:
        # The page leaves these clients at their defaults, which reach the internet.
        local = mem0.Memory.from_config(services.mem0_config(tmp_path, embeddings.url))
        client = services.Supermemory(api_key="none", base_url=hosted.url)
        monkeypatch.setattr("mem0.Memory", lambda: local)
        monkeypatch.setattr("supermemory.Supermemory", lambda: client)
        monkeypatch.setattr(
            "chromadb.api.types.DefaultEmbeddingFunction.__call__",
            lambda self, input: services.embedder(input),
        )
        names = {}
        for snippet in re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL):
            exec(snippet, names)
        names["memory"].close()
        assert len(hosted.documents) == len(local.get_all(filters={"user_id": "team"})["results"])
        assert len(hosted.documents) == names["collection"].count() == 2
        local.vector_store.client.close()
    assert capsys.readouterr().out == "The dog needs a walk\n"
