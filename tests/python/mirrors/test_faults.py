import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import loopback
import memactor
import pytest
from memactor.mirrors import Mem0Mirror, Progress


def fails(when=lambda name, arguments: True):
    def check(name, arguments):
        if when(name, arguments):
            raise ConnectionError("no answer")

    return check


def test_an_outage_loses_nothing_and_never_sends_what_was_forgotten(service, memory, note):
    old = note("old")
    service.caught_up()
    service.client.before = fails()
    note("new")
    secret = note("zebra")
    with pytest.raises(memactor.Unavailable, match=r"2 items still to send.*no answer"):
        service.caught_up()
    memory.forget("team", ids=old.ids + secret.ids)
    service.client.before = fails(lambda name, arguments: "zebra" in arguments)
    assert service.caught_up() == ["new"]


def lose_the_answer_for(word, service):
    service.client.after = fails(lambda name, arguments: word in arguments)
    with pytest.raises(memactor.Unavailable):
        service.caught_up()
    service.client.after = None


def test_a_lost_answer_duplicates_nothing(service, note):
    note("horse")
    note("zebra")
    lose_the_answer_for("zebra", service)
    assert service.texts() == ["horse", "zebra"]
    assert service.caught_up() == ["horse", "zebra"]


def test_an_addition_that_arrives_after_its_removal_is_removed_again(hosted_mem0, memory, note):
    secret = note("zebra")
    lose_the_answer_for("zebra", hosted_mem0)
    memory.forget("team", ids=secret.ids)
    assert hosted_mem0.caught_up() == ["zebra"]
    assert hosted_mem0.caught_up() == []


def test_an_item_that_is_always_refused_holds_up_no_other(chroma, memory, note):
    old = note("old")
    chroma.caught_up()
    chroma.client.before = fails(lambda name, arguments: "poison" in arguments)
    for text in ("poison 1", "poison 2", "poison 3", "poison 4", "fine"):
        note(text)
    memory.forget("team", ids=old.ids)
    for _ in range(3):
        with pytest.raises(memactor.Unavailable):
            chroma.caught_up()
    assert chroma.texts() == ["fine"]


KILLED_AFTER_ITS_SECOND_ADDITION = """
import os, sys, memactor, supermemory
from memactor.mirrors import SuperMemoryMirror

class Dying(supermemory.Supermemory):
    def add(self, namespace, **fields):
        super().add(namespace, **fields)
        if fields["content"].endswith("two"):
            os._exit(9)

store, url, state = sys.argv[1:]
client = Dying(api_key="none", base_url=url)
SuperMemoryMirror(memactor.open(store), client, bank="team", state=state).catch_up()
"""


def test_a_crash_loses_and_duplicates_nothing(supermemory, memory, note):
    for text in ("one", "two", "three"):
        note(text)
    arguments = [memory.settings["store"], supermemory.server.url, supermemory.state]
    crashed = subprocess.run([sys.executable, "-c", KILLED_AFTER_ITS_SECOND_ADDITION, *arguments])
    assert (crashed.returncode, supermemory.texts()) == (9, ["one", "two"])
    assert supermemory.caught_up() == ["one", "three", "two"]


def test_mirrors_that_share_a_state_take_turns(supermemory, note):
    for number in range(20):
        note(f"item {number}")
    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(lambda _: supermemory.mirror().catch_up().sent, range(4))) == 20


def test_supermemory_gets_no_bare_url_no_blind_retry_and_a_second_delete(supermemory, memory, note):
    server = supermemory.server
    link = note("http://127.0.0.1/page")
    server.status_of_adds = 500
    with pytest.raises(memactor.Unavailable):
        supermemory.caught_up()
    (document,) = server.documents.values()
    assert document["content"] == "[note] http://127.0.0.1/page"
    assert document["taskType"] == "superrag"

    server.processing = set(link.ids)
    memory.forget("team", ids=link.ids)
    with pytest.raises(memactor.Unavailable, match="1 to remove"):
        supermemory.caught_up()
    server.processing = set()
    assert supermemory.mirror().catch_up() == Progress(sent=0, removed=1)
    assert server.documents == {}


def test_mem0s_history_loses_the_text_and_other_memories_stay(mem0, memory, note, tmp_path):
    def add(text):
        return mem0.client.add(text, user_id="team", infer=False)["results"][0]["id"]

    add("their own")
    mem0.client.delete(add("deleted by Mem0 alone"))
    secret = note("zebra")
    mem0.caught_up()
    assert b"zebra" in (tmp_path / "history.db").read_bytes()
    memory.forget("team", ids=secret.ids)
    assert mem0.caught_up() == ["their own"]
    history = (tmp_path / "history.db").read_bytes()
    assert b"zebra" not in history and b"deleted by Mem0 alone" in history


def test_wrong_arguments_are_named(chroma, memory, tmp_path):
    import mem0

    notes = tmp_path / "notes.txt"
    notes.write_text("Some notes that must not be overwritten.")
    chroma.caught_up()
    for options, cause in [
        ({"max_sensitivity": "secret"}, "max_sensitivity"),
        ({"max_characters": 0}, "max_characters"),
        ({"memory": memory.aio}, "blocking"),
        ({"bank": "other"}, "another bank"),
        ({"state": notes}, "not a mirror's state"),
        ({"state": Path(memory.settings["store"])}, "not the store"),
    ]:
        with pytest.raises(memactor.InvalidArgument, match=cause):
            chroma.caught_up(**options)
    assert notes.read_text().startswith("Some notes")
    with loopback.Mem0Platform() as server, pytest.raises(memactor.InvalidArgument, match="Async"):
        client = mem0.AsyncMemoryClient(api_key="none", host=server.url)
        Mem0Mirror(memory, client, bank="team", state=tmp_path / "other.db")
