"""What a coding agent waits for before each prompt: a whole `memactor hook` process."""

import json
import os
import subprocess
from collections.abc import Iterator
from functools import partial
from itertools import cycle, groupby, islice
from operator import itemgetter

import memactor

from .figures import Figure, Outcome, Row, require, take_turns, timed
from .processes import PROGRAM, output_of, run_program
from .workshop import Workshop

ROUNDS = 5
PROMPTS_A_ROUND = 5


class Project:
    """A repository with a home folder and a store of its own."""

    def __init__(self, shop: Workshop, messages: int) -> None:
        self._home = shop.new_folder()
        self._folder = self._home / "project"
        self._store = self._home / "store.db"
        self._variables = {"HOME": str(self._home), "PATH": os.environ["PATH"]}
        self._messages = messages
        self._prompts = 0
        self.reminders = 0
        subprocess.run(["git", "init", "--quiet", self._folder], env=self._variables, check=True)
        self._run = partial(output_of, PROGRAM, folder=self._folder, variables=self._variables)
        self._bank = self._run("project", "--store", self._store, "--json")["bank"]
        with memactor.open(self._store) as memory:
            items = shop.items(messages) if messages else iter([])
            for session, turns in groupby(items, itemgetter("session")):
                said = [
                    {"role": role, "content": turn["content"]}
                    for turn, role in zip(turns, cycle(["user", "assistant"]))
                ]
                memory.add_messages(self._bank, session=session, messages=said)
        os.sync()

    def submit(self, prompts: Iterator[str]) -> list[float]:
        seconds = []
        for prompt in islice(prompts, PROMPTS_A_ROUND):
            event = {"hook_event_name": "UserPromptSubmit", "session_id": "today", "prompt": prompt}
            taken, reply = timed(
                partial(self._run, "hook", "codex", "--store", self._store, given=json.dumps(event))
            )
            seconds.append(taken)
            self._prompts += 1
            self.reminders += bool(reply and reply["hookSpecificOutput"]["additionalContext"])
        return seconds

    def check(self) -> None:
        # A hook exits with 0 even when it gives up.
        failures = [file.read_text() for file in self._home.rglob("hook-failure.json")]
        require(not failures, f"no hook fails: {failures}")
        items = run_program(self._store, "status", "--bank", self._bank)["items"]
        require(items == self._messages + self._prompts, "every prompt is stored")


def on_a_prompt(shop: Workshop) -> Outcome:
    prompts = shop.questions(ROUNDS * PROMPTS_A_ROUND)
    size = f"{shop.small:,} messages"
    projects = {"Empty store": Project(shop, 0), size: Project(shop, shop.small)}
    seconds = take_turns(
        ROUNDS, {name: partial(each.submit, iter(prompts)) for name, each in projects.items()}
    )
    for each in projects.values():
        each.check()
    reminders = projects[size].reminders
    require(reminders > len(prompts) / 2, "most prompts are given earlier records")
    empty, full = figures = [Figure.of_calls(*each) for each in seconds.items()]
    ratio = full.median / empty.median
    row = Row(f"A prompt's hook, {size}", ratio, "times an empty store's time", "at most", 3)
    return Outcome([row], figures, [f"{reminders} of {len(prompts)} prompts were given records."])
