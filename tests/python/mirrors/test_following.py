"""What a mirror holds after each kind of change."""

import shutil
import sqlite3
import time
from contextlib import closing

import memactor
import pytest
from memactor.mirrors import Progress


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_each_item_is_sent_once_across_restarts(service, note):
    note("first")
    note("another bank's", bank="other")
    assert service.mirror().catch_up() == Progress(sent=1, removed=0)
    note({"second": "Zoë"})
    assert service.mirror().catch_up() == Progress(sent=1, removed=0)
    assert service.mirror().catch_up(full=True) == Progress(sent=0, removed=0)
    assert service.texts() == ["first", '{"second": "Zoë"}']


def test_rollback_and_forget_reach_it_with_their_descendants(service, memory, note):
    note("kept")
    wrong, private = note("wrong"), note("private")
    note("from wrong", derived_from=wrong.ids)
    note("from private", derived_from=private.ids)
    assert len(service.caught_up()) == 5
    memory.forget("team", ids=private.ids)
    assert service.caught_up() == ["from wrong", "kept", "wrong"]
    memory.rollback("team", transaction=wrong.transaction)
    assert service.caught_up() == ["kept"]


@pytest.mark.parametrize("reused", [False, True])
def test_an_erased_bank_is_emptied(service, memory, note, reused):
    mirror = service.mirror()
    note("old")
    mirror.catch_up()
    memory.forget("team", all=True)
    if reused:
        note("new")
    assert mirror.catch_up() == Progress(sent=reused, removed=1)
    assert service.texts() == ["new"] * reused
    assert b"team" not in service.state.read_bytes()


def test_only_a_facts_current_value_is_held(service, memory):
    def set_plan(value, **fields):
        return memory.set_fact("team", subject="acme", name="plan", value=value, **fields)

    set_plan("basic", trust="user")
    assert service.caught_up() == ["acme.plan=basic"]
    upgrade = set_plan("pro", trust="user")
    set_plan("rumoured", trust="external")
    assert service.caught_up() == ["acme.plan=pro"]
    memory.rollback("team", transaction=upgrade.transaction)
    assert service.caught_up() == ["acme.plan=basic"]
    set_plan("secret", trust="user", sensitivity="restricted")
    assert service.caught_up() == []


def test_time_alone_expires_an_item_and_starts_a_fact(chroma, memory, note):
    mirror = chroma.mirror()
    memory.set_fact("team", subject="acme", name="plan", value="basic")
    mirror.catch_up()
    soon = time.time() + 2
    note("a one-time code", expires_at=soon)
    memory.set_fact("team", subject="acme", name="plan", value="pro", valid_from=soon)
    mirror.catch_up()
    assert chroma.texts() == ["a one-time code", "acme.plan=basic"] or time.time() >= soon
    time.sleep(max(0, soon - time.time()) + 0.01)
    mirror.catch_up()
    assert chroma.texts() == ["acme.plan=pro"]


def test_an_edited_turn_is_replaced_and_restored(chroma, memory):
    def sync(answer):
        turns = [{"role": "user", "content": "Why?"}, {"role": "assistant", "content": answer}]
        return memory.sync("team", session="s", budget=1000, messages=turns)

    sync("first")
    assert chroma.caught_up() == ["Why?", "first"]
    edit = sync("second")
    assert chroma.caught_up() == ["Why?", "second"]
    memory.rollback("team", transaction=edit.transaction)
    assert chroma.caught_up() == ["Why?", "first"]


def test_a_revision_replaces_an_item_and_its_retraction_restores_it(chroma, memory, note):
    mirror = chroma.mirror()
    first = note("first", external_id="n")
    note("from first", derived_from=first.ids)
    mirror.catch_up()
    revised = memory.revise("team", id=first.ids[0], content="second")
    mirror.catch_up()
    assert chroma.texts() == ["second"]
    memory.retract("team", ids=[revised.id])
    mirror.catch_up()
    assert chroma.texts() == ["first", "from first"]
    note("third", external_id="n")
    mirror.catch_up()
    assert chroma.texts() == ["third"]


def test_a_messages_credential_neither_leaves_nor_is_recalled(service, memory, credential):
    calls = []
    service.client.before = lambda name, arguments: calls.append(arguments)
    said = f"the dog logs in with {credential}"
    memory.add_messages("team", session="s", messages=[{"role": "user", "content": said}])
    (held,) = service.caught_up()
    assert held.startswith("the dog logs in with ") and credential not in "".join(calls)
    mirror = service.mirror()
    assert [hit.item.content for hit in mirror.recall("puppy")] == [held]
    assert [hit.item.content for hit in mirror.recall("puppy", mask_secrets=False)] == [said]


def test_a_credential_that_was_sent_before_masking_is_taken_back(chroma, tmp_path, credential):
    said = [{"role": "user", "content": each} for each in ("Hello", f"Use {credential}")]
    with memactor.open(tmp_path / "old.db", settings={"secrets.policy": "ignore"}) as memory:
        memory.add_messages("team", session="s", messages=said)
        assert credential in chroma.caught_up(memory=memory)[1]
    with closing(sqlite3.connect(chroma.state)) as state, state:
        state.execute("DELETE FROM settings WHERE name = 'masks_secrets'")
    with memactor.open(tmp_path / "old.db") as memory:
        assert [chroma.mirror(memory=memory).catch_up().sent for _ in range(2)] == [1, 0]
    assert len(chroma.texts()) == 2 and credential not in chroma.texts()[1]


def test_nothing_above_the_ceiling_leaves(service, note):
    calls = []
    service.client.before = lambda name, arguments: calls.append(arguments)
    for level in ("public", "internal"):
        note(level, sensitivity=level, metadata={"a": "zebra"}, source="zebra", tags=["zebra"])
    note("from a zebra", derived_from=note("zebra", sensitivity="confidential").ids)
    assert service.caught_up() == ["internal", "public"]
    assert calls and not any("zebra" in each for each in calls)
    assert service.caught_up(max_sensitivity="public") == ["public"]
    assert len(service.caught_up(max_sensitivity="confidential")) == 4


def test_a_transaction_larger_than_a_page_arrives_whole(chroma, memory, note):
    mirror = chroma.mirror(embedder=lambda texts: [[hash(text) % 999, 1.0] for text in texts])
    note("first")
    mirror.catch_up()
    memory.append("team", items=[{"content": f"item {n}", "source": "s"} for n in range(1100)])
    assert mirror.catch_up().sent == 1100
    memory.forget("team", source="s")
    assert mirror.catch_up().removed == 1100
    assert chroma.texts() == ["first"]


def test_a_store_put_back_from_a_backup_is_noticed(chroma, memory, note, tmp_path):
    note("before")
    memory.backup(to=str(tmp_path / "backup.db"))
    note("after")
    assert chroma.caught_up() == ["after", "before"]
    with memactor.open(shutil.copy(tmp_path / "backup.db", tmp_path / "again.db")) as restored:
        restored.append("team", items=[{"content": "instead"}])
        assert chroma.caught_up(memory=restored) == ["before", "instead"]


def test_a_follower_outlasts_an_outage_and_finishes_on_stop(service, memory, note):
    def down(name, arguments):
        raise ConnectionError("it is down")

    service.client.before = down
    mirror = service.mirror()
    with mirror.follow(interval=0.02) as follower:
        first = note("first")
        eventually(lambda: follower.error is not None)
        service.client.before = None
        eventually(lambda: follower.error is None)
        assert [hit.item.content for hit in mirror.recall("first")] == ["first"]
        memory.forget("team", ids=first.ids)
        note("last")
    assert (service.texts(), follower.error) == (["last"], None)


def test_it_follows_a_server(chroma, serve):
    server = serve()
    with memactor.open(server.url, token=server.token) as remote:
        mirror = chroma.mirror(memory=remote)
        remote.append("team", items=[{"content": "the dog barks"}])
        mirror.catch_up()
        assert [hit.item.content for hit in mirror.recall("puppy")] == ["the dog barks"]
        remote.forget("team", all=True)
        assert mirror.catch_up() == Progress(sent=0, removed=1)


def test_an_agents_token_is_refused_before_anything_leaves(chroma, serve):
    server = serve()
    server.call("append", bank="team", items=[{"content": "the dog barks"}])
    server.call("grant", bank="team", grantee="scout", role="read", clearance="restricted")
    token = server.call("create_token", grantee="scout")["token"]
    refusal = pytest.raises(memactor.Denied, match="owner's token")
    with memactor.open(server.url, token=token) as remote, refusal:
        chroma.mirror(memory=remote).catch_up()
    assert chroma.texts() == []
