"""ADK's before-model callback."""

import asyncio
from collections.abc import Sequence

from google.adk.agents.callback_context import CallbackContext
from google.adk.models import LlmRequest
from google.genai import types

from memactor.adapters._bank import AnyMemory, Bank, Json, segment
from memactor.adapters._conversation import DEFAULT_BUDGET, Conversation
from memactor.adapters._thinking import names_claude, outdated_before
from memactor.adapters.adk._models import dump, load, text_of


def _without_thoughts(contents: Sequence[Json]) -> list[Json]:
    kept = [c | {"parts": [p for p in c["parts"] if not p.get("thought")]} for c in contents]
    return [each for each in kept if each["parts"]]


class MemactorCallback:
    """An agent's `before_model_callback`. It keeps every request within `budget`.

    With `recall`, matches from the same user's other sessions join the newest user message.
    """

    def __init__(
        self,
        memory: AnyMemory,
        *,
        budget: int = DEFAULT_BUDGET,
        bank: str = "adk",
        agent: str | None = None,
        recall: bool = False,
        facts: Sequence[str] = (),
    ) -> None:
        self._root = Bank.of(memory, bank, agent)
        self._budget = budget
        self._recall = recall
        self._facts = facts

    async def __call__(self, callback_context: CallbackContext, llm_request: LlmRequest) -> None:
        session = callback_context.session
        # Each agent of a session sees its events differently.
        name = f"{segment(session.id)}/{segment(callback_context.agent_name)}"
        bank = self._root.beneath(session.app_name, session.user_id)
        settings = llm_request.config.model_dump(
            mode="json", include={"system_instruction", "tools"}, exclude_none=True
        )
        contents = [{"parts": [], **dump(content)} for content in llm_request.contents]
        beside = [settings.get("system_instruction"), *settings.get("tools", ())]
        # What other agents have said comes as user messages too, and may be the newest.
        question = text_of(callback_context.user_content)
        recall = {"query": question} if question else {}
        prompt = await asyncio.to_thread(
            Conversation(bank, name, "gemini").fit,
            contents,
            self._budget,
            beside,
            recall=recall if self._recall else None,
            facts=self._facts or None,
        )
        if names_claude(llm_request.model):
            is_whole = prompt == contents
            old = await asyncio.to_thread(outdated_before, bank, name, prompt, beside, is_whole)
            prompt = _without_thoughts(prompt[:old]) + prompt[old:]
        llm_request.contents = [load(types.Content, content) for content in prompt]
