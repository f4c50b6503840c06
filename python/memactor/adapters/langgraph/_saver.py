"""LangGraph's checkpointer."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any
from urllib.parse import unquote

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    WRITES_IDX_MAP,
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
    get_checkpoint_id,
    get_checkpoint_metadata,
)
from langgraph.checkpoint.serde.base import SerializerProtocol

from memactor.adapters._bank import AnyMemory, Bank, Json, segment
from memactor.adapters.langgraph._deltas import pack, unpack
from memactor.adapters.langgraph._thread import CHECKPOINT, SUFFIX, Thread, place_of

_Writes = list[tuple[str, str, Any]]


def _config(thread_id: object, namespace: str, checkpoint_id: str) -> RunnableConfig:
    place = {"thread_id": thread_id, "checkpoint_ns": namespace, "checkpoint_id": checkpoint_id}
    return {"configurable": place}


def _located(config: RunnableConfig) -> tuple[Any, str]:
    return config["configurable"]["thread_id"], config["configurable"].get("checkpoint_ns") or ""


class MemactorSaver(BaseCheckpointSaver[str]):  # type: ignore[misc]
    """Keeps each checkpoint as its difference from an earlier one, and erases what it deletes."""

    def __init__(
        self,
        memory: AnyMemory,
        *,
        bank: str = "langgraph",
        agent: str | None = None,
        serde: SerializerProtocol | None = None,
    ) -> None:
        super().__init__(serde=serde)
        self._bank = Bank.of(memory, bank, agent)

    def _thread(self, thread_id: object) -> Thread:
        return Thread(self._bank, segment(thread_id) + SUFFIX)

    def _thread_ids(self) -> Sequence[str]:
        sessions = self._bank.sessions()
        return [unquote(name.removesuffix(SUFFIX)) for name in sessions if name.endswith(SUFFIX)]

    def _dump(self, value: object) -> Json:
        kind, data = self.serde.dumps_typed(value)
        return {"type": kind, "data": pack(data)}

    def _load(self, stored: Json) -> Any:
        return self.serde.loads_typed((stored["type"], unpack(stored["data"])))

    def _checkpoint(self, thread: Thread, item: Json) -> Any:
        return self.serde.loads_typed((item["metadata"]["type"], thread.read(item)))

    def _metadata(self, item: Json) -> Any:
        return self._load(item["metadata"]["metadata"])

    def _pending(self, items: Sequence[Json]) -> _Writes:
        chosen: dict[tuple[str, int], tuple[str, Json]] = {}
        for fields in (item["metadata"] for item in items):
            for write in fields["writes"]:
                # Errors and interrupts replace earlier ones, whereas a task's results are final.
                if (key := (fields["task"], write["index"])) not in chosen or write["index"] < 0:
                    chosen[key] = fields["path"], write
        ordered = sorted(chosen.items(), key=lambda each: (each[1][0], each[0]))
        return [(task, write["channel"], self._load(write)) for (task, _), (_, write) in ordered]

    def _tuple(
        self, thread_id: object, thread: Thread, item: Json, writes: Sequence[Json]
    ) -> CheckpointTuple:
        namespace, checkpoint_id = place_of(item)
        parent = item["metadata"]["parent"]
        return CheckpointTuple(
            _config(thread_id, namespace, checkpoint_id),
            self._checkpoint(thread, item),
            self._metadata(item),
            _config(thread_id, namespace, parent) if parent else None,
            self._pending(writes),
        )

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        thread_id, namespace = _located(config)
        thread = self._thread(thread_id)
        wanted = get_checkpoint_id(config)
        item = thread.checkpoint(namespace, wanted) if wanted else thread.latest(namespace)
        return item and self._tuple(thread_id, thread, item, thread.writes(place_of(item)))

    def _matching(
        self, wanted: Mapping[str, Any], metadata: Mapping[str, Any], before: str | None
    ) -> Iterator[CheckpointTuple]:
        for thread_id in [wanted["thread_id"]] if "thread_id" in wanted else self._thread_ids():
            thread = self._thread(thread_id)
            checkpoints, writes = thread.checkpoints(), thread.all_writes()
            for place in sorted(checkpoints, key=lambda place: place[1], reverse=True):
                item = checkpoints[place]
                if (
                    wanted.get("checkpoint_ns") in (None, place[0])
                    and wanted.get("checkpoint_id") in (None, "", place[1])
                    and (not before or place[1] < before)
                    and all(self._metadata(item).get(key) == metadata[key] for key in metadata)
                ):
                    yield self._tuple(thread_id, thread, item, writes.get(place, ()))

    def list(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> Iterator[CheckpointTuple]:
        wanted = config["configurable"] if config else {}
        found = self._matching(wanted, filter or {}, get_checkpoint_id(before) if before else None)
        return islice(found, None if limit is None else max(limit, 0))

    def put(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        thread_id, namespace = _located(config)
        kind, data = self.serde.dumps_typed(checkpoint)
        fields = {
            "namespace": namespace,
            "id": checkpoint["id"],
            "parent": get_checkpoint_id(config),
            "type": kind,
            "metadata": self._dump(get_checkpoint_metadata(config, metadata)),
        }
        self._thread(thread_id).add_checkpoint(fields, data)
        return _config(thread_id, namespace, checkpoint["id"])

    def put_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        thread_id, namespace = _located(config)
        stored = [
            {"channel": channel, "index": WRITES_IDX_MAP.get(channel, index), **self._dump(value)}
            for index, (channel, value) in enumerate(writes)
        ]
        place = {"namespace": namespace, "id": config["configurable"]["checkpoint_id"]}
        self._thread(thread_id).add_writes(
            {**place, "task": task_id, "path": task_path, "writes": stored}
        )

    def delete_thread(self, thread_id: str) -> None:
        """Also erases what `MemactorMiddleware` keeps of the thread in the same bank."""
        self._bank.erase_sessions(segment(thread_id))

    def delete_for_runs(self, run_ids: Sequence[str]) -> None:
        wanted = set(map(str, run_ids))
        doomed: dict[str, Any] = {}
        for item in self._bank.items(tags=[CHECKPOINT]) if wanted else ():
            is_ours = (item["session"] or "").endswith(SUFFIX)
            if is_ours and str(self._metadata(item).get("run_id")) in wanted:
                doomed.setdefault(item["session"], []).append(place_of(item))
        for session, places in doomed.items():
            Thread(self._bank, session).drop(places)

    def copy_thread(self, source_thread_id: str, target_thread_id: str) -> None:
        source, target = self._thread(source_thread_id), self._thread(target_thread_id)
        checkpoints = source.checkpoints()
        # Writes first, so that no copied checkpoint is ever seen without them.
        for items in source.all_writes().values():
            for item in items:
                target.add_writes(item["metadata"])
        target.take_over(source, checkpoints.values())

    def prune(self, thread_ids: Sequence[str], *, strategy: str = "keep_latest") -> None:
        """`keep_latest` also keeps the ancestors from which a `DeltaChannel` is rebuilt."""
        if strategy not in ("keep_latest", "delete"):
            raise ValueError(f"strategy must be 'keep_latest' or 'delete', not {strategy!r}")
        for thread_id in thread_ids:
            if strategy == "delete":
                self.delete_thread(thread_id)
                continue
            thread = self._thread(thread_id)
            doomed = thread.checkpoints()
            for namespace, latest in dict(sorted(doomed)).items():
                item: Json | None = doomed.pop((namespace, latest))
                unsaved = set(self._metadata(item or {}).get("counters_since_delta_snapshot") or ())
                while item and unsaved:
                    unsaved -= self._checkpoint(thread, item)["channel_values"].keys()
                    parent = item["metadata"]["parent"] if unsaved else None
                    item = doomed.pop((namespace, parent or ""), None)
            if doomed:
                thread.drop([*doomed])

    def get_delta_channel_history(
        self, *, config: RunnableConfig, channels: Sequence[str]
    ) -> Mapping[str, Any]:
        # The inherited one would search the thread again for each ancestor.
        thread_id, namespace = _located(config)
        thread = self._thread(thread_id)
        checkpoints, writes = thread.checkpoints(), thread.all_writes()
        start = get_checkpoint_id(config) or dict(sorted(checkpoints)).get(namespace, "")
        item = checkpoints.pop((namespace, start), None)
        history: dict[str, Json] = {channel: {"writes": []} for channel in channels}
        unseeded = set(channels)
        while unseeded and item:
            if item := checkpoints.pop((namespace, item["metadata"]["parent"]), None):
                pending = self._pending(writes.get(place_of(item), ()))
                values = self._checkpoint(thread, item)["channel_values"]
                for channel in unseeded:
                    history[channel]["writes"][:0] = [w for w in pending if w[1] == channel]
                    if channel in values:
                        history[channel]["seed"] = values[channel]
                unseeded -= values.keys()
        return history

    def get_next_version(self, current: str | int | None, channel: None) -> str:
        # The random part tells apart the versions on two forks of a thread.
        return f"{int(str(current or 0).partition('.')[0]) + 1:032}.{secrets.token_hex(6)}"

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return await asyncio.to_thread(self.get_tuple, config)

    async def alist(
        self,
        config: RunnableConfig | None,
        *,
        filter: dict[str, Any] | None = None,
        before: RunnableConfig | None = None,
        limit: int | None = None,
    ) -> AsyncIterator[CheckpointTuple]:
        found = self.list(config, filter=filter, before=before, limit=limit)
        while (each := await asyncio.to_thread(next, found, None)) is not None:
            yield each

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        return await asyncio.to_thread(self.put, config, checkpoint, metadata, new_versions)

    async def aput_writes(
        self,
        config: RunnableConfig,
        writes: Sequence[tuple[str, Any]],
        task_id: str,
        task_path: str = "",
    ) -> None:
        await asyncio.to_thread(self.put_writes, config, writes, task_id, task_path)

    async def adelete_thread(self, thread_id: str) -> None:
        await asyncio.to_thread(self.delete_thread, thread_id)

    async def adelete_for_runs(self, run_ids: Sequence[str]) -> None:
        await asyncio.to_thread(self.delete_for_runs, run_ids)

    async def acopy_thread(self, source_thread_id: str, target_thread_id: str) -> None:
        await asyncio.to_thread(self.copy_thread, source_thread_id, target_thread_id)

    async def aprune(self, thread_ids: Sequence[str], *, strategy: str = "keep_latest") -> None:
        await asyncio.to_thread(self.prune, thread_ids, strategy=strategy)

    async def aget_delta_channel_history(
        self, *, config: RunnableConfig, channels: Sequence[str]
    ) -> Mapping[str, Any]:
        read = self.get_delta_channel_history
        return await asyncio.to_thread(read, config=config, channels=channels)
