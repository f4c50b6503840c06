"""Histories of every block and item type in the SDKs, cut at many budgets under every policy.

MEMACTOR_TEST_SEED chooses other histories.
"""

import functools
import itertools
import json
import os
import re
from random import Random

import prompt_rules
import pytest
from filling import MARK, Filler
from histories import FAULTS, PROVIDERS, Case
from provider_rules import CHECKS, blocks, broken_rules, objects, parts
from sdk_types import MESSAGE_TYPES, examples, is_valid

SEED = os.environ.get("MEMACTOR_TEST_SEED", "1")
POLICIES = ("dag", "sawtooth", "fifo", "semantic_lossless", "none")
AMPLE = 1_000_000


@pytest.fixture(scope="module", params=PROVIDERS, ids=lambda each: each.__name__)
def provider(request):
    return request.param()


@pytest.fixture
def random(request):
    return Random(f"{SEED} {request.node.name}")


class Findings:
    """Keeps the smallest input for each distinct problem."""

    def __init__(self):
        self.smallest = {}

    def add(self, problem, **evidence):
        shown = {name: json.dumps(value) for name, value in evidence.items()}
        size = len(shown["history"])
        if problem not in self.smallest or size < self.smallest[problem][0]:
            self.smallest[problem] = size, shown

    def assert_none(self):
        lines = []
        for problem, (_, shown) in sorted(self.smallest.items()):
            lines.append(f"* {problem}")
            for name, text in shown.items():
                lines.append(f"    {name}: " + re.sub(r'([^"]{70})[^"]{30,}', r"\1...", text))
        if lines:
            pytest.fail("\n".join([f"With seed {SEED}:", *lines]), pytrace=False)


class Prompts(Findings):
    """Asks for prompts, and checks each against the types and the rules."""

    def __init__(self, batch, provider):
        super().__init__()
        self.batch, self.provider = batch, provider
        self.banks = (f"bank{number}" for number in itertools.count())
        self.made = self.cut = 0

    def sync(self, history, bank, **options):
        request = {"op": "sync", "bank": bank, "session": "s", "format": self.provider.format}
        return self.batch.ask({**request, "messages": history, "budget": AMPLE, **options})

    def check(self, history, question, well_formed, format, policy, budgets):
        """One session's prompts for each of `budgets` in turn."""
        where = {"bank": next(self.banks), "session": "s"}
        own = format == self.provider.format
        stored = self.batch.ask(
            {"op": "add_messages", "format": self.provider.format, "messages": history, **where}
        )
        if not stored["ok"]:
            self.add("the history is refused", history=history, reply=stored)
            return
        for index, budget in enumerate(budgets):
            options = {"format": format, "policy": policy, "budget": budget}
            if policy == "dag" and index % 2:
                self.batch.ask({"op": "compact", "budget": budget, **where})
            if own:
                reply = self.sync(history, where["bank"], **options)
            else:
                reply = self.batch.ask({"op": "context", **where, **options})
            found = self.problems(reply, history, question, well_formed, format, budget)
            for problem in set(found):
                asked = {**options, "budget": budgets[: index + 1]}
                prompt = reply.get("messages", reply)
                self.add(f"{format}: {problem}", asked=asked, history=history, prompt=prompt)

    def problems(self, reply, history, question, well_formed, format, budget):
        if not reply["ok"]:
            if reply["error"]["code"] != "too_large" or budget == AMPLE:
                yield f"the call fails with {reply['error']['code']}"
            return
        prompt, own = reply["messages"], format == self.provider.format
        self.made += 1
        self.cut += bool(reply["omitted"] or reply["summaries"])
        kind = MESSAGE_TYPES[self.provider.name if own else format]
        if invalid := [message for message in prompt if not is_valid(kind, message)]:
            yield f"the SDK's types refuse {invalid[0].get('type') or invalid[0].get('role')}"
            return
        yield from broken_rules(format, prompt)
        yield from prompt_rules.check_size(reply, budget)
        yield from prompt_rules.check_question(prompt, question)
        yield from prompt_rules.check_media(prompt)
        if own and reply["ids"]:
            yield "the same history is stored again"
        if own:
            yield from prompt_rules.check_signatures(format, prompt, history)
        if own and well_formed:
            yield from prompt_rules.check_well_formed(format, prompt, history)


@pytest.fixture
def prompts(batch, provider):
    return Prompts(batch, provider)


def each_alone(provider, random):
    """Each case, a short history around it, and the filler that wrote that."""
    for case in provider.cases:
        filler = Filler(random)
        yield case, provider.history([case], filler)[0], filler


def budgets(random, count):
    """From 60 to 8,000, and as dense among the small ones as among the large."""
    return [round(60 * 133 ** ((step + random.random()) / count)) for step in range(count)][::-1]


def type_names(value):
    return {each["type"] for each in objects(value) if isinstance(each.get("type"), str)}


def test_the_histories_are_well_formed_and_have_every_type(provider, random):
    found, written = Findings(), []
    for case, history, _ in each_alone(provider, random):
        written += history
        if not all(is_valid(MESSAGE_TYPES[provider.name], message) for message in history):
            found.add(f"the SDK's types refuse {case.name}", history=history)
        for problem in broken_rules(provider.format, history):
            found.add(problem, history=history)
    found.assert_none()
    templates = examples(MESSAGE_TYPES[provider.name])
    if provider.format == "gemini":
        keys = {key for content in written for part in parts(content) for key in part}
        assert keys == set(templates[0]["parts"][0])
    else:
        listed = [
            b for each in templates if isinstance(each.get("content"), list) for b in blocks(each)
        ]
        assert {each.get("type") for each in templates + listed} - {None} <= type_names(written)


def test_every_type_is_known_and_comes_back_whole(provider, prompts, random):
    for case, history, _ in each_alone(provider, random):
        reply = prompts.sync(history, next(prompts.banks))
        for warning in reply.get("warnings", []):
            if "unknown type" in warning:
                prompts.add(warning, history=history)
        if reply.get("messages") != history:
            prompt = reply.get("messages", reply)
            prompts.add(f"{case.name} is changed", history=history, prompt=prompt)
    prompts.assert_none()


def made_up(provider, text):
    """Cases of a type that no SDK has: as an item, and as a block of a message."""
    block = {"type": "hologram", "depth": 3, "text": text}
    if provider.format == "gemini":
        return [Case("hologram", {"hologram": {"depth": 3, "text": text}})]
    inside = Case("hologram", {"role": "user", "content": [block]})
    if provider.format == "openai":
        return [inside]
    return [Case("hologram", block)] + [inside] * (provider.format == "openai_responses")


def holograms(messages):
    return [o for o in objects(messages) if "hologram" in o or o.get("type") == "hologram"]


def test_a_made_up_type_is_reported_and_kept_or_dropped_whole(provider, prompts, batch, random):
    text = Filler(random, long_share=1).text().replace("MK", "HOLO")
    for case in made_up(provider, text):
        history, _ = provider.history([case], Filler(random))
        bank = next(prompts.banks)
        reply = prompts.sync(history, bank)
        assert reply["messages"] == history
        assert any("unknown type" in w and "hologram" in w for w in reply.get("warnings", []))
        assert batch.call("grep", bank=bank, pattern="HOLO1Q")["hits"]
        for policy, budget in itertools.product(POLICIES, budgets(random, 8)):
            reply = prompts.sync(history, next(prompts.banks), policy=policy, budget=budget)
            assert reply["ok"] or reply["error"]["code"] == "too_large"
            assert holograms(reply.get("messages")) in ([], holograms(history))


def test_the_text_of_every_type_is_found(provider, prompts, batch, random):
    for case, history, filler in each_alone(provider, random):
        bank = next(prompts.banks)
        assert prompts.sync(history, bank)["ok"], history
        for mark in MARK.findall(json.dumps(history)):
            if not batch.call("grep", bank=bank, pattern=mark)["hits"]:
                problem = f"grep misses {filler.fields_by_mark[mark]} in {case.name}"
                prompts.add(problem, pattern=mark, history=history)
    prompts.assert_none()


@pytest.mark.parametrize("fault", [None, "no_result", "no_call"])
def test_each_type_in_a_turn_that_is_too_large(fault, provider, prompts, random):
    others = [format for format in CHECKS if format != provider.format]
    for case in provider.cases:
        if fault and not case.result and case.name != "reasoning":
            continue
        ending = random.choice(["open", "question"])
        history, question = provider.history([case], Filler(random, 0.6), [fault], ending)
        check = functools.partial(prompts.check, history, question, not fault)
        check(provider.format, random.choice(POLICIES[:-1]), [AMPLE, *budgets(random, 3)])
        check(random.choice(others), random.choice(POLICIES), [AMPLE, *budgets(random, 1)])
    prompts.assert_none()


@pytest.mark.parametrize("well_formed", [True, False], ids=["well_formed", "faulty"])
def test_long_histories_at_many_budgets(well_formed, provider, prompts, random):
    cases = provider.cases * max(1, 60 // len(provider.cases))
    random.shuffle(cases)
    others = itertools.cycle(format for format in CHECKS if format != provider.format)
    for first in range(0, len(cases), 10):
        chosen = cases[first : first + 10]
        usual = FAULTS[first // 10 % len(FAULTS)]
        faults = [random.choice([usual, usual, random.choice(FAULTS)]) for _ in chosen]
        filler = Filler(random, random.choice([0, 0.05, 0.2]))
        ending = random.choice(["open", "question"])
        history, question = provider.history(chosen, filler, () if well_formed else faults, ending)
        check = functools.partial(prompts.check, history, question, well_formed)
        for policy in POLICIES:
            check(provider.format, policy, [AMPLE, *budgets(random, 4)])
            check(next(others), policy, budgets(random, 2))
    prompts.assert_none()
    # `too_large` is an allowed answer, but not the usual one.
    assert prompts.cut > prompts.made / 5 > 10
