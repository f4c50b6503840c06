"""SVG plots without a background, in colours that read on light and dark pages."""

from pathlib import Path

import matplotlib.pyplot as plt

from .figures import Outcome, number

INK, OURS, THEIRS, MISSED = "#7a828c", "#2f81f7", "#8b949e", "#db6d28"
STYLE = {
    "font.size": 9,
    "svg.fonttype": "none",
    "svg.hashsalt": "memactor",
    "savefig.transparent": True,
    "figure.constrained_layout.use": True,
    "ytick.left": False,
    **{f"axes.spines.{side}": False for side in ("top", "right", "left")},
    **dict.fromkeys(
        ["text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"], INK
    ),
}
# Each benchmark's title, and how many of its first figures are the contenders.
PANELS = {
    "appends": ("Appends a second, C++", 5),
    "appends-python": ("Appends a second, Python", 5),
    "recall-pyagent": ("{work}, ms", 2),
    "recall-fts5": ("{work}, ms", 2),
    "bm25": ("{work}, ms", 3),
    "sync": ("{work}, ms", 2),
}


def draw_peers(outcomes: dict[str, Outcome], file: Path) -> None:
    with plt.rc_context(STYLE):
        plot, grid = plt.subplots(3, 2, figsize=(9, 4.3), height_ratios=[5, 2, 3])
        for axes, (name, (title, count)) in zip(grid.flat, PANELS.items(), strict=True):
            figures = outcomes[name].figures[:count]
            axes.barh(
                [each.name for each in figures],
                [each.median for each in figures],
                color=[OURS if each.name.startswith("memactor") else THEIRS for each in figures],
            )
            for place, each in enumerate(figures):
                axes.plot([each.least, each.most], [place, place], color=MISSED, linewidth=1)
                axes.annotate(
                    number(each.median),
                    (each.most, place),
                    (4, 0),
                    textcoords="offset points",
                    va="center",
                )
            work = outcomes[name].rows[0].work.replace("`", "")
            axes.set_title(title.format(work=work), loc="left", fontsize=9, fontweight="bold")
            axes.set_xlim(0, 1.3 * max(each.most for each in figures))
            axes.invert_yaxis()
            axes.xaxis.set_visible(False)
            axes.spines["bottom"].set_visible(False)
        plot.savefig(file, metadata={"Date": None})


def draw_targets(outcomes: dict[str, Outcome], file: Path) -> None:
    rows = [row for outcome in outcomes.values() for row in outcome.rows]
    # A figure of nothing, such as no extra memory, is drawn at the edge.
    shares = [min(max(row.value / row.target, 1 / 100), 100) for row in rows]
    margins = [
        share if row.bound == "at least" else 1 / share
        for row, share in zip(rows, shares, strict=True)
    ]
    with plt.rc_context(STYLE):
        plot, axes = plt.subplots(figsize=(9, 0.6 + 0.21 * len(rows)))
        axes.barh(
            [row.work.replace("`", "") for row in rows],
            [margin - 1 for margin in margins],
            left=1,
            color=[OURS if row.met else MISSED for row in rows],
        )
        axes.set_xscale("log")
        axes.set_xlim(1 / 100, 100)
        ticks = {
            0.01: "100x",
            0.1: "10x short",
            0.5: "2x",
            1: "target",
            2: "2x",
            10: "10x to spare",
            100: "100x",
        }
        axes.set_xticks(list(ticks), list(ticks.values()))
        axes.minorticks_off()
        axes.grid(color=INK, alpha=0.2)
        axes.set_axisbelow(True)
        axes.axvline(1, color=INK, linewidth=1)
        axes.set_ylim(len(rows) - 0.4, -0.6)
        plot.savefig(file, metadata={"Date": None})
