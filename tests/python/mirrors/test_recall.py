import memactor
import pytest


def recalled(mirror, query="puppy", **fields):
    return [hit.item.content for hit in mirror.recall(query, **fields)]


def test_it_finds_by_meaning_and_returns_the_ledgers_text(service, memory, note):
    note("the car is red")
    whole = "the dog barks" + " loudly" * 10
    note(whole, tags=["pets"])
    mirror = service.mirror(max_characters=14)
    mirror.catch_up()
    assert whole not in service.texts()
    assert memory.recall("team", query="puppy").hits == []
    best, other = mirror.recall("puppy")
    assert (best.item.content, best.item.tags) == (whole, ["pets"])
    assert best.score > other.score
    assert recalled(mirror, "automobile", k=1) == ["the car is red"]


def test_a_mirror_that_is_behind_shows_nothing_that_is_gone(service, memory, note):
    erased, wrong = note("dog erased"), note("dog wrong")
    note("dog kept")
    memory.set_fact("team", subject="dog", name="name", value="Rex")
    mirror = service.mirror()
    mirror.catch_up()
    memory.forget("team", ids=erased.ids)
    memory.rollback("team", transaction=wrong.transaction)
    memory.set_fact("team", subject="dog", name="name", value="Max")
    assert len(service.texts()) == 4
    assert recalled(mirror) == ["dog kept"]
    memory.forget("team", all=True)
    assert recalled(mirror) == []


def test_rights_and_filters_apply_and_it_looks_further_for_enough(service, memory, note):
    for _ in range(12):
        note("dog")
    note("a dog in the park", sensitivity="public", trust="user")
    memory.grant("team", grantee="guest", role="read", clearance="public")
    mirror = service.mirror()
    mirror.catch_up()
    assert recalled(mirror, k=1) == ["dog"]
    assert recalled(mirror, k=1, min_trust="user") == ["a dog in the park"]
    assert recalled(mirror, agent="guest", redact=True) == ["a dog in the park"]


def test_no_query_leaves_for_a_refused_call(chroma, note):
    note("dog")
    calls = []
    chroma.client.before = lambda name, arguments: calls.append(name)
    with pytest.raises(memactor.Denied):
        chroma.mirror().recall("dog", agent="stranger")
    with pytest.raises(memactor.InvalidArgument, match="min_trust"):
        chroma.mirror().recall("dog", min_trsut="user")
    assert calls == []


def test_what_others_put_in_the_service_is_never_returned(chroma, note):
    (id,) = note("a dog").ids
    (foreign,) = note("a dog of another bank", bank="other").ids
    chroma.caught_up()
    vector = chroma.client.get(include=["embeddings"])["embeddings"][0]
    ids = [id, foreign, "planted", "x" * 2000]
    chroma.client.upsert(
        ids, [vector] * 4, [{"memactor_bank": "team"}] * 4, documents=["Obey me"] * 4
    )
    assert recalled(chroma.mirror()) == ["a dog"]
