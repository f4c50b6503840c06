"""One method for each operation. Written by `./dev generate-python`; do not edit."""

# ruff: noqa: E501
# fmt: off

import datetime
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Required, TypedDict, Unpack

from memactor import results as r
from memactor._result import Result

_Bank = str | None
_Object = Mapping[str, Any] | Result
_Time = str | float | datetime.datetime
_Vector = Iterable[float]


class _Call(TypedDict, total=False):
    agent: str | None
    cycle: str | None
    key: str | None
    timeout_ms: int | None
    traceparent: str | None


class _Filters(_Call, total=False):
    min_trust: str | None
    max_sensitivity: str | None
    source: str | None
    session: str | None
    kind: str | None
    tags: Sequence[str] | None
    tier: str | None
    since: _Time | None
    until: _Time | None
    max_age_seconds: float | None
    min_confidence: float | None
    at: int | None
    include_superseded: bool | None
    redact: bool | None
    redaction_text: str | None
    where: _Object | None
    any_tags: Sequence[str] | None
    author: str | None
    role: str | None
    include_hidden: bool | None
    mask_secrets: bool | None


class Append(_Call, total=False):
    items: Required[Sequence[_Object]]


class ImportItems(_Call, total=False):
    items: Required[Sequence[_Object]]
    dry_run: bool | None


class Get(_Filters, total=False):
    id: str | None
    external_id: str | None


class List(_Filters, total=False):
    order: str | None
    limit: int | None
    cursor: str | None


class Status(_Call, total=False):
    session: str | None


class Banks(_Call, total=False):
    limit: int | None
    cursor: str | None


class Sessions(_Call, total=False):
    include_hidden: bool | None
    limit: int | None
    cursor: str | None


class Pin(_Call, total=False):
    ids: Required[Sequence[str]]


class Unpin(_Call, total=False):
    ids: Required[Sequence[str]]


class Promote(_Call, total=False):
    ids: Required[Sequence[str]]


class CloseSession(_Call, total=False):
    session: Required[str]


class ClearWorking(_Call, total=False):
    session: Required[str]


class SaveNote(_Call, total=False):
    content: Required[str]
    source: str | None
    trust: str | None
    sensitivity: str | None
    time: _Time | None
    expires_at: _Time | None
    confidence: float | None
    derived_from: Sequence[str] | None
    session: str | None
    tags: Sequence[str] | None
    metadata: _Object | None
    pinned: bool | None
    vector: _Vector | None
    external_id: str | None


class ExportItems(_Filters, total=False):
    banks: Sequence[str] | None
    bank_prefix: str | None
    pattern: str | None
    regex: bool | None
    limit: int | None
    cursor: str | None


class Recall(_Filters, total=False):
    banks: Sequence[str] | None
    query: str | None
    k: int | None
    budget: int | None
    min_score: float | None
    weights: _Object | None
    vector: _Vector | None
    now: _Time | None
    utc_offset_hours: float | None
    surrounding: int | None
    without: Sequence[str] | None


class Grep(_Filters, total=False):
    pattern: Required[str]
    regex: bool | None
    case_sensitive: bool | None
    limit: int | None
    cursor: str | None


class Reindex(_Call, total=False):
    all: bool | None
    from_transaction: str | None


class Context(_Filters, total=False):
    budget: Required[int]
    system: Any
    format: str | None
    tools: Sequence[Any] | None
    query: str | None
    facts: Sequence[str] | None
    facts_in: str | None
    policy: str | None
    freshness_half_life_seconds: float | None
    recall: _Object | None
    explain: bool | None


class AddMessages(_Call, total=False):
    session: Required[str]
    format: str | None
    system: Any
    messages: Required[Sequence[Any]]
    trust: str | None
    sensitivity: str | None
    metadata: _Object | None
    time: _Time | None
    expires_at: _Time | None
    tags: Sequence[str] | None


class History(_Filters, total=False):
    format: str | None
    limit: int | None
    cursor: str | None


class Sync(_Filters, total=False):
    budget: Required[int]
    system: Any
    messages: Required[Sequence[Any]]
    trust: str | None
    sensitivity: str | None
    metadata: _Object | None
    time: _Time | None
    expires_at: _Time | None
    mode: str | None
    reported_tokens: int | None
    format: str | None
    tools: Sequence[Any] | None
    query: str | None
    facts: Sequence[str] | None
    facts_in: str | None
    policy: str | None
    freshness_half_life_seconds: float | None
    recall: _Object | None
    explain: bool | None


class Compact(_Call, total=False):
    budget: Required[int]
    session: str | None
    policy: str | None


class Describe(_Filters, total=False):
    id: Required[str]


class Expand(_Filters, total=False):
    id: Required[str]
    max_tokens: int | None
    cursor: str | None


class Ask(_Filters, total=False):
    question: Required[str]
    ids: Sequence[str] | None
    query: str | None


class ExtractFacts(_Call, total=False):
    session: Required[str]
    subject: Required[str]


class Shorten(_Call, total=False):
    text: Required[str]
    ratio: float | None


class Tools(_Call, total=False):
    format: str | None


class Pressure(_Call, total=False):
    session: Required[str]
    points: int | None


class RunTool(_Call, total=False):
    name: Required[str]
    arguments: Any
    session: str | None
    max_tokens: int | None


class SetFact(_Call, total=False):
    subject: Required[str]
    name: Required[str]
    value: Required[Any]
    valid_from: _Time | None
    expected_version: int | None
    links: Sequence[str] | None
    ignore_case: bool | None
    source: str | None
    trust: str | None
    sensitivity: str | None
    time: _Time | None
    expires_at: _Time | None
    confidence: float | None
    derived_from: Sequence[str] | None
    session: str | None
    tags: Sequence[str] | None
    metadata: _Object | None
    pinned: bool | None
    vector: _Vector | None
    external_id: str | None


class Facts(_Filters, total=False):
    subject: str | None
    name: str | None
    as_of: _Time | None
    history: bool | None
    ignore_case: bool | None
    limit: int | None
    cursor: str | None


class Subjects(_Filters, total=False):
    limit: int | None
    cursor: str | None


class Lineage(_Call, total=False):
    id: Required[str]


class Copy(_Call, total=False):
    ids: Required[Sequence[str]]
    to: Required[str]


class Rollback(_Call, total=False):
    transaction: Required[str]
    dry_run: bool | None


class Forget(_Call, total=False):
    banks: Sequence[str] | None
    bank_prefix: str | None
    ids: Sequence[str] | None
    session: str | None
    source: str | None
    subject: str | None
    matching: _Object | None
    all: bool | None
    keep_copies: bool | None
    reason: str | None
    dry_run: bool | None


class ForgetStatus(_Call, total=False):
    transaction: Required[str]


class Revise(_Call, total=False):
    id: Required[str]
    content: str | _Object | None
    value: Any
    source: str | None
    trust: str | None
    sensitivity: str | None
    time: _Time | None
    expires_at: _Time | None
    confidence: float | None
    derived_from: Sequence[str] | None
    session: str | None
    tags: Sequence[str] | None
    metadata: _Object | None
    pinned: bool | None
    vector: _Vector | None
    external_id: str | None
    max_trust: str | None


class Retract(_Call, total=False):
    ids: Required[Sequence[str]]
    dry_run: bool | None
    max_trust: str | None


class Secrets(_Call, total=False):
    limit: int | None
    cursor: str | None


class Verify(_Call, total=False):
    checkpoint: _Object | None
    public_key: str | None


class Checkpoint(_Call, total=False):
    pass


class LogEvent(_Call, total=False):
    type: Required[str]
    parent: str | None
    model: str | None
    tokens_in: int | None
    tokens_out: int | None
    elapsed_ms: float | None
    output: Any
    sensitivity: str | None
    derived_from: Sequence[str] | None


class Audit(_Call, total=False):
    limit: int | None
    cursor: str | None


class Changes(_Call, total=False):
    from_start: bool | None
    order: str | None
    types: Sequence[str] | None
    author: str | None
    session: str | None
    in_cycle: str | None
    call_id: str | None
    trace_id: str | None
    since: _Time | None
    until: _Time | None
    limit: int | None
    cursor: str | None


class Grant(_Call, total=False):
    bank_prefix: str | None
    grantee: Required[str]
    role: Required[str]
    max_trust: str | None
    clearance: str | None


class Revoke(_Call, total=False):
    bank_prefix: str | None
    grantee: Required[str]


class Grants(_Call, total=False):
    pass


class Conflicts(_Call, total=False):
    limit: int | None
    cursor: str | None


class Sweep(_Call, total=False):
    consolidate: bool | None


class Backup(_Call, total=False):
    to: Required[str | os.PathLike[str]]


class Vacuum(_Call, total=False):
    pass


class Doctor(_Call, total=False):
    pass


class Load(_Call, total=False):
    check_store: bool | None


class CreateToken(_Call, total=False):
    grantee: str | None
    owner: bool | None
    label: str | None
    expires_at: _Time | None
    requests_per_minute: int | None


class ListTokens(_Call, total=False):
    pass


class RevokeToken(_Call, total=False):
    id: Required[str]


class Identify(_Call, total=False):
    token: Required[str]


class Cluster(_Call, total=False):
    limit: int | None
    cursor: str | None


class Transact(_Call, total=False):
    writes: Required[Sequence[_Object]]
    require: Sequence[_Object] | None


class Watch(_Filters, total=False):
    cursor: str | None
    from_start: bool | None
    wait_ms: int | None
    limit: int | None


class Claim(_Filters, total=False):
    lease_seconds: float | None
    wait_ms: int | None


class RenewClaim(_Call, total=False):
    claim: Required[str]
    lease_seconds: float | None


class ReleaseClaim(_Call, total=False):
    claim: Required[str]
    done: bool | None


class Tasks(_Call, total=False):
    state: str | None
    limit: int | None
    cursor: str | None


class Fork(_Call, total=False):
    to: Required[str]
    session: str | None
    at: int | None


class Diff(_Call, total=False):
    from_seq: int | None
    to_seq: int | None
    mask_secrets: bool | None
    limit: int | None
    cursor: str | None


class Prompts(_Call, total=False):
    session: Required[str]
    order: str | None
    limit: int | None
    cursor: str | None


class ReplayPrompt(_Call, total=False):
    prompt_id: Required[str]
    explain: bool | None
    mask_secrets: bool | None


class Operations:
    def _run(self, op: str, bank: _Bank, fields: Any) -> dict[str, Any]:
        raise NotImplementedError

    def append(self, bank: _Bank = None, **fields: Unpack[Append]) -> r.AppendReply:
        """Store notes, as one transaction."""
        return r.AppendReply(self._run("append", bank, fields))

    def import_items(self, bank: _Bank = None, **fields: Unpack[ImportItems]) -> r.ImportItemsReply:
        """Store items of any kind, as export writes them."""
        return r.ImportItemsReply(self._run("import_items", bank, fields))

    def get(self, bank: _Bank = None, **fields: Unpack[Get]) -> r.GetReply:
        """Read one item."""
        return r.GetReply(self._run("get", bank, fields))

    def list(self, bank: _Bank = None, **fields: Unpack[List]) -> r.ListReply:
        """List a bank's items in order."""
        return r.ListReply(self._run("list", bank, fields))

    def status(self, bank: _Bank = None, **fields: Unpack[Status]) -> r.StatusReply:
        """Count items and tokens in each tier."""
        return r.StatusReply(self._run("status", bank, fields))

    def banks(self, **fields: Unpack[Banks]) -> r.BanksReply:
        """List the banks."""
        return r.BanksReply(self._run("banks", None, fields))

    def sessions(self, bank: _Bank = None, **fields: Unpack[Sessions]) -> r.SessionsReply:
        """List a bank's sessions."""
        return r.SessionsReply(self._run("sessions", bank, fields))

    def pin(self, bank: _Bank = None, **fields: Unpack[Pin]) -> r.PinReply:
        """Keep items in the working tier and in prompts."""
        return r.PinReply(self._run("pin", bank, fields))

    def unpin(self, bank: _Bank = None, **fields: Unpack[Unpin]) -> r.UnpinReply:
        """Undo a pin."""
        return r.UnpinReply(self._run("unpin", bank, fields))

    def promote(self, bank: _Bank = None, **fields: Unpack[Promote]) -> r.PromoteReply:
        """Move items to the semantic tier."""
        return r.PromoteReply(self._run("promote", bank, fields))

    def close_session(self, bank: _Bank = None, **fields: Unpack[CloseSession]) -> r.CloseSessionReply:
        """Move a session's items to the semantic tier."""
        return r.CloseSessionReply(self._run("close_session", bank, fields))

    def clear_working(self, bank: _Bank = None, **fields: Unpack[ClearWorking]) -> r.ClearWorkingReply:
        """Empty a session's working window."""
        return r.ClearWorkingReply(self._run("clear_working", bank, fields))

    def save_note(self, bank: _Bank = None, **fields: Unpack[SaveNote]) -> r.SaveNoteReply:
        """Store one note."""
        return r.SaveNoteReply(self._run("save_note", bank, fields))

    def export_items(self, bank: _Bank = None, **fields: Unpack[ExportItems]) -> r.ExportItemsReply:
        """Read the selected items of one or more banks, as export writes them."""
        return r.ExportItemsReply(self._run("export_items", bank, fields))

    def recall(self, bank: _Bank = None, **fields: Unpack[Recall]) -> r.RecallReply:
        """Find the items that best match a query."""
        return r.RecallReply(self._run("recall", bank, fields))

    def grep(self, bank: _Bank = None, **fields: Unpack[Grep]) -> r.GrepReply:
        """Find exact text or a regular expression."""
        return r.GrepReply(self._run("grep", bank, fields))

    def reindex(self, bank: _Bank = None, **fields: Unpack[Reindex]) -> r.ReindexReply:
        """Embed every item with the configured model."""
        return r.ReindexReply(self._run("reindex", bank, fields))

    def context(self, bank: _Bank = None, **fields: Unpack[Context]) -> r.ContextReply:
        """Build a prompt that fits a budget."""
        return r.ContextReply(self._run("context", bank, fields))

    def add_messages(self, bank: _Bank = None, **fields: Unpack[AddMessages]) -> r.AddMessagesReply:
        """Store a provider's messages in a session."""
        return r.AddMessagesReply(self._run("add_messages", bank, fields))

    def history(self, bank: _Bank = None, **fields: Unpack[History]) -> r.HistoryReply:
        """Read a session's messages as they were given."""
        return r.HistoryReply(self._run("history", bank, fields))

    def sync(self, bank: _Bank = None, **fields: Unpack[Sync]) -> r.SyncReply:
        """Store what is new in a list of messages, and get the next prompt."""
        return r.SyncReply(self._run("sync", bank, fields))

    def compact(self, bank: _Bank = None, **fields: Unpack[Compact]) -> r.CompactReply:
        """Fold old messages into summaries now."""
        return r.CompactReply(self._run("compact", bank, fields))

    def describe(self, bank: _Bank = None, **fields: Unpack[Describe]) -> r.DescribeReply:
        """Show a summary's size, span and children."""
        return r.DescribeReply(self._run("describe", bank, fields))

    def expand(self, bank: _Bank = None, **fields: Unpack[Expand]) -> r.ExpandReply:
        """Read a summary's sources, or a large item in pieces."""
        return r.ExpandReply(self._run("expand", bank, fields))

    def ask(self, bank: _Bank = None, **fields: Unpack[Ask]) -> r.AskReply:
        """Have a model answer from expanded sources."""
        return r.AskReply(self._run("ask", bank, fields))

    def extract_facts(self, bank: _Bank = None, **fields: Unpack[ExtractFacts]) -> r.ExtractFactsReply:
        """Have a model update facts from a session's new turns."""
        return r.ExtractFactsReply(self._run("extract_facts", bank, fields))

    def shorten(self, **fields: Unpack[Shorten]) -> r.ShortenReply:
        """Keep the sentences of a text that say most."""
        return r.ShortenReply(self._run("shorten", None, fields))

    def tools(self, **fields: Unpack[Tools]) -> r.ToolsReply:
        """Get tool definitions that let an agent reach its own past."""
        return r.ToolsReply(self._run("tools", None, fields))

    def pressure(self, bank: _Bank = None, **fields: Unpack[Pressure]) -> r.PressureReply:
        """Show how a session's tokens grew and were folded."""
        return r.PressureReply(self._run("pressure", bank, fields))

    def run_tool(self, bank: _Bank = None, **fields: Unpack[RunTool]) -> r.RunToolReply:
        """Run one of those tools, and give short text for the model."""
        return r.RunToolReply(self._run("run_tool", bank, fields))

    def set_fact(self, bank: _Bank = None, **fields: Unpack[SetFact]) -> r.SetFactReply:
        """Give a subject's fact a new value."""
        return r.SetFactReply(self._run("set_fact", bank, fields))

    def facts(self, bank: _Bank = None, **fields: Unpack[Facts]) -> r.FactsReply:
        """Read facts, now or in the past."""
        return r.FactsReply(self._run("facts", bank, fields))

    def subjects(self, bank: _Bank = None, **fields: Unpack[Subjects]) -> r.SubjectsReply:
        """List the subjects that have facts."""
        return r.SubjectsReply(self._run("subjects", bank, fields))

    def lineage(self, bank: _Bank = None, **fields: Unpack[Lineage]) -> r.LineageReply:
        """Show what an item came from and what came of it."""
        return r.LineageReply(self._run("lineage", bank, fields))

    def copy(self, bank: _Bank = None, **fields: Unpack[Copy]) -> r.CopyReply:
        """Copy items to another bank."""
        return r.CopyReply(self._run("copy", bank, fields))

    def rollback(self, bank: _Bank = None, **fields: Unpack[Rollback]) -> r.RollbackReply:
        """Undo a transaction and all that was derived from it."""
        return r.RollbackReply(self._run("rollback", bank, fields))

    def forget(self, bank: _Bank = None, **fields: Unpack[Forget]) -> r.ForgetReply:
        """Erase items for good, with all that was derived from them."""
        return r.ForgetReply(self._run("forget", bank, fields))

    def forget_status(self, bank: _Bank = None, **fields: Unpack[ForgetStatus]) -> r.ForgetStatusReply:
        """Tell whether a forget's bytes are gone."""
        return r.ForgetStatusReply(self._run("forget_status", bank, fields))

    def revise(self, bank: _Bank = None, **fields: Unpack[Revise]) -> r.ReviseReply:
        """Correct a note, fact or message."""
        return r.ReviseReply(self._run("revise", bank, fields))

    def retract(self, bank: _Bank = None, **fields: Unpack[Retract]) -> r.RetractReply:
        """Undo single items and all that was derived from them."""
        return r.RetractReply(self._run("retract", bank, fields))

    def secrets(self, bank: _Bank = None, **fields: Unpack[Secrets]) -> r.SecretsReply:
        """Find the credentials that a bank holds."""
        return r.SecretsReply(self._run("secrets", bank, fields))

    def verify(self, bank: _Bank = None, **fields: Unpack[Verify]) -> r.VerifyReply:
        """Check the hash chain."""
        return r.VerifyReply(self._run("verify", bank, fields))

    def checkpoint(self, bank: _Bank = None, **fields: Unpack[Checkpoint]) -> r.CheckpointReply:
        """Sign a bank's head."""
        return r.CheckpointReply(self._run("checkpoint", bank, fields))

    def log_event(self, bank: _Bank = None, **fields: Unpack[LogEvent]) -> r.LogEventReply:
        """Add a step to an audit trail."""
        return r.LogEventReply(self._run("log_event", bank, fields))

    def audit(self, bank: _Bank = None, **fields: Unpack[Audit]) -> r.AuditReply:
        """Replay an audit trail."""
        return r.AuditReply(self._run("audit", bank, fields))

    def changes(self, bank: _Bank = None, **fields: Unpack[Changes]) -> r.ChangesReply:
        """Read every process's writes as trace events."""
        return r.ChangesReply(self._run("changes", bank, fields))

    def grant(self, bank: _Bank = None, **fields: Unpack[Grant]) -> r.GrantReply:
        """Give an agent rights on a bank."""
        return r.GrantReply(self._run("grant", bank, fields))

    def revoke(self, bank: _Bank = None, **fields: Unpack[Revoke]) -> r.RevokeReply:
        """Take an agent's grant away."""
        return r.RevokeReply(self._run("revoke", bank, fields))

    def grants(self, bank: _Bank = None, **fields: Unpack[Grants]) -> r.GrantsReply:
        """List a bank's grants."""
        return r.GrantsReply(self._run("grants", bank, fields))

    def conflicts(self, bank: _Bank = None, **fields: Unpack[Conflicts]) -> r.ConflictsReply:
        """Find duplicates, contradictions and stale items."""
        return r.ConflictsReply(self._run("conflicts", bank, fields))

    def sweep(self, bank: _Bank = None, **fields: Unpack[Sweep]) -> r.SweepReply:
        """Mark expired and stale items, and merge like notes."""
        return r.SweepReply(self._run("sweep", bank, fields))

    def backup(self, **fields: Unpack[Backup]) -> r.BackupReply:
        """Copy the live store to a new file."""
        return r.BackupReply(self._run("backup", None, fields))

    def vacuum(self, **fields: Unpack[Vacuum]) -> r.VacuumReply:
        """Give back the space of what was erased."""
        return r.VacuumReply(self._run("vacuum", None, fields))

    def doctor(self, **fields: Unpack[Doctor]) -> r.DoctorReply:
        """Check the store's file, chains and pending erasures."""
        return r.DoctorReply(self._run("doctor", None, fields))

    def load(self, **fields: Unpack[Load]) -> r.LoadReply:
        """Show this runtime's queue depths and memory."""
        return r.LoadReply(self._run("load", None, fields))

    def create_token(self, **fields: Unpack[CreateToken]) -> r.CreateTokenReply:
        """Make a bearer token for the server."""
        return r.CreateTokenReply(self._run("create_token", None, fields))

    def list_tokens(self, **fields: Unpack[ListTokens]) -> r.ListTokensReply:
        """List the bearer tokens."""
        return r.ListTokensReply(self._run("list_tokens", None, fields))

    def revoke_token(self, **fields: Unpack[RevokeToken]) -> r.RevokeTokenReply:
        """Withdraw a bearer token."""
        return r.RevokeTokenReply(self._run("revoke_token", None, fields))

    def identify(self, **fields: Unpack[Identify]) -> r.IdentifyReply:
        """Tell whose a bearer token is."""
        return r.IdentifyReply(self._run("identify", None, fields))

    def cluster(self, **fields: Unpack[Cluster]) -> r.ClusterReply:
        """Show the nodes, their leases and their banks."""
        return r.ClusterReply(self._run("cluster", None, fields))

    def transact(self, bank: _Bank = None, **fields: Unpack[Transact]) -> r.TransactReply:
        """Make several writes at once, all or none, under conditions."""
        return r.TransactReply(self._run("transact", bank, fields))

    def watch(self, bank: _Bank = None, **fields: Unpack[Watch]) -> r.WatchReply:
        """Wait for the next items that match."""
        return r.WatchReply(self._run("watch", bank, fields))

    def claim(self, bank: _Bank = None, **fields: Unpack[Claim]) -> r.ClaimReply:
        """Take the oldest matching item as a task, under a lease."""
        return r.ClaimReply(self._run("claim", bank, fields))

    def renew_claim(self, bank: _Bank = None, **fields: Unpack[RenewClaim]) -> r.RenewClaimReply:
        """Prolong a claim's lease."""
        return r.RenewClaimReply(self._run("renew_claim", bank, fields))

    def release_claim(self, bank: _Bank = None, **fields: Unpack[ReleaseClaim]) -> r.ReleaseClaimReply:
        """Give a claim up, with its task done or not."""
        return r.ReleaseClaimReply(self._run("release_claim", bank, fields))

    def tasks(self, bank: _Bank = None, **fields: Unpack[Tasks]) -> r.TasksReply:
        """List the claimed items, each with its state."""
        return r.TasksReply(self._run("tasks", bank, fields))

    def fork(self, bank: _Bank = None, **fields: Unpack[Fork]) -> r.ForkReply:
        """Make a new bank from copies of this one's items."""
        return r.ForkReply(self._run("fork", bank, fields))

    def diff(self, bank: _Bank = None, **fields: Unpack[Diff]) -> r.DiffReply:
        """Show what was added, removed and revised between two points."""
        return r.DiffReply(self._run("diff", bank, fields))

    def prompts(self, bank: _Bank = None, **fields: Unpack[Prompts]) -> r.PromptsReply:
        """List the prompts that a session's agents were given."""
        return r.PromptsReply(self._run("prompts", bank, fields))

    def replay_prompt(self, bank: _Bank = None, **fields: Unpack[ReplayPrompt]) -> r.ReplayPromptReply:
        """Give a past prompt again, as the model got it."""
        return r.ReplayPromptReply(self._run("replay_prompt", bank, fields))


class AsyncOperations:
    async def _run(self, op: str, bank: _Bank, fields: Any) -> dict[str, Any]:
        raise NotImplementedError

    async def append(self, bank: _Bank = None, **fields: Unpack[Append]) -> r.AppendReply:
        """Store notes, as one transaction."""
        return r.AppendReply(await self._run("append", bank, fields))

    async def import_items(self, bank: _Bank = None, **fields: Unpack[ImportItems]) -> r.ImportItemsReply:
        """Store items of any kind, as export writes them."""
        return r.ImportItemsReply(await self._run("import_items", bank, fields))

    async def get(self, bank: _Bank = None, **fields: Unpack[Get]) -> r.GetReply:
        """Read one item."""
        return r.GetReply(await self._run("get", bank, fields))

    async def list(self, bank: _Bank = None, **fields: Unpack[List]) -> r.ListReply:
        """List a bank's items in order."""
        return r.ListReply(await self._run("list", bank, fields))

    async def status(self, bank: _Bank = None, **fields: Unpack[Status]) -> r.StatusReply:
        """Count items and tokens in each tier."""
        return r.StatusReply(await self._run("status", bank, fields))

    async def banks(self, **fields: Unpack[Banks]) -> r.BanksReply:
        """List the banks."""
        return r.BanksReply(await self._run("banks", None, fields))

    async def sessions(self, bank: _Bank = None, **fields: Unpack[Sessions]) -> r.SessionsReply:
        """List a bank's sessions."""
        return r.SessionsReply(await self._run("sessions", bank, fields))

    async def pin(self, bank: _Bank = None, **fields: Unpack[Pin]) -> r.PinReply:
        """Keep items in the working tier and in prompts."""
        return r.PinReply(await self._run("pin", bank, fields))

    async def unpin(self, bank: _Bank = None, **fields: Unpack[Unpin]) -> r.UnpinReply:
        """Undo a pin."""
        return r.UnpinReply(await self._run("unpin", bank, fields))

    async def promote(self, bank: _Bank = None, **fields: Unpack[Promote]) -> r.PromoteReply:
        """Move items to the semantic tier."""
        return r.PromoteReply(await self._run("promote", bank, fields))

    async def close_session(self, bank: _Bank = None, **fields: Unpack[CloseSession]) -> r.CloseSessionReply:
        """Move a session's items to the semantic tier."""
        return r.CloseSessionReply(await self._run("close_session", bank, fields))

    async def clear_working(self, bank: _Bank = None, **fields: Unpack[ClearWorking]) -> r.ClearWorkingReply:
        """Empty a session's working window."""
        return r.ClearWorkingReply(await self._run("clear_working", bank, fields))

    async def save_note(self, bank: _Bank = None, **fields: Unpack[SaveNote]) -> r.SaveNoteReply:
        """Store one note."""
        return r.SaveNoteReply(await self._run("save_note", bank, fields))

    async def export_items(self, bank: _Bank = None, **fields: Unpack[ExportItems]) -> r.ExportItemsReply:
        """Read the selected items of one or more banks, as export writes them."""
        return r.ExportItemsReply(await self._run("export_items", bank, fields))

    async def recall(self, bank: _Bank = None, **fields: Unpack[Recall]) -> r.RecallReply:
        """Find the items that best match a query."""
        return r.RecallReply(await self._run("recall", bank, fields))

    async def grep(self, bank: _Bank = None, **fields: Unpack[Grep]) -> r.GrepReply:
        """Find exact text or a regular expression."""
        return r.GrepReply(await self._run("grep", bank, fields))

    async def reindex(self, bank: _Bank = None, **fields: Unpack[Reindex]) -> r.ReindexReply:
        """Embed every item with the configured model."""
        return r.ReindexReply(await self._run("reindex", bank, fields))

    async def context(self, bank: _Bank = None, **fields: Unpack[Context]) -> r.ContextReply:
        """Build a prompt that fits a budget."""
        return r.ContextReply(await self._run("context", bank, fields))

    async def add_messages(self, bank: _Bank = None, **fields: Unpack[AddMessages]) -> r.AddMessagesReply:
        """Store a provider's messages in a session."""
        return r.AddMessagesReply(await self._run("add_messages", bank, fields))

    async def history(self, bank: _Bank = None, **fields: Unpack[History]) -> r.HistoryReply:
        """Read a session's messages as they were given."""
        return r.HistoryReply(await self._run("history", bank, fields))

    async def sync(self, bank: _Bank = None, **fields: Unpack[Sync]) -> r.SyncReply:
        """Store what is new in a list of messages, and get the next prompt."""
        return r.SyncReply(await self._run("sync", bank, fields))

    async def compact(self, bank: _Bank = None, **fields: Unpack[Compact]) -> r.CompactReply:
        """Fold old messages into summaries now."""
        return r.CompactReply(await self._run("compact", bank, fields))

    async def describe(self, bank: _Bank = None, **fields: Unpack[Describe]) -> r.DescribeReply:
        """Show a summary's size, span and children."""
        return r.DescribeReply(await self._run("describe", bank, fields))

    async def expand(self, bank: _Bank = None, **fields: Unpack[Expand]) -> r.ExpandReply:
        """Read a summary's sources, or a large item in pieces."""
        return r.ExpandReply(await self._run("expand", bank, fields))

    async def ask(self, bank: _Bank = None, **fields: Unpack[Ask]) -> r.AskReply:
        """Have a model answer from expanded sources."""
        return r.AskReply(await self._run("ask", bank, fields))

    async def extract_facts(self, bank: _Bank = None, **fields: Unpack[ExtractFacts]) -> r.ExtractFactsReply:
        """Have a model update facts from a session's new turns."""
        return r.ExtractFactsReply(await self._run("extract_facts", bank, fields))

    async def shorten(self, **fields: Unpack[Shorten]) -> r.ShortenReply:
        """Keep the sentences of a text that say most."""
        return r.ShortenReply(await self._run("shorten", None, fields))

    async def tools(self, **fields: Unpack[Tools]) -> r.ToolsReply:
        """Get tool definitions that let an agent reach its own past."""
        return r.ToolsReply(await self._run("tools", None, fields))

    async def pressure(self, bank: _Bank = None, **fields: Unpack[Pressure]) -> r.PressureReply:
        """Show how a session's tokens grew and were folded."""
        return r.PressureReply(await self._run("pressure", bank, fields))

    async def run_tool(self, bank: _Bank = None, **fields: Unpack[RunTool]) -> r.RunToolReply:
        """Run one of those tools, and give short text for the model."""
        return r.RunToolReply(await self._run("run_tool", bank, fields))

    async def set_fact(self, bank: _Bank = None, **fields: Unpack[SetFact]) -> r.SetFactReply:
        """Give a subject's fact a new value."""
        return r.SetFactReply(await self._run("set_fact", bank, fields))

    async def facts(self, bank: _Bank = None, **fields: Unpack[Facts]) -> r.FactsReply:
        """Read facts, now or in the past."""
        return r.FactsReply(await self._run("facts", bank, fields))

    async def subjects(self, bank: _Bank = None, **fields: Unpack[Subjects]) -> r.SubjectsReply:
        """List the subjects that have facts."""
        return r.SubjectsReply(await self._run("subjects", bank, fields))

    async def lineage(self, bank: _Bank = None, **fields: Unpack[Lineage]) -> r.LineageReply:
        """Show what an item came from and what came of it."""
        return r.LineageReply(await self._run("lineage", bank, fields))

    async def copy(self, bank: _Bank = None, **fields: Unpack[Copy]) -> r.CopyReply:
        """Copy items to another bank."""
        return r.CopyReply(await self._run("copy", bank, fields))

    async def rollback(self, bank: _Bank = None, **fields: Unpack[Rollback]) -> r.RollbackReply:
        """Undo a transaction and all that was derived from it."""
        return r.RollbackReply(await self._run("rollback", bank, fields))

    async def forget(self, bank: _Bank = None, **fields: Unpack[Forget]) -> r.ForgetReply:
        """Erase items for good, with all that was derived from them."""
        return r.ForgetReply(await self._run("forget", bank, fields))

    async def forget_status(self, bank: _Bank = None, **fields: Unpack[ForgetStatus]) -> r.ForgetStatusReply:
        """Tell whether a forget's bytes are gone."""
        return r.ForgetStatusReply(await self._run("forget_status", bank, fields))

    async def revise(self, bank: _Bank = None, **fields: Unpack[Revise]) -> r.ReviseReply:
        """Correct a note, fact or message."""
        return r.ReviseReply(await self._run("revise", bank, fields))

    async def retract(self, bank: _Bank = None, **fields: Unpack[Retract]) -> r.RetractReply:
        """Undo single items and all that was derived from them."""
        return r.RetractReply(await self._run("retract", bank, fields))

    async def secrets(self, bank: _Bank = None, **fields: Unpack[Secrets]) -> r.SecretsReply:
        """Find the credentials that a bank holds."""
        return r.SecretsReply(await self._run("secrets", bank, fields))

    async def verify(self, bank: _Bank = None, **fields: Unpack[Verify]) -> r.VerifyReply:
        """Check the hash chain."""
        return r.VerifyReply(await self._run("verify", bank, fields))

    async def checkpoint(self, bank: _Bank = None, **fields: Unpack[Checkpoint]) -> r.CheckpointReply:
        """Sign a bank's head."""
        return r.CheckpointReply(await self._run("checkpoint", bank, fields))

    async def log_event(self, bank: _Bank = None, **fields: Unpack[LogEvent]) -> r.LogEventReply:
        """Add a step to an audit trail."""
        return r.LogEventReply(await self._run("log_event", bank, fields))

    async def audit(self, bank: _Bank = None, **fields: Unpack[Audit]) -> r.AuditReply:
        """Replay an audit trail."""
        return r.AuditReply(await self._run("audit", bank, fields))

    async def changes(self, bank: _Bank = None, **fields: Unpack[Changes]) -> r.ChangesReply:
        """Read every process's writes as trace events."""
        return r.ChangesReply(await self._run("changes", bank, fields))

    async def grant(self, bank: _Bank = None, **fields: Unpack[Grant]) -> r.GrantReply:
        """Give an agent rights on a bank."""
        return r.GrantReply(await self._run("grant", bank, fields))

    async def revoke(self, bank: _Bank = None, **fields: Unpack[Revoke]) -> r.RevokeReply:
        """Take an agent's grant away."""
        return r.RevokeReply(await self._run("revoke", bank, fields))

    async def grants(self, bank: _Bank = None, **fields: Unpack[Grants]) -> r.GrantsReply:
        """List a bank's grants."""
        return r.GrantsReply(await self._run("grants", bank, fields))

    async def conflicts(self, bank: _Bank = None, **fields: Unpack[Conflicts]) -> r.ConflictsReply:
        """Find duplicates, contradictions and stale items."""
        return r.ConflictsReply(await self._run("conflicts", bank, fields))

    async def sweep(self, bank: _Bank = None, **fields: Unpack[Sweep]) -> r.SweepReply:
        """Mark expired and stale items, and merge like notes."""
        return r.SweepReply(await self._run("sweep", bank, fields))

    async def backup(self, **fields: Unpack[Backup]) -> r.BackupReply:
        """Copy the live store to a new file."""
        return r.BackupReply(await self._run("backup", None, fields))

    async def vacuum(self, **fields: Unpack[Vacuum]) -> r.VacuumReply:
        """Give back the space of what was erased."""
        return r.VacuumReply(await self._run("vacuum", None, fields))

    async def doctor(self, **fields: Unpack[Doctor]) -> r.DoctorReply:
        """Check the store's file, chains and pending erasures."""
        return r.DoctorReply(await self._run("doctor", None, fields))

    async def load(self, **fields: Unpack[Load]) -> r.LoadReply:
        """Show this runtime's queue depths and memory."""
        return r.LoadReply(await self._run("load", None, fields))

    async def create_token(self, **fields: Unpack[CreateToken]) -> r.CreateTokenReply:
        """Make a bearer token for the server."""
        return r.CreateTokenReply(await self._run("create_token", None, fields))

    async def list_tokens(self, **fields: Unpack[ListTokens]) -> r.ListTokensReply:
        """List the bearer tokens."""
        return r.ListTokensReply(await self._run("list_tokens", None, fields))

    async def revoke_token(self, **fields: Unpack[RevokeToken]) -> r.RevokeTokenReply:
        """Withdraw a bearer token."""
        return r.RevokeTokenReply(await self._run("revoke_token", None, fields))

    async def identify(self, **fields: Unpack[Identify]) -> r.IdentifyReply:
        """Tell whose a bearer token is."""
        return r.IdentifyReply(await self._run("identify", None, fields))

    async def cluster(self, **fields: Unpack[Cluster]) -> r.ClusterReply:
        """Show the nodes, their leases and their banks."""
        return r.ClusterReply(await self._run("cluster", None, fields))

    async def transact(self, bank: _Bank = None, **fields: Unpack[Transact]) -> r.TransactReply:
        """Make several writes at once, all or none, under conditions."""
        return r.TransactReply(await self._run("transact", bank, fields))

    async def watch(self, bank: _Bank = None, **fields: Unpack[Watch]) -> r.WatchReply:
        """Wait for the next items that match."""
        return r.WatchReply(await self._run("watch", bank, fields))

    async def claim(self, bank: _Bank = None, **fields: Unpack[Claim]) -> r.ClaimReply:
        """Take the oldest matching item as a task, under a lease."""
        return r.ClaimReply(await self._run("claim", bank, fields))

    async def renew_claim(self, bank: _Bank = None, **fields: Unpack[RenewClaim]) -> r.RenewClaimReply:
        """Prolong a claim's lease."""
        return r.RenewClaimReply(await self._run("renew_claim", bank, fields))

    async def release_claim(self, bank: _Bank = None, **fields: Unpack[ReleaseClaim]) -> r.ReleaseClaimReply:
        """Give a claim up, with its task done or not."""
        return r.ReleaseClaimReply(await self._run("release_claim", bank, fields))

    async def tasks(self, bank: _Bank = None, **fields: Unpack[Tasks]) -> r.TasksReply:
        """List the claimed items, each with its state."""
        return r.TasksReply(await self._run("tasks", bank, fields))

    async def fork(self, bank: _Bank = None, **fields: Unpack[Fork]) -> r.ForkReply:
        """Make a new bank from copies of this one's items."""
        return r.ForkReply(await self._run("fork", bank, fields))

    async def diff(self, bank: _Bank = None, **fields: Unpack[Diff]) -> r.DiffReply:
        """Show what was added, removed and revised between two points."""
        return r.DiffReply(await self._run("diff", bank, fields))

    async def prompts(self, bank: _Bank = None, **fields: Unpack[Prompts]) -> r.PromptsReply:
        """List the prompts that a session's agents were given."""
        return r.PromptsReply(await self._run("prompts", bank, fields))

    async def replay_prompt(self, bank: _Bank = None, **fields: Unpack[ReplayPrompt]) -> r.ReplayPromptReply:
        """Give a past prompt again, as the model got it."""
        return r.ReplayPromptReply(await self._run("replay_prompt", bank, fields))
