"""`python -m bench.gates`."""

import sys
from pathlib import Path

import click

from bench.gates import report
from bench.gates.cases import CASES, measure
from bench.gates.rules import RULES


@click.command()
@click.option("--runs", type=click.IntRange(min=1), default=2000, show_default=True, help="For each cell.")
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), default="build/bench", show_default=True
)
def main(runs: int, out: Path) -> None:
    """Judge seeded releases by a `compare` gate, a fixed limit and a z-test, and write gates.png."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        results = {case: {rule: measure(case, rule, runs) for rule in RULES} for case in CASES}
        report.draw(results, out / "gates.png")
    except OSError as error:
        sys.exit(f"error: {error}")
    click.echo(report.markdown(results))


if __name__ == "__main__":
    main()
