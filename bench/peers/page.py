"""Rewrites the generated parts of benchmarks.md, and its plots."""

from pathlib import Path

from . import plots
from .figures import Outcome, Row, number


def target_of(row: Row) -> str:
    return f"{row.bound} {row.target:g}"


def targets_table(outcomes: dict[str, Outcome]) -> list[str]:
    return ["| Work | Result | Target | Met |", "|---|---|---|---|"] + [
        f"| {row.work} | **{number(row.value)}** {row.unit} | {target_of(row)} "
        f"| {'yes' if row.met else '**no**'} |"
        for outcome in outcomes.values()
        for row in outcome.rows
    ]


def figures_table(outcomes: dict[str, Outcome]) -> list[str]:
    lines = ["| Benchmark | Of | Median | p99 | Spread | Samples |", "|---|---|--:|--:|--:|--:|"]
    for name, outcome in outcomes.items():
        for place, figure in enumerate(outcome.figures):
            cells = [
                "" if place else f"`{name}`",
                figure.name,
                f"{number(figure.median)} {figure.unit}",
                "" if figure.p99 is None else number(figure.p99),
                f"{number(figure.least)} to {number(figure.most)}"
                if figure.least < figure.most
                else "",
                f"{figure.samples:,}",
            ]
            lines.append(f"| {' | '.join(cells)} |")
    for name, outcome in outcomes.items():
        lines += [line for note in outcome.notes for line in ("", f"`{name}`: {note}")]
    return lines


def replace_part(page: str, name: str, lines: list[str]) -> str:
    opening, closing = f"<!-- generated: {name} -->", "<!-- end -->"
    before, rest = page.split(opening)
    return "\n".join([before + opening, "", *lines, "", rest[rest.index(closing) :]])


def rewrite(source: Path, folder: Path, outcomes: dict[str, Outcome], settings: set[str]) -> Path:
    (folder / "images").mkdir(parents=True, exist_ok=True)
    plots.draw_peers(outcomes, folder / "images" / "bench-peers.svg")
    plots.draw_targets(outcomes, folder / "images" / "bench-targets.svg")
    summary = [
        " ".join(sorted(settings)),
        "",
        "![Appends, recall and sync beside each peer](images/bench-peers.svg)",
        "",
        *targets_table(outcomes),
        "",
        "![How far each result is from its target](images/bench-targets.svg)",
    ]
    page = replace_part(source.read_text(), "targets", summary)
    written = folder / source.name
    written.write_text(replace_part(page, "figures", figures_table(outcomes)))
    return written
