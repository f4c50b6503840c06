"""ADK's session service.

A session is a fact that holds its first state, and one item for each event, derived from that fact.
None of them has content, so no search finds them.
"""

import asyncio
import time
import uuid
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any
from urllib.parse import unquote

from google.adk.errors.already_exists_error import AlreadyExistsError
from google.adk.errors.session_not_found_error import SessionNotFoundError
from google.adk.events import Event
from google.adk.sessions import BaseSessionService, Session, State
from google.adk.sessions.base_session_service import GetSessionConfig, ListSessionsResponse
from pydantic_core import to_jsonable_python

from memactor import Conflict
from memactor.adapters._bank import MAX_PAGE, AnyMemory, Bank, Json, segment
from memactor.adapters._table import Table
from memactor.adapters._where import is_comparable
from memactor.adapters.adk._models import dump, load

_SUFFIX = "#events"
_EVENT = "event"
_CHANGES_STATE = "changes state"


def _events_name(session_id: str) -> str:
    return segment(session_id) + _SUFFIX


def _own(state: Mapping[str, Any]) -> Json:
    others = (State.APP_PREFIX, State.USER_PREFIX, State.TEMP_PREFIX)
    return {key: value for key, value in state.items() if not key.startswith(others)}


def _shared(bank: Bank) -> Json:
    rows = Table(bank, "adk state").rows()
    return {row["metadata"]["key"]: row["metadata"]["value"] for row in rows}


class MemactorSessionService(BaseSessionService):  # type: ignore[misc]
    """Keeps sessions with their events, and the `app:` and `user:` state that they share."""

    def __init__(self, memory: AnyMemory, *, bank: str = "adk", agent: str | None = None) -> None:
        self._root = Bank.of(memory, bank, agent)

    def _heads(self, app_name: str, user_id: str) -> Table:
        return Table(self._root.beneath(app_name, user_id), "adk session")

    def _share(self, app_name: str, user_id: str, state: Json) -> None:
        for key, value in state.items():
            if key.startswith((State.APP_PREFIX, State.USER_PREFIX)):
                owner = [app_name] if key.startswith(State.APP_PREFIX) else [app_name, user_id]
                Table(self._root.beneath(*owner), "adk state").put(
                    key, {"key": key, "value": value}
                )

    def _session(self, app_name: str, user_id: str, head: Json) -> Session:
        """The session without its events."""
        bank = self._root.beneath(app_name, user_id)
        first, name = head["metadata"], head["session"]
        state = dict(first["state"])
        for item in bank.items(session=name, tags=[_CHANGES_STATE]):
            state |= _own(item["metadata"]["actions"]["stateDelta"])
        newest = next(bank.items(session=name, order="newest", limit=1), head)
        return Session(
            id=first["id"],
            app_name=app_name,
            user_id=user_id,
            state=state | _shared(self._root.beneath(app_name)) | _shared(bank),
            last_update_time=newest["metadata"]["timestamp"],
        )

    def _create(self, app_name: str, user_id: str, session_id: str, state: Json) -> Session:
        first = {"id": session_id, "state": _own(state), "timestamp": time.time()}
        name = _events_name(session_id)
        try:
            self._heads(app_name, user_id).put(session_id, first, session=name, expected_version=0)
        except Conflict:
            raise AlreadyExistsError(f"the session {session_id!r} already exists") from None
        self._share(app_name, user_id, state)
        return self._session(app_name, user_id, {"metadata": first, "session": name})

    def _get(
        self, app_name: str, user_id: str, session_id: str, config: GetSessionConfig
    ) -> Session | None:
        heads = self._heads(app_name, user_id)
        if (head := heads.get(session_id)) is None:
            return None
        count, since = config.num_recent_events, config.after_timestamp
        page = min(count or MAX_PAGE, MAX_PAGE)
        where = {"timestamp": {"$gte": since}} if is_comparable(since) else None
        items = heads.bank.items(
            session=head["session"], tags=[_EVENT], where=where, order="newest", limit=page
        )
        stored = (item["metadata"] for item in items)
        wanted = (each for each in stored if since is None or each["timestamp"] >= since)
        session = self._session(app_name, user_id, head)
        session.events = [load(Event, each) for each in islice(wanted, count)][::-1]
        return session

    def _users(self, app_name: str) -> Iterator[str]:
        prefix = self._root.beneath(app_name).name + "/"
        for bank in self._root.every("banks", "banks", bank=None):
            if bank["name"].startswith(prefix):
                yield unquote(bank["name"].removeprefix(prefix))

    def _list(self, app_name: str, user_id: str | None) -> list[Session]:
        found = [
            self._session(app_name, user, head)
            for user in (self._users(app_name) if user_id is None else [user_id])
            for head in self._heads(app_name, user).rows()
        ]
        return sorted(found, key=lambda each: each.last_update_time)

    def _append(self, session: Session, event: Json) -> None:
        heads = self._heads(session.app_name, session.user_id)
        if (head := heads.get(session.id)) is None:
            raise SessionNotFoundError(f"the session {session.id!r} does not exist")
        delta = event["actions"]["stateDelta"]
        item = {
            "content": "",
            "session": head["session"],
            "derived_from": [head["id"]],
            "tags": [_EVENT, _CHANGES_STATE] if _own(delta) else [_EVENT],
            "metadata": event,
        }
        heads.bank.call("append", items=[item])
        self._share(session.app_name, session.user_id, delta)

    async def create_session(
        self,
        *,
        app_name: str,
        user_id: str,
        state: Json | None = None,
        session_id: str | None = None,
    ) -> Session:
        session_id = (session_id or "").strip() or str(uuid.uuid4())
        kept = {k: v for k, v in (state or {}).items() if not k.startswith(State.TEMP_PREFIX)}
        plain = to_jsonable_python(kept, bytes_mode="base64")
        return await asyncio.to_thread(self._create, app_name, user_id, session_id, plain)

    async def get_session(
        self,
        *,
        app_name: str,
        user_id: str,
        session_id: str,
        config: GetSessionConfig | None = None,
    ) -> Session | None:
        config = config or GetSessionConfig()
        return await asyncio.to_thread(self._get, app_name, user_id, session_id.strip(), config)

    async def list_sessions(
        self, *, app_name: str, user_id: str | None = None
    ) -> ListSessionsResponse:
        return ListSessionsResponse(sessions=await asyncio.to_thread(self._list, app_name, user_id))

    async def delete_session(self, *, app_name: str, user_id: str, session_id: str) -> None:
        """Also erases what `MemactorCallback` keeps of the session."""
        bank = self._root.beneath(app_name, user_id)
        await asyncio.to_thread(bank.erase_sessions, segment(session_id.strip()))

    async def get_user_state(self, *, app_name: str, user_id: str) -> Json:
        state = await asyncio.to_thread(_shared, self._root.beneath(app_name, user_id))
        return {key.removeprefix(State.USER_PREFIX): value for key, value in state.items()}

    async def append_event(self, session: Session, event: Event) -> Event:
        if event.partial or any(each.id == event.id and each == event for each in session.events):
            return event
        delta = event.actions.state_delta
        temporary = {key for key in delta if key.startswith(State.TEMP_PREFIX)}
        kept = {key: value for key, value in delta.items() if key not in temporary}
        actions = event.actions.model_copy(update={"state_delta": kept})
        stored = dump(event.model_copy(update={"actions": actions}))
        await asyncio.to_thread(self._append, session, stored)
        session.last_update_time = event.timestamp
        return await super().append_event(session, event)
