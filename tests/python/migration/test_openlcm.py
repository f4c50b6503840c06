import asyncio
import base64
import gc
import json
import random
import shutil
import sqlite3

import pytest

CALL = {"id": "c1", "type": "function", "function": {"name": "find", "arguments": '{"q":"é"}'}}
TURNS = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": "Find it"},
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "content": '[{"name": "a.txt", "type": "file"}]', "tool_call_id": "c1"},
    {"role": "assistant", "content": "It is in a.txt"},
]
MISSING = "large outputs were not in lcm-large-outputs, so placeholders remain"


@pytest.fixture
def start(openlcm, theirs):
    def engine(**settings):
        summaries = (f"Summary {number}" for number in range(10_000))
        made = openlcm.LCMEngine(
            summarize_fn=lambda prompt, max_tokens: next(summaries),
            config=openlcm.LCMConfig(**settings),
            db_path=theirs / "lcm.db",
        )
        made.bind_session("chat", context_length=1000)
        return made

    return engine


def long_chat(engine, turns=60):
    async def talk():
        messages = [TURNS[0]]
        for number in range(turns):
            role = "assistant" if number % 2 else "user"
            messages.append({"role": role, "content": f"Turn {number}. " + "Some words. " * 40})
            messages = await engine.compress(messages)
        engine.end_session(messages)

    asyncio.run(talk())


def compacting(start, **settings):
    return start(fresh_tail_count=4, leaf_chunk_tokens=200, condensation_fanin=2, **settings)


def nodes_in(theirs):
    with sqlite3.connect(theirs / "lcm.db") as database:
        database.row_factory = sqlite3.Row
        return database.execute("SELECT * FROM summary_nodes").fetchall()


def history(cli, *flags):
    return cli("history", "--bank", "lcm", "--session", "chat", *flags)["messages"]


def test_messages_and_calls_come_back_as_given(cli, start, theirs, contents):
    start().end_session(TURNS)
    gc.collect()
    before = contents(theirs)
    assert [path.name for path in before] == ["lcm.db"]
    assert cli.notices(theirs / "lcm.db") == {}
    assert history(cli) == TURNS
    trust = [each["trust"] for each in cli.items("lcm")]
    assert trust == ["verified", "user", "inferred", "external", "inferred"]
    assert contents(theirs) == before


def test_a_database_in_use_is_read_with_its_log(cli, start, theirs):
    engine = start()
    engine.end_session(TURNS)
    files = [theirs / "lcm.db", theirs / "lcm.db-wal"]
    before = [path.read_bytes() for path in files]
    cli("import", files[0])
    assert history(cli) == TURNS
    assert [path.read_bytes() for path in files] == before


def test_calls_that_an_adapter_packed_are_unpacked(cli, start, theirs):
    from openlcm.adapters.openai import OpenAIMessages

    packed = OpenAIMessages.to_lcm(TURNS)
    assert "tool_calls" in packed[2]["content"]
    start().end_session(packed)
    cli("import", theirs / "lcm.db")
    assert history(cli) == TURNS
    assert history(cli, "--format", "anthropic")[1]["content"][0]["input"] == {"q": "é"}


def test_the_conversation_goes_on_without_duplicates(cli, start, theirs):
    start().end_session(TURNS)
    cli("import", theirs / "lcm.db")
    messages = json.dumps([*TURNS, {"role": "user", "content": "Thanks"}])
    reply = cli("sync", "--bank=lcm", "--session=chat", "--budget=4000", "--messages", messages)
    assert len(reply["ids"]) == 1


def test_anthropic_blocks_and_unknown_roles_are_kept(cli, start, theirs):
    use = {
        "role": "assistant",
        "content": [{"type": "tool_use", "id": "t", "name": "f", "input": {}}],
    }
    start().end_session([TURNS[1], use, {"role": "critic", "content": "Too long"}])
    assert cli.notices(theirs / "lcm.db") == {"messages with an unknown role became notes": 1}
    _, call, note = cli.items("lcm")
    assert (call["format"], call["message"]) == ("anthropic", use)
    assert note["content"] == {"role": "critic", "content": "Too long"}


def test_large_outputs_and_images_are_put_back(cli, start, theirs, tmp_path):
    picture = "data:image/png;base64," + base64.b64encode(random.randbytes(6000)).decode()
    call = {**CALL, "function": {"name": "see", "arguments": json.dumps({"image": picture})}}
    turns = [
        {"role": "user", "content": [{"type": "image_url", "image_url": {"url": picture}}]},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "content": 'a "long" line\n' * 2000, "tool_call_id": "c1"},
    ]
    start(large_output_externalization_enabled=True).end_session(turns)
    assert len(list((theirs / "lcm-large-outputs").iterdir())) == 3
    assert cli.notices(theirs / "lcm.db") == {}
    assert history(cli) == turns

    moved = shutil.move(theirs / "lcm-large-outputs", tmp_path / "elsewhere")
    assert cli.notices(theirs / "lcm.db", "--bank", "without") == {MISSING: 3}
    variable = {"LCM_LARGE_OUTPUT_EXTERNALIZATION_PATH": str(moved)}
    assert cli.notices(theirs / "lcm.db", "--bank", "with", env=variable) == {}


def test_a_placeholder_in_a_message_reads_no_other_file(cli, start, theirs):
    engine = start(large_output_externalization_enabled=True)
    engine.bind_session("other")
    engine.end_session([{"role": "user", "content": "private words " * 2000}])
    (output,) = (theirs / "lcm-large-outputs").iterdir()
    (theirs / "outside.json").write_text('{"content": "private words"}')
    turns = [
        {"role": "user", "content": f"[Externalized payload: kind=x; ref={name}]"}
        for name in (output.name, "../outside.json")
    ]
    engine.bind_session("chat")
    engine.end_session(turns)
    cli("import", theirs / "lcm.db")
    assert history(cli) == turns


@pytest.mark.parametrize("request_bytes", [64 << 20, 8000])
def test_the_summary_graph_keeps_its_shape(cli, start, theirs, request_bytes):
    long_chat(compacting(start))
    nodes = nodes_in(theirs)
    assert max(node["depth"] for node in nodes) >= 1
    limit = f"limits.request_bytes={request_bytes}"
    assert cli.notices(theirs / "lcm.db", "--set", limit) == {}
    ours = {each["metadata"]["imported_id"]: each for each in cli.items("lcm")}
    for node in nodes:
        summary = ours[f"node:{node['node_id']}"]
        prefix = node["source_type"].removesuffix("s")
        sources = {ours[f"{prefix}:{each}"]["id"] for each in json.loads(node["source_ids"])}
        assert (summary["kind"], summary["content"]) == ("summary", node["summary"])
        assert (set(summary["derived_from"]), summary["depth"]) == (sources, node["depth"] + 1)

    prompt = cli("context", "--bank", "lcm", "--session", "chat", "--budget", 4000)
    assert prompt["summaries"] and prompt["omitted"] == 0
    erased = cli("forget", "--bank", "lcm", ours["message:2"]["id"])["erased"]
    assert ours["node:1"]["id"] in erased and len(erased) >= 3


def test_nodes_outside_the_tree_become_notes_that_forget_reaches(cli, start, theirs):
    from openlcm.core.dag import SummaryDAG, SummaryNode

    start().end_session(TURNS)
    graph = SummaryDAG(theirs / "lcm.db")
    for text, sources in (("leaf", [2, 3, 4]), ("overlap", [4, 5]), ("no sources", [])):
        graph.add_node(SummaryNode(session_id="chat", summary=text, source_ids=sources))
    assert sorted(cli.notices(theirs / "lcm.db").values()) == [1, 1]
    *turns, leaf, overlap, unsourced = cli.items("lcm")
    assert [each["kind"] for each in (leaf, overlap, unsourced)] == ["summary", "note", "note"]
    assert len(cli("forget", "--bank", "lcm", turns[3]["id"])["erased"]) == 4


def test_what_a_rollover_carried_opens_the_new_session(cli, start, theirs):
    engine = compacting(start, new_session_retain_depth=1)
    long_chat(engine, 20)
    assert engine.rollover_session("chat", "next") > 0
    engine.end_session(TURNS)
    cli("import", theirs / "lcm.db")
    prompt = cli("context", "--bank", "lcm", "--session", "next", "--budget", 4000)["messages"]
    assert prompt[0] == TURNS[0] and "Summary" in prompt[1]["content"]
    assert prompt[-4:] == TURNS[1:]


def test_facts_keep_their_scope_tags_and_links(cli, openlcm, theirs):
    from openlcm.core.facts import FactStore

    facts = FactStore(theirs / "lcm.db")
    facts.remember("editor", "vi")
    facts.remember("editor", "emacs", category="preference", tags=["tools"], related_keys=["os"])
    facts.remember("os", "Debian")
    facts.remember("os", "12", scope="chat")
    facts.remember("secret", "gone")
    facts.forget("secret")
    cli("import", theirs / "lcm.db")
    editor, system, scoped = cli.items("lcm")
    assert cli("facts", "--bank", "lcm", "global")["text"] == "editor=emacs\nos=Debian"
    assert (editor["tags"], editor["metadata"]["category"]) == (["tools"], "preference")
    assert system["links"] == [editor["id"]]
    assert (scoped["subject"], scoped["value"], scoped.get("links")) == ("chat", "12", None)
