"""The embedder path, against a real model that takes 512 tokens."""

import json
import time

import pytest

# No question shares a word with its note.
NOTES = {
    "Which foods trigger an allergic reaction?": "Mia has a severe allergy to peanuts and shrimp.",
    "Who can repair my car?": "Jonas, an auto mechanic, fixes broken vehicles.",
    "When do employees get paid?": "Staff salaries are transferred on the 25th of each month.",
    "Does anyone own a dog?": "Priya adopted her Labrador puppy last spring.",
}
LONG_NOTES = {
    "prose": " ".join(f"Row {n}: prune vines, pick grapes, press 2{n}7 kg." for n in range(120)),
    "no_spaces": ",".join(f"{n * 2654435761 % 2**32:x}" for n in range(700)),
    "chinese": "今年秋天山上的葡萄长得很好。" * 150,
}


def append(memory, texts, bank="team"):
    memory.call("append", bank, items=[{"content": text} for text in texts])


def best_once_embedded(memory, query, bank="team"):
    """The text of the best hit, from the first recall that leaves nothing out."""
    deadline = time.monotonic() + 30
    while (reply := memory.call("recall", bank, query=query)).get("warnings"):
        assert time.monotonic() < deadline, reply["warnings"]
        time.sleep(0.1)
    return reply["hits"][0]["item"]["content"]


def assert_found_by_meaning(memory, bank="team"):
    assert {query: best_once_embedded(memory, query, bank) for query in NOTES} == NOTES


def test_notes_are_embedded_in_the_background_and_found_by_meaning(memory):
    append(memory, NOTES.values())
    assert_found_by_meaning(memory)
    reply = memory.call("reindex")
    assert (reply["width"], reply["embedded"]) == (384, 0)


@pytest.mark.parametrize("kind", LONG_NOTES)
def test_a_note_over_the_limit_stops_neither_its_bank_nor_another(kind, server, memory):
    long_note = LONG_NOTES[kind]
    status, body = server.embed(long_note.encode()[:3000].decode(errors="ignore"))
    assert status >= 400 and "tokens" in body["error"]["message"]

    first, *others = NOTES.values()
    append(memory, [first, long_note, *others])
    assert_found_by_meaning(memory)
    # More refusals in a row than a breaker allows an outage.
    for copy in range(3):
        append(memory, [f"{copy}. {long_note}"])
        memory.call("reindex")
    append(memory, NOTES.values(), "other")
    assert_found_by_meaning(memory, "other")


def test_a_query_over_the_limit_does_not_open_the_breaker(memory):
    append(memory, NOTES.values())
    memory.call("reindex")
    for copy in range(3):
        memory.call("recall", query=f"{copy}. {LONG_NOTES['prose']}")
    assert_found_by_meaning(memory)


def injected(memory, question):
    """The notes that `sync` adds to the prompt of a new conversation."""
    messages = [{"role": "user", "content": question}]
    reply = memory.call("sync", session=question, messages=messages, budget=4000, recall={})
    return [note for note in NOTES.values() if note in json.dumps(reply["messages"])]


@pytest.mark.parametrize("question", NOTES)
def test_sync_injects_the_note_that_a_question_paraphrases(question, memory):
    append(memory, NOTES.values())
    memory.call("reindex")
    assert injected(memory, question) == [NOTES[question]]


@pytest.mark.parametrize("question", ["How far away is Neptune?", "Explain binary search trees."])
def test_sync_injects_nothing_for_an_unrelated_question(question, memory):
    append(memory, NOTES.values())
    memory.call("reindex")
    assert injected(memory, question) == []


def test_sync_does_not_warn_that_its_own_question_is_not_embedded_yet(memory):
    append(memory, NOTES.values())
    for question in NOTES:
        memory.call("reindex")
        messages = [{"role": "user", "content": question}]
        reply = memory.call("sync", session=question, messages=messages, budget=4000, recall={})
        assert not reply.get("warnings")
