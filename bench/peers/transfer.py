"""Import, verify and export at two sizes."""

from functools import partial

from .figures import Figure, Outcome, Row, require, take_turns
from .processes import Cost, cost_of_program
from .workshop import BANK, MEGABYTE, Workshop


def imported(shop: Workshop, count: int) -> Cost:
    store = shop.new_store()
    cost = shop.import_corpus(count, store)
    shop.store(count, imported=store)
    shop.clear_scratch()
    return cost


def verified(shop: Workshop, count: int) -> Cost:
    cost = cost_of_program(shop.store(count), "verify", "--bank", BANK)
    require(cost.reply["valid"] and cost.reply["records"] >= count, "every record verifies")
    return cost


def exported(shop: Workshop, count: int) -> Cost:
    file = shop.new_folder() / "items.jsonl"
    cost = cost_of_program(shop.store(count), "export", "--bank", BANK, "-o", file)
    with file.open("rb") as lines:
        require(sum(1 for _ in lines) == count, "every item is exported")
    file.unlink()
    return cost


def growth(shop: Workshop) -> Outcome:
    rows, figures = [], []
    for name, run in {"Import": imported, "Verify": verified, "Export": exported}.items():
        costs = take_turns(
            2, {count: partial(run, shop, count) for count in (shop.small, shop.large)}
        )
        times, peaks = [], []
        for count, rounds in costs.items():
            label = f"{name}, {count:,} items"
            times.append(Figure.of_rounds(label, "s", [each.seconds for each in rounds]))
            megabytes = [each.peak_bytes / MEGABYTE for each in rounds]
            peaks.append(Figure.of_rounds(f"{label}, peak memory", "MB", megabytes))
        figures += times + peaks
        work = f"{name} at 10 times the size"
        rows.append(Row(work, times[1].median / times[0].median, "times the time", "at most", 12))
        if run is not imported:
            ratio = peaks[1].median / peaks[0].median
            rows.append(Row(f"{work}, memory", ratio, "times the peak", "at most", 2))
    return Outcome(rows, figures)
