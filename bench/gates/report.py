"""The two tables, and the chart."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from bench.gates.cases import FEWEST_CAUGHT, MOST_FALSE_ALARMS, TRIPLED, Figures, Results
from bench.gates.release import Case
from bench.gates.rules import OURS, RULES

_COLOURS = ("#1f6feb", "#7d8794", "#c3c9d1")


def markdown(results: Results) -> str:
    good = [["Good releases that are stopped", *RULES, f"Target: {MOST_FALSE_ALARMS:.0%}"]]
    bad = [["Bad releases that are stopped", *RULES, f"Target: {FEWEST_CAUGHT:.0%} in step 1"]]
    for case, by_rule in results.items():
        cells = [_caught(case, each) if case.is_bad else _percent(each.stopped) for each in by_rule.values()]
        (bad if case.is_bad else good).append([case.title, *cells, _target(case, by_rule[OURS])])
    tables = ([header, ["---"] * len(header), *rows] for header, *rows in (good, bad))
    return "\n\n".join("\n".join(f"| {' | '.join(row)} |" for row in table) for table in tables)


def _caught(case: Case, figures: Figures) -> str:
    share = _percent(figures.stopped)
    if figures.stopped < 0.5:
        return share
    first = f" ({_percent(figures.in_first_step)})" if case.bad_from_step == 1 else ""
    return f"{share}{first}; {figures.bad_requests:,.0f} in {figures.seconds:,.0f} s"


def _target(case: Case, ours: Figures) -> str:
    if not case.is_bad:
        is_met = ours.stopped <= MOST_FALSE_ALARMS
    elif (case.new, case.bad_from_step) == (TRIPLED.new, 1):
        is_met = ours.in_first_step >= FEWEST_CAUGHT
    else:
        return ""
    return "met" if is_met else "**missed**"


def _percent(share: float) -> str:
    return f"{share:.1%}".replace(".0%", "%")


def draw(results: Results, file: Path) -> None:
    figure = Figure(figsize=(12, 5.5), layout="constrained")
    titles = ("Good releases stopped: fewer is better", "Bad releases stopped: more is better")
    for is_bad, title in enumerate(titles):
        panel = figure.add_subplot(1, 2, is_bad + 1)
        cases = [case for case in results if case.is_bad == is_bad]
        for index, (rule, colour) in enumerate(zip(RULES, _COLOURS, strict=True)):
            shares = [results[case][rule].stopped for case in cases]
            places = [row + 0.28 * (index - 1) for row in range(len(cases))]
            bars = panel.barh(places, shares, height=0.28, color=colour, label=None if is_bad else rule)
            panel.bar_label(bars, list(map(_percent, shares)), padding=2, fontsize=7)
        panel.set_yticks(range(len(cases)), [case.title for case in cases])
        panel.set_title(title, loc="left", fontsize=10, fontweight="bold")
        panel.set_xlim(0, 1.1)
        panel.xaxis.set_major_formatter(PercentFormatter(1))
        panel.invert_yaxis()
        panel.tick_params(left=False, labelsize=9)
        panel.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=len(RULES), frameon=False)
    figure.savefig(file, dpi=100, metadata={"Software": None})
