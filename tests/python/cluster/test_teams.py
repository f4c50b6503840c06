"""A team keeps working through a node that is killed and one that is frozen."""

import itertools
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import memactor
import pytest
from local_cluster import CallError, wait_for
from rig import Rig

BANK = "team"
PASSING = {"unavailable", "timeout", "no_answer"}
LEASE_SECONDS = 3
TIMEOUT_MS = 1500
PAUSE_SECONDS = 0.05


class Stopped(Exception):
    pass


class Team:
    """A planner, and workers that each finish a task with one keyed transaction."""

    def __init__(self, pool, routes):
        self.stopping = threading.Event()
        self.posted, self.finished = [], []
        self._keys = itertools.count()
        self._planning = threading.Event()
        self._planning.set()
        self._planner = pool.submit(self._plan, routes[0])
        self._workers = [pool.submit(self._work, route) for route in routes]

    def _insist(self, route, op, **fields):
        """Repeats a write under one key until it is answered."""
        key = str(next(self._keys))
        while True:
            try:
                return route(op, bank=BANK, key=key, timeout_ms=TIMEOUT_MS, **fields)
            except (CallError, memactor.Error) as error:
                if error.code == "conflict" and op == "transact":
                    return None  # The lease ran out, so the task is another worker's.
                if error.code not in PASSING:
                    raise
            if self.stopping.wait(PAUSE_SECONDS):
                raise Stopped

    def _plan(self, route):
        while self._planning.is_set() and not self.stopping.wait(PAUSE_SECONDS):
            items = [{"content": "Count", "tags": ["task"]}] * 3
            self.posted += self._insist(route, "append", items=items)["ids"]

    def _work(self, route):
        while not self.stopping.is_set():
            task = self._insist(
                route, "claim", tags=["task"], lease_seconds=LEASE_SECONDS, wait_ms=500
            )
            if task.get("item"):
                # The pause has faults strike while tasks are held.
                self.stopping.wait(PAUSE_SECONDS)
                result = {"content": task["item"]["id"], "tags": ["result"]}
                done = {"op": "release_claim", "claim": task["claim"], "done": True}
                if self._insist(
                    route, "transact", writes=[{"op": "append", "items": [result]}, done]
                ):
                    self.finished.append((route, task["item"]["id"]))

    def _await(self, what, condition):
        def holds():
            for member in (self._planner, *self._workers):
                if member.done():
                    member.result()
            return condition()

        wait_for(what, holds)

    def await_progress(self, routes):
        before = len(self.finished)

        def each_finished_one():
            return {route for route, _ in self.finished[before:]} >= set(routes)

        self._await("a result by each route", each_finished_one)

    def finish(self):
        self._planning.clear()
        self._planner.result()
        self._await("every result", lambda: {id for _, id in self.finished} >= set(self.posted))


def everything(node, op, part, **fields):
    found, cursor = [], None
    while True:
        page = node.call(op, bank=BANK, limit=1000, cursor=cursor, **fields)
        found += page[part]
        if not (cursor := page.get("cursor")):
            return found


@pytest.fixture(scope="module")
def outcome(module_cleanup, program):
    """The team, the bank's items and tasks, and what a follower and a subscriber were given."""
    rig = Rig(module_cleanup, program)
    settings = {"cluster.certificates": rig.certificates}
    with (
        ThreadPoolExecutor(12) as pool,
        memactor.open(rig.url, settings=settings) as memory,
    ):
        followed, events = [], []
        memory.subscribe(events.append, types=["write"], banks=[BANK])
        follower = memory.follow(BANK, timeout_ms=TIMEOUT_MS)
        following = pool.submit(lambda: [followed.append(item.id) for item in follower])

        linked, by_node = memory.call, {node: node.call for node in rig.nodes}
        team = Team(pool, [linked, linked, linked, *by_node.values()])
        try:
            team.await_progress([linked, *by_node.values()])
            for strike in (kill, freeze):
                victim = rig.owner(BANK)
                with strike(victim):
                    rig.await_members(rig.others(victim))
                    rig.await_handover(BANK, victim)
                    team.await_progress([linked, *map(by_node.get, rig.others(victim))])
                rig.await_members(rig.nodes)
                team.await_progress([linked, *by_node.values()])
            team.finish()
        finally:
            team.stopping.set()

        (last,) = memory.append(BANK, items=[{"content": "The end"}]).ids
        wait_for("the follower", lambda: last in followed or following.done())
        wait_for("the subscriber", lambda: any(last in event.ids for event in events))
        follower.close()
        following.result()
    node = rig.nodes[0]
    assert node.call("verify")["valid"]
    items, tasks = everything(node, "list", "items"), everything(node, "tasks", "tasks")
    return SimpleNamespace(team=team, items=items, tasks=tasks, followed=followed, events=events)


@contextmanager
def kill(node):
    node.kill()
    yield
    node.start()


@contextmanager
def freeze(node):
    node.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        node.process.send_signal(signal.SIGCONT)


def test_every_task_has_exactly_one_result(outcome):
    posted = outcome.team.posted
    assert [item["id"] for item in outcome.items if item.get("tags") == ["task"]] == posted
    results = [item["content"] for item in outcome.items if item.get("tags") == ["result"]]
    assert sorted(results) == sorted(id for _, id in outcome.team.finished) == sorted(posted)
    assert [(task["id"], task["state"]) for task in outcome.tasks] == [
        (id, "done") for id in posted
    ]


def test_a_follower_gets_every_item_once_and_in_order(outcome):
    assert outcome.followed == [item["id"] for item in outcome.items]


def test_a_subscriber_loses_no_write(outcome):
    written = [id for event in outcome.events if event.type == "write" for id in event.ids]
    assert written == [item["id"] for item in outcome.items]
