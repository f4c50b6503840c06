"""Tail latency while compaction and sweeps run."""

from .figures import Figure, Outcome, Row, p99, require
from .processes import run_job
from .workshop import BANK, Workshop


def tail_latency(shop: Workshop) -> Outcome:
    reply = run_job(
        "background",
        store=str(shop.copy_of_store(shop.small)),
        bank=BANK,
        texts=shop.texts(10_000),
        questions=shop.questions(1000),
        seconds=shop.scaled(6),
        rounds=3,
    )
    busy = reply["busy"]
    require(all(each["summaries"] and each["expired"] for each in busy), "background work ran")
    rows, figures = [], []
    for call in ("append", "recall"):
        tails = {}
        for state in ("quiet", "busy"):
            rounds = [each[call] for each in reply[state]]
            figures.append(Figure.of_calls(f"{call}, {state}", rounds))
            tails[state] = p99([seconds for each in rounds for seconds in each])
        ratio = tails["busy"] / tails["quiet"]
        rows.append(
            Row(f"p99 of {call} under background work", ratio, "times the quiet p99", "at most", 2)
        )
    note = (
        f"The peak was {reply['peak']:,.0f} calls a second. The busy windows made "
        f"{sum(each['summaries'] for each in busy)} summaries, "
        f"and their sweeps expired {sum(each['expired'] for each in busy)} items."
    )
    return Outcome(rows, figures, [note])
