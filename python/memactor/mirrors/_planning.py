"""Reads the log and notes what the service is owed. It never calls the service."""

import hashlib
import json
import time
from datetime import datetime

from memactor.mirrors._bank import Bank, Json
from memactor.mirrors._state import State

# A server's clock may be behind this one.
_CLOCK_SLACK_SECONDS = 300


def _seconds(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


def _fact_of(item: Json) -> str | None:
    """The same for all versions of a fact, without putting its name in the state."""
    if item["kind"] != "fact":
        return None
    return hashlib.sha256(json.dumps([item["subject"], item["name"]]).encode()).hexdigest()[:8]


def _track(bank: Bank, state: State, item: Json) -> None:
    wanted = bank.entry_for(item) is not None
    due = _seconds(item["expires_at"]) if wanted and item.get("expires_at") else None
    if item.get("superseded"):
        # A value for the future takes over without a record in the log.
        starts = _seconds(item["valid_from"])
        if starts > max(_seconds(item["committed_at"]), time.time() - _CLOCK_SLACK_SECONDS):
            due = starts
    if wanted or due is not None:
        state.track(item["id"], item["committed_at"], wanted, due, _fact_of(item))
    else:
        state.drop(item["id"])


def _review(bank: Bank, state: State, ids: list[str]) -> None:
    """An event only says which items to look at: the ledger says what they are now."""
    waiting, seen = ids[::-1], set()
    while waiting:
        if (id := waiting.pop()) in seen:
            continue
        seen.add(id)
        if (item := bank.get(id)) is None:
            state.drop(id)
            continue
        _track(bank, state, item)
        if fact := _fact_of(item):
            waiting += state.ids_of_fact(fact)


def _review_all(bank: Bank, state: State) -> None:
    # Taken first, so that whatever the listing misses is still ahead in the log.
    cursor = bank.memory.call("changes")["cursor"]
    unseen = set(state.ids())
    for item in bank.items():
        unseen.discard(item["id"])
        _track(bank, state, item)
    for id in unseen:
        state.drop(id)
    state.set_setting("cursor", cursor)
    state.set_setting("max_sensitivity", bank.max_sensitivity)
    state.commit()


def _is_same_bank(bank: Bank, state: State) -> bool:
    if (newest := state.newest()) is None:
        return False
    item = bank.get(newest[0])
    return item is not None and item["committed_at"] == newest[1]


def _follow_log(bank: Bank, state: State) -> None:
    more = True
    while more:
        page = bank.memory.call("changes", cursor=state.setting("cursor"))
        ours = [event for event in page["events"] if event.get("bank") == bank.name]
        # An erased bank has no name, and a rollback does not list what it brings back.
        erased = any(
            event["type"] == "forget" and not event.get("bank") for event in page["events"]
        )
        if any(event["type"] == "rollback" or "ids" in event["counts"] for event in ours) or (
            erased and not _is_same_bank(bank, state)
        ):
            _review_all(bank, state)
            continue
        _review(bank, state, [id for event in ours for id in event.get("ids", [])])
        state.set_setting("cursor", page["cursor"])
        state.commit()
        more = page["more"]


def fits_store(bank: Bank, state: State) -> bool:
    """False if the state may be that of another store, or of a later time in this one."""
    cursor, end = state.setting("cursor"), bank.memory.call("changes")["cursor"]
    if cursor is None or not _is_same_bank(bank, state):
        return False
    return bool(cursor == end or bank.memory.call("changes", cursor=cursor, limit=1)["events"])


def plan(bank: Bank, state: State, full: bool) -> None:
    if state.setting("masks_secrets") is None:
        # A state from before masking may have sent credentials as they were.
        state.doubt(bank.ids_with_secrets() if state.ids() else [])
        state.set_setting("masks_secrets", "yes")
    if full or state.setting("max_sensitivity") != bank.max_sensitivity:
        _review_all(bank, state)
    _follow_log(bank, state)
    _review(bank, state, state.ids_due(time.time()))
    state.commit()
