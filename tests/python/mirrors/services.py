"""Each service's real client, with a way to see what it holds and to make it fail."""

import chromadb
import loopback
import mem0
from memactor.mirrors import ChromaMirror, Mem0Mirror, SuperMemoryMirror
from supermemory import Supermemory


class Faulty:
    """Passes calls on to a client. `before` and `after` see each one, and may raise."""

    def __init__(self, client):
        self._client = client
        self.before = self.after = None

    def __getattr__(self, name):
        found = getattr(self._client, name)
        if not callable(found):
            return found

        def call(*arguments, **keywords):
            if self.before:
                self.before(name, repr((arguments, keywords)))
            reply = found(*arguments, **keywords)
            if self.after:
                self.after(name, repr((arguments, keywords)))
            return reply

        return call


class Service:
    def __init__(self, kind, memory, client, folder, held, server=None, **options):
        self.client = Faulty(client)
        self.server = server
        self.state = folder / "mirror.db"
        self.texts = lambda: sorted(held())
        self._make = lambda memory=memory, **given: kind(
            memory, self.client, **{"bank": "team", "state": self.state, **options, **given}
        )

    def mirror(self, **options):
        """A new object each time, as after a restart."""
        return self._make(**options)

    def caught_up(self, **options):
        self.mirror(**options).catch_up()
        return self.texts()


def embedder(texts):
    return [loopback.vector_of(text) for text in texts]


def chroma(memory, folder):
    settings = chromadb.Settings(anonymized_telemetry=False)
    with chromadb.PersistentClient(folder / "chroma", settings) as client:
        collection = client.get_or_create_collection("mirror", embedding_function=None)

        def held():
            return collection.get()["documents"]

        yield Service(ChromaMirror, memory, collection, folder, held, embedder=embedder)


def mem0_config(folder, url):
    model = {"api_key": "none", "openai_base_url": url}
    vectors = {"path": str(folder / "qdrant"), "embedding_model_dims": loopback.WIDTH}
    return {
        "embedder": {"provider": "openai", "config": model},
        "llm": {"provider": "openai", "config": model},
        "vector_store": {"provider": "qdrant", "config": {**vectors, "on_disk": True}},
        "history_db_path": str(folder / "history.db"),
    }


def local_mem0(memory, folder):
    with loopback.Embeddings() as server:
        client = mem0.Memory.from_config(mem0_config(folder, server.url))

        def held():
            found = client.get_all(filters={"user_id": "team"}, top_k=1000)
            return [each["memory"] for each in found["results"]]

        yield Service(Mem0Mirror, memory, client, folder, held)
        client.vector_store.client.close()
        client.close()


def hosted_mem0(memory, folder):
    with loopback.Mem0Platform() as server:
        client = mem0.MemoryClient(api_key="none", host=server.url)

        def held():
            return [each["memory"] for each in (server.memories | server.queued).values()]

        yield Service(Mem0Mirror, memory, client, folder, held)


def supermemory(memory, folder):
    with loopback.SuperMemory() as server:
        client = Supermemory(api_key="none", base_url=server.url)

        def held():
            return [each["content"].partition("] ")[2] for each in list(server.documents.values())]

        yield Service(SuperMemoryMirror, memory, client, folder, held, server)
