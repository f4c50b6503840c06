"""Run the side-by-side benchmarks that are named, or all. `report` rewrites their page."""

import argparse
import os
import sys
import time
import traceback
from collections.abc import Callable

from . import corpus, page, results
from .figures import Outcome, number
from .processes import ROOT
from .workshop import Workshop


def benchmarks() -> dict[str, Callable[[Workshop], Outcome]]:
    # Before any peer is imported: none may report on the run or fetch anything.
    os.environ.update(
        LANGSMITH_TRACING="false",
        LANGCHAIN_TRACING_V2="false",
        LITELLM_LOCAL_MODEL_COST_MAP="True",
        HF_HUB_OFFLINE="1",
        DO_NOT_TRACK="1",
    )
    from . import (
        appends,
        background,
        footprint,
        growth,
        hook,
        large_bank,
        prompts,
        search,
        transfer,
    )

    return {
        "appends": appends.from_cpp,
        "appends-python": appends.from_python,
        # It leaves the stores that later ones use.
        "transfer": transfer.at_two_sizes,
        "recall-pyagent": search.against_pyagent,
        "recall-fts5": search.against_fts5,
        "bm25": search.against_tantivy,
        "context": prompts.context,
        "sync": prompts.sync,
        "sync-cpp": prompts.sync_from_cpp,
        "background": background.tail_latency,
        "cold-append": large_bank.cold_append,
        "first-recall": large_bank.first_recall,
        "forget": large_bank.forget,
        "memory": footprint.open_bank,
        "idle-banks": footprint.idle_banks,
        "disk": footprint.disk,
        "growth": growth.shapes_at_two_sizes,
        "hook": hook.on_a_prompt,
    }


def run(name: str, benchmark: Callable[[Workshop], Outcome], shop: Workshop) -> bool:
    print(f"\n## {name}", flush=True)
    file = shop.results / f"{name}.json"
    # A failed run must not leave an older result to be published.
    file.unlink(missing_ok=True)
    start = time.monotonic()
    try:
        outcome = benchmark(shop)
    except Exception:
        traceback.print_exc()
        return False
    finally:
        shop.clear_scratch()
    if outcome.is_whole:
        results.save(file, outcome)
    for figure in outcome.figures:
        tail = "" if figure.p99 is None else f", p99 {number(figure.p99)}"
        spread = f"{number(figure.least)} to {number(figure.most)}{tail}"
        print(f"  {figure.name:<58}{number(figure.median):>9} {figure.unit} ({spread})")
    print(" ", *outcome.notes, f"This took {time.monotonic() - start:.0f} s.")
    for row in outcome.rows:
        state = "met   " if row.met else "MISSED"
        print(f"{state} {row.work}: {number(row.value)} {row.unit}, target {page.target_of(row)}")
    return all(row.met for row in outcome.rows)


def report(names: list[str], shop: Workshop) -> None:
    files = {name: shop.results / f"{name}.json" for name in names}
    if missing := [name for name, file in files.items() if not file.exists()]:
        sys.exit(f"there are no results at scale {shop.scale:g} for: {' '.join(missing)}")
    saved = {name: results.load(file) for name, file in files.items()}
    written = page.rewrite(
        ROOT / "docs" / "benchmarks.md",
        ROOT / "docs" if shop.scale == 1 else shop.folder,
        {name: outcome for name, (_, outcome) in saved.items()},
        {setting for setting, _ in saved.values()},
    )
    print(f"wrote {written}")


def main() -> int:
    known = benchmarks()
    parser = argparse.ArgumentParser("./dev bench", description=__doc__)
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"peers (all), report, {', '.join(known)}"
    )
    parser.add_argument("--scale", type=float, default=1, help="a share of the full sizes")
    parser.add_argument("--reuse-stores", action="store_true", help="even those of another build")
    arguments = parser.parse_intermixed_args()
    names = arguments.names or ["peers"]
    if unknown := set(names) - {*known, "peers", "report"}:
        parser.error(f"there is no benchmark {min(unknown)!r}")
    if not 0.01 <= arguments.scale <= 100:
        parser.error("--scale must be from 0.01 to 100")
    shop = Workshop(arguments.scale, arguments.reuse_stores)
    chosen = [name for name in known if name in names or "peers" in names]
    if chosen and not all(
        (corpus.data_folder() / each).is_dir() for each in ("locomo", "tau-bench")
    ):
        print("skipped: MEMACTOR_DATA names no folder that holds locomo and tau-bench")
        return 0
    met = [run(name, known[name], shop) for name in chosen]
    if "report" in names:
        report(list(known), shop)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
