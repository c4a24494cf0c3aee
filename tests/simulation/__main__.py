"""The long run, and replays: `python -m tests.simulation --help`."""

import os
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import groupby
from pathlib import Path

import click
import msgspec

from tests.simulation.oracles import check_excused_share
from tests.simulation.scenario import Scenario, generate
from tests.simulation.trace import explain, minimise
from tests.simulation.world import run

_MAX_TRACES = 3


@click.group()
def main():
    """Run the controller against a simulated cluster."""


@main.command("run")
@click.option("--count", default=20_000, show_default=True, type=click.IntRange(1), help="Scenarios to run.")
@click.option("--seed", default=0, show_default=True, help="The first scenario's seed.")
@click.option("--processes", default=os.cpu_count(), type=click.IntRange(1), help="[default: one a core]")
@click.option("--traces", default="build/traces", show_default=True, type=Path, help="Where failures go.")
def run_many(count, seed, processes, traces):
    """Run scenarios and print what they hit. Failures are shrunk and saved."""
    tally, failed, seconds = Counter(), [], 0.0
    with ProcessPoolExecutor(processes) as pool:
        seeds = range(seed, seed + count)
        for number, (result, took) in zip(seeds, pool.map(_run_seed, seeds, chunksize=20), strict=True):
            tally += result.tally
            seconds += took
            if result.violation:
                failed.append(number)
                click.echo(f"seed {number}: {result.violation}")
    for group, rows in groupby(sorted(tally.items()), lambda row: row[0][0]):
        click.echo(group)
        for (_, what), times in rows:
            click.echo(f"  {what:<32}{times:>10,}")
    for number in failed[:_MAX_TRACES]:
        traces.mkdir(parents=True, exist_ok=True)
        file = traces / f"{number}.json"
        file.write_text(minimise(generate(number)).dump())
        click.echo(f"shrunk: python -m tests.simulation replay {file}")
    click.echo(
        f"{count - len(failed):,} of {count:,} scenarios passed; {1000 * seconds / count:.0f} ms of CPU each"
    )
    if complaint := check_excused_share(tally):
        click.echo(complaint)
    raise SystemExit(bool(failed or complaint))


@main.command()
@click.argument("source")
def replay(source):
    """Tell the story of SOURCE: a saved trace, or a seed, which is shrunk first if it fails."""
    try:
        scenario = (
            minimise(generate(int(source)))
            if source.isdecimal()
            else Scenario.load(Path(source).read_bytes())
        )
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise click.UsageError(f"{source} is neither a seed nor a trace: {error}") from None
    click.echo(explain(scenario))
    raise SystemExit(bool(run(scenario).violation))


def _run_seed(seed):
    began = time.process_time()
    return run(generate(seed)), time.process_time() - began


if __name__ == "__main__":
    main()
