"""What clients were told, and the check of that against the database's own rows."""

import hashlib
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

TEXT = re.compile(rb"<[a-z]+ \d+>")


class Write(NamedTuple):
    bank: str
    text: str | None
    seq: int
    hash: str
    acknowledged: float


class Read(NamedTuple):
    bank: str
    began: float
    ended: float
    texts: frozenset
    # It claims to hold every item from this seq on.
    complete_from: float


class Record(NamedTuple):
    header: bytes
    hash: bytes
    payload: bytes


@dataclass
class History:
    writes: list = field(default_factory=list)
    reads: list = field(default_factory=list)
    forget_began: dict = field(default_factory=dict)
    forget_acknowledged: dict = field(default_factory=dict)


def read_chains(database):
    """Each bank's records by seq, with its first hash at 0. It does not go through memactor."""
    chains = defaultdict(dict)
    rows = database.sql(
        "SELECT substr(name, 17), r.seq, header, r.hash, payload FROM memactor.records r "
        "JOIN memactor.banks ON id = bank "
        "UNION ALL SELECT substr(name, 17), 0, '', genesis, '' FROM memactor.banks"
    )
    for row in rows.replace("\\x", "").splitlines():
        name, seq, *parts = row.split("|")
        chains[bytes.fromhex(name).decode()][int(seq)] = Record(*map(bytes.fromhex, parts))
    return chains


def broken_links(chains):
    for bank, chain in chains.items():
        for seq, record in chain.items():
            before = chain.get(seq - 1)
            if seq and (
                not before or hashlib.sha256(before.hash + record.header).digest() != record.hash
            ):
                yield f"broken chain: {bank} at {seq}"
            if record.payload and hashlib.sha256(record.payload).digest() != record.header[-32:]:
                yield f"altered payload: {bank} at {seq}"


def bad_receipts(history, chains):
    payloads = (record.payload for chain in chains.values() for record in chain.values())
    copies = Counter(text.decode() for payload in payloads for text in TEXT.findall(payload))
    yield from (f"stored twice: {text}" for text, count in copies.items() if count > 1)
    yield from (f"not erased: {text}" for text in history.forget_acknowledged if copies[text])
    for write in history.writes:
        record = chains[write.bank].get(write.seq)
        kept = write.text and write.text not in history.forget_began
        if not record or record.hash.hex() != write.hash:
            yield f"lost receipt: {write}"
        elif kept and write.text.encode() not in record.payload:
            yield f"lost text: {write}"


def bad_reads(history):
    newest_first = defaultdict(list)
    for write in sorted(history.writes, key=lambda each: -each.seq):
        if write.text:
            newest_first[write.bank].append(write)
    for read in history.reads:
        for text in read.texts:
            if history.forget_acknowledged.get(text, inf) < read.began:
                yield f"erased text read: {text}"
        for write in newest_first[read.bank]:
            if write.seq < read.complete_from:
                break
            due = write.acknowledged < read.began
            kept = history.forget_began.get(write.text, inf) > read.ended
            if due and kept and write.text not in read.texts:
                yield f"stale read: {write}"


def violations(history, chains):
    return [*broken_links(chains), *bad_receipts(history, chains), *bad_reads(history)]
