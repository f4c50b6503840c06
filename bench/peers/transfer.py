"""Import, verify and export at two sizes, and import beside loading FTS5."""

from collections.abc import Callable
from functools import partial

from .appends import rows_in
from .engines import load_fts5
from .figures import Figure, Outcome, Row, require, take_turns, timed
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


def loaded_into_fts5(shop: Workshop) -> Figure:
    store = shop.new_store()
    seconds, _ = timed(partial(load_fts5, shop.corpus_file(shop.large), store))
    require(rows_in(store, "items") == shop.large, "FTS5 holds every item")
    shop.clear_scratch()
    return Figure.of_rounds(f"Loading FTS5, {shop.large:,} items", "s", [seconds])


def costs_of(
    shop: Workshop, run: Callable[[Workshop, int], Cost], rounds: int
) -> dict[int, list[Cost]]:
    """The small size runs before and after each run of the large one."""
    costs = take_turns(
        rounds, {count: partial(run, shop, count) for count in (shop.small, shop.large)}
    )
    costs[shop.small].append(run(shop, shop.small))
    return costs


def at_two_sizes(shop: Workshop) -> Outcome:
    rows, figures, at_large = [], [], {}
    for name, run, rounds in [
        ("Import", imported, 1),
        ("Verify", verified, 2),
        ("Export", exported, 2),
    ]:
        times, peaks = [], []
        for count, costs in costs_of(shop, run, rounds).items():
            label = f"{name}, {count:,} items"
            times.append(Figure.of_rounds(label, "s", [each.seconds for each in costs]))
            megabytes = [each.peak_bytes / MEGABYTE for each in costs]
            peaks.append(Figure.of_rounds(f"{label}, peak memory", "MB", megabytes))
        figures += times + peaks
        at_large[name] = times[1]
        work = f"{name} at 10 times the size"
        rows.append(Row(work, times[1].median / times[0].median, "times the time", "at most", 12))
        if run is imported:
            figures.append(fts5 := loaded_into_fts5(shop))
        else:
            ratio = peaks[1].median / peaks[0].median
            rows.append(Row(f"{work}, memory", ratio, "times the peak", "at most", 2))
    for ours, theirs, unit, target in [
        (at_large["Import"], fts5, "times the time of loading FTS5", 1),
        (at_large["Export"], at_large["Verify"], "times the time of `verify`", 3),
    ]:
        rows.append(Row(ours.name, ours.median / theirs.median, unit, "at most", target))
    return Outcome(rows, figures)
