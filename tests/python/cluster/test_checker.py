"""The fault test's checker must object to each thing that it is there to find."""

import copy
import time

import pytest
from history import History, read_chains, violations
from rig import Rig, note
from workload import Workload


@pytest.fixture(scope="module")
def recorded(module_cleanup, program):
    rig = Rig(module_cleanup, program, nodes=1)
    [node] = rig.nodes
    load = Workload(rig.nodes, History())
    load.write("team", "<note 1>")
    ids = load.write("team", "<secret 2>")["ids"]
    load.read(node, "team")
    unerased = read_chains(rig.database)
    load.forget("team", "<secret 2>", ids)
    load.write("team", "<note 3>")
    load.read(node, "team")
    sound = read_chains(rig.database)
    node.call("append", bank="team", items=note("<note 3>"))
    return load.history, {"sound": sound, "unerased": unerased, "twice": read_chains(rig.database)}


@pytest.fixture
def history(recorded):
    return copy.deepcopy(recorded[0])


@pytest.fixture
def chains(recorded):
    return copy.deepcopy(recorded[1])


def kinds(history, chains):
    return {violation.partition(":")[0] for violation in violations(history, chains)}


def test_a_sound_history_passes(history, chains):
    assert kinds(history, chains["sound"]) == set()


def test_a_retry_without_its_key(history, chains):
    assert kinds(history, chains["twice"]) == {"stored twice"}


def test_a_database_that_went_back_in_time(history, chains):
    assert kinds(history, chains["unerased"]) == {"lost receipt", "not erased"}


def test_a_receipt_from_another_chain(history, chains):
    history.writes[0] = history.writes[0]._replace(hash=history.writes[1].hash)
    assert kinds(history, chains["sound"]) == {"lost receipt"}


@pytest.mark.parametrize(
    ("change", "found"),
    [
        ({"payload": b""}, {"lost text"}),
        ({"payload": b"<note 1>"}, {"altered payload"}),
        ({"header": b"other"}, {"broken chain", "altered payload"}),
    ],
)
def test_a_changed_record(history, chains, change, found):
    chain = chains["sound"]["team"]
    chain[1] = chain[1]._replace(**change)
    assert kinds(history, chains["sound"]) == found


def test_an_old_answer_given_again(history, chains):
    now = time.monotonic()
    history.reads.append(history.reads[0]._replace(began=now, ended=now))
    assert kinds(history, chains["sound"]) == {"stale read", "erased text read"}
