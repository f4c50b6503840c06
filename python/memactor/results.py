"""The classes of replies and of their parts. Written by `./dev generate-python`; do not edit."""

from typing import Any

from memactor._result import Result


class AppendReply(Result):
    ids: list[str]
    transaction: str | None
    seq: int
    hash: str
    warnings: list[str]


class ImportItemsReply(Result):
    ids: list[str]
    transaction: str | None
    seq: int
    hash: str
    warnings: list[str]


class Item(Result):
    id: str
    kind: str
    content: str | dict[str, Any]
    source: str
    author: str | None
    trust: str
    sensitivity: str
    time: str
    committed_at: str
    expires_at: str | None
    confidence: float
    current_confidence: float
    derived_from: list[str]
    session: str | None
    tags: list[str]
    metadata: dict[str, Any]
    pinned: bool
    vector: list[float]
    tokens: int
    transaction: str
    seq: int
    tier: str
    copied_from: str | None
    redaction_text: str | None
    subject: str | None
    name: str | None
    value: Any
    valid_from: str | None
    version: int | None
    superseded: bool | None
    links: list[str]
    format: str | None
    message: Any
    system_prompt: bool | None
    depth: int | None
    external_id: str | None
    revises: str | None
    hidden: str | None
    bank: str | None


class GetReply(Result):
    item: Item


class ListReply(Result):
    items: list[Item]
    cursor: str | None


class TierUsage(Result):
    items: int
    tokens: int
    utilisation: float


class TierUsages(Result):
    working: TierUsage
    session: TierUsage
    semantic: TierUsage


class StatusReply(Result):
    items: int
    tokens: int
    seq: int
    hash: str | None
    banks: int
    tiers: TierUsages


class BankInfo(Result):
    name: str
    seq: int
    hash: str


class BanksReply(Result):
    banks: list[BankInfo]
    cursor: str | None


class SessionInfo(Result):
    name: str
    items: int
    tokens: int
    since: str
    until: str
    closed: bool


class SessionsReply(Result):
    sessions: list[SessionInfo]
    cursor: str | None


class PinReply(Result):
    transaction: str | None
    seq: int
    hash: str
    warnings: list[str]


class UnpinReply(Result):
    transaction: str | None
    seq: int
    hash: str
    warnings: list[str]


class PromoteReply(Result):
    transaction: str | None
    seq: int
    hash: str
    warnings: list[str]


class CloseSessionReply(Result):
    transaction: str | None
    seq: int
    hash: str
    warnings: list[str]


class ClearWorkingReply(Result):
    transaction: str | None
    seq: int
    hash: str
    warnings: list[str]


class SaveNoteReply(Result):
    ids: list[str]
    transaction: str | None
    seq: int
    hash: str
    warnings: list[str]


class ExportItemsReply(Result):
    items: list[Item]
    cursor: str | None


class TextPassage(Result):
    start: int
    end: int
    text: str
    stands_for_item: bool


class RecallHit(Result):
    item: Item
    bank: str
    score: float
    relevance: float
    trust: float
    recency: float
    tier: str
    signals: dict[str, Any]
    before: list[Item]
    after: list[Item]
    passage: TextPassage | None


class RecallReply(Result):
    hits: list[RecallHit]
    warnings: list[str]
    truncated: bool | None


class GrepHit(Result):
    item: Item
    snippet: str
    summary: str | None


class GrepReply(Result):
    hits: list[GrepHit]
    cursor: str | None


class ReindexReply(Result):
    model: str
    width: int
    embedded: int
    banks: int


class Omission(Result):
    id: str
    reason: str


class ContextReply(Result):
    messages: list[dict[str, Any]]
    system: Any
    tokens: int
    summaries: list[str]
    kept: list[str]
    omitted: int
    compaction_due: bool
    warnings: list[str]
    prompt_id: str | None
    left_out: list[Omission]


class AddMessagesReply(Result):
    ids: list[str]
    transaction: str | None
    seq: int
    hash: str
    warnings: list[str]


class HistoryReply(Result):
    messages: list[dict[str, Any]]
    system: Any
    ids: list[str]
    cursor: str | None


class SyncReply(Result):
    messages: list[dict[str, Any]]
    system: Any
    tokens: int
    summaries: list[str]
    kept: list[str]
    omitted: int
    compaction_due: bool
    warnings: list[str]
    prompt_id: str | None
    left_out: list[Omission]
    ids: list[str]
    read_as: str
    known: int
    transaction: str | None
    seq: int
    hash: str


class CompactReply(Result):
    tokens_before: int
    tokens_after: int
    summaries: list[str]
    warnings: list[str]
    transaction: str | None
    seq: int
    hash: str


class DescribeReply(Result):
    kind: str
    depth: int
    tokens: int
    source_tokens: int
    since: str
    until: str
    children: list[str]


class ExpandReply(Result):
    items: list[Item]
    cursor: str | None


class AskReply(Result):
    answer: str
    ids: list[str]
    warnings: list[str]


class Fact(Result):
    id: str
    subject: str
    name: str
    value: Any
    valid_from: str
    valid_to: str | None
    version: int
    state: str
    source: str
    trust: str
    sensitivity: str
    tags: list[str]
    links: list[str]
    derived_from: list[str]


class ExtractFactsReply(Result):
    facts: list[Fact]
    rejected: int
    retracted: list[str]
    transaction: str | None
    seq: int
    hash: str


class ShortenReply(Result):
    text: str
    tokens_before: int
    tokens_after: int


class ToolsReply(Result):
    tools: list[dict[str, Any]]


class PressurePoint(Result):
    seq: int
    time: str
    stored_tokens: int
    live_tokens: int
    budget: int | None


class PressureReply(Result):
    points: list[PressurePoint]
    roots: list[str]
    root_count: int


class RunToolReply(Result):
    text: str


class SetFactReply(Result):
    id: str
    version: int
    state: str
    transaction: str | None
    seq: int
    hash: str


class FactsReply(Result):
    facts: list[Fact]
    text: str
    cursor: str | None


class SubjectInfo(Result):
    subject: str
    facts: int


class SubjectsReply(Result):
    subjects: list[SubjectInfo]
    cursor: str | None


class LineageReply(Result):
    ancestors: list[str]
    descendants: list[str]
    truncated: bool | None


class CopyReply(Result):
    ids: list[str]
    transaction: str | None
    seq: int
    hash: str
    warnings: list[str]


class RollbackReply(Result):
    retracted: list[str]
    truncated: bool | None
    transaction: str | None
    seq: int
    hash: str


class BankErasure(Result):
    bank: str
    erased: list[str]
    transaction: str | None


class ForgetReply(Result):
    erased: list[str]
    state: str | None
    waiting_for: list[str]
    other_banks: list[BankErasure]
    by_bank: list[BankErasure]
    warnings: list[str]
    truncated: bool | None
    transaction: str | None
    seq: int
    hash: str


class ForgetStatusReply(Result):
    state: str
    waiting_for: list[str]
    author: str | None
    time: str
    count: int | None
    reason: str | None


class ReviseReply(Result):
    id: str
    changed: bool
    superseded: list[str]
    transaction: str | None
    seq: int
    hash: str


class RetractReply(Result):
    retracted: list[str]
    restored: list[str]
    truncated: bool | None
    transaction: str | None
    seq: int
    hash: str


class SecretFinding(Result):
    id: str
    type: str


class SecretsReply(Result):
    findings: list[SecretFinding]
    cursor: str | None


class VerifyReply(Result):
    valid: bool
    records: int
    first_bad_seq: int | None
    reason: str | None


class SignedCheckpoint(Result):
    bank_id: str
    seq: int
    hash: str
    time: str
    public_key: str
    signature: str


class CheckpointReply(Result):
    checkpoint: SignedCheckpoint
    public_key: str


class LogEventReply(Result):
    id: str
    transaction: str | None
    seq: int
    hash: str


class AuditEvent(Result):
    id: str
    type: str
    cycle: str | None
    parent: str | None
    author: str | None
    time: str
    transaction: str
    op: str | None
    ids: list[str]
    count: int
    model: str | None
    tokens_in: int
    tokens_out: int
    elapsed_ms: float
    output: Any
    reason: str | None
    derived_from: list[str]
    retracted: bool
    truncated: bool | None


class AuditTotals(Result):
    events: int
    tokens_in: int
    tokens_out: int
    elapsed_ms: float


class AuditReply(Result):
    events: list[AuditEvent]
    totals: AuditTotals
    cursor: str | None


class TraceEvent(Result):
    type: str
    time: str
    bank: str | None
    agent: str | None
    op: str | None
    transaction: str | None
    seq: int | None
    ids: list[str]
    scores: list[float]
    from_: str | None
    to: str | None
    code: str | None
    counts: dict[str, Any]
    cursor: str | None
    call_id: str | None
    session: str | None
    cycle: str | None
    trace_id: str | None
    duration_ms: float | None
    reason: str | None
    prompt_id: str | None


class ChangesReply(Result):
    events: list[TraceEvent]
    cursor: str
    more: bool


class GrantReply(Result):
    transaction: str | None
    seq: int
    hash: str
    warnings: list[str]


class RevokeReply(Result):
    transaction: str | None
    seq: int
    hash: str
    warnings: list[str]


class GrantInfo(Result):
    grantee: str
    role: str
    max_trust: str
    clearance: str
    bank_prefix: str | None


class GrantsReply(Result):
    grants: list[GrantInfo]


class ConflictInfo(Result):
    type: str
    ids: list[str]
    truncated: bool | None


class ConflictsReply(Result):
    conflicts: list[ConflictInfo]
    health: float
    cursor: str | None


class SweepReply(Result):
    expired: list[str]
    stale: list[str]
    consolidated: list[str]
    erased: list[str]
    transaction: str | None
    seq: int
    hash: str


class BackupReply(Result):
    bytes: int


class VacuumReply(Result):
    bytes: int


class HealthCheck(Result):
    name: str
    ok: bool
    detail: str


class DoctorReply(Result):
    healthy: bool
    checks: list[HealthCheck]


class LoadReply(Result):
    pending_requests: int
    max_pending_requests: int
    pending_bytes: int
    max_pending_bytes: int
    live_banks: int
    bank_bytes: int
    cache_bytes: int
    waiting_appends: int
    waiting_reads: int
    waiting_compactions: int
    waiting_events: int
    watchers: int
    peers: int | None
    links: int | None
    lease_seconds_left: float | None
    certificate_seconds_left: float | None
    warnings: list[str]


class CreateTokenReply(Result):
    id: str
    token: str


class TokenInfo(Result):
    id: str
    grantee: str | None
    label: str | None
    created_at: str
    expires_at: str | None
    requests_per_minute: int | None


class ListTokensReply(Result):
    tokens: list[TokenInfo]


class RevokeTokenReply(Result):
    id: str
    grantee: str | None
    label: str | None
    created_at: str
    expires_at: str | None
    requests_per_minute: int | None


class IdentifyReply(Result):
    id: str
    grantee: str | None
    label: str | None
    created_at: str
    expires_at: str | None
    requests_per_minute: int | None


class NodeInfo(Result):
    id: str
    address: str
    started_at: str
    lease_seconds_left: float
    alive: bool
    draining: bool
    banks: int


class BankOwner(Result):
    name: str
    node: str | None
    epoch: int


class ClusterReply(Result):
    durability: str
    nodes: list[NodeInfo]
    banks: list[BankOwner]
    cursor: str | None


class TransactReply(Result):
    results: list[dict[str, Any]]
    transaction: str | None
    seq: int
    hash: str


class WatchReply(Result):
    items: list[Item]
    cursor: str


class ClaimReply(Result):
    item: Item | None
    claim: str | None
    lease_ends: str | None
    attempt: int | None
    transaction: str | None
    seq: int
    hash: str


class RenewClaimReply(Result):
    lease_ends: str
    transaction: str | None
    seq: int
    hash: str


class ReleaseClaimReply(Result):
    transaction: str | None
    seq: int
    hash: str
    warnings: list[str]


class TaskInfo(Result):
    id: str
    state: str
    agent: str | None
    attempts: int
    claim: str | None
    lease_ends: str | None


class TasksReply(Result):
    tasks: list[TaskInfo]
    cursor: str | None


class ForkReply(Result):
    ids: list[str]
    originals: list[str]
    transaction: str | None
    seq: int
    hash: str


class DiffReply(Result):
    added: list[str]
    removed: list[str]
    revised: list[str]
    replaced: list[str]
    items: list[Item]
    cursor: str | None


class PromptInfo(Result):
    prompt_id: str
    agent: str | None
    time: str
    tokens: int
    budget: int


class PromptsReply(Result):
    prompts: list[PromptInfo]
    cursor: str | None


class MessageOrigin(Result):
    ids: list[str]
    drawn_from: list[str]
    verbatim: bool
    tokens: int


class ReplayPromptReply(Result):
    messages: list[dict[str, Any]]
    system: Any
    format: str
    tokens: int
    budget: int
    origins: list[MessageOrigin]
    exact: bool
    left_out: list[Omission]
    warnings: list[str]
