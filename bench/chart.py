"""A panel for each target: medians as bars, and the range of the runs as whiskers."""

from pathlib import Path
from statistics import median

from matplotlib.figure import Figure

from bench.contenders import CONTENDERS
from bench.report import ROWS, Results, rounded

_COLOURS = ("#c3c9d1", "#7d8794", "#1f6feb", "#8fb8f5")


def draw(results: Results, file: Path) -> None:
    rows = [row for row in ROWS if row.at_most and row.workload in results]
    if not rows:
        return
    lines = (len(rows) + 1) // 2
    figure = Figure(figsize=(10, 1.35 * lines + 0.3), layout="constrained")
    for number, row in enumerate(rows, start=1):
        panel = figure.add_subplot(lines, 2, number)
        for contender, colour in zip(CONTENDERS, _COLOURS, strict=True):
            if samples := row.samples(results, contender.name):
                middle = median(samples)
                whiskers = [[middle - min(samples)], [max(samples) - middle]]
                bars = panel.barh(contender.name, middle, xerr=whiskers, color=colour, ecolor="#444")
                over = "over " if row.is_lower_bound(results, contender.name) else ""
                panel.bar_label(bars, [f"{over}{rounded(middle)}"], padding=4, fontsize=9)
        panel.set_title(row.title, loc="left", fontsize=10, fontweight="bold")
        panel.invert_yaxis()
        panel.margins(x=0.15)
        panel.set_xticks([])
        panel.tick_params(left=False, labelsize=9)
        panel.spines[["top", "right", "bottom"]].set_visible(False)
    figure.savefig(file, dpi=100, metadata={"Software": None})
