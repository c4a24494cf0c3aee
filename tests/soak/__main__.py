"""`make soak`."""

import click

from tests.soak.run import Pace, soak

MAX_GROWTH = 1.05
MINUTES_TO_JUDGE_MEMORY = 10


@click.command()
@click.option("--minutes", type=click.FloatRange(0.2, 600), default=20, show_default=True)
@click.option("--seed", type=int, default=0, show_default=True)
def main(minutes, seed):
    """Run two controllers under faults, and judge every write by the invariants."""
    outcome = soak(minutes * 60, seed, Pace(), click.echo)
    for title in ("faults", "changes", "writes"):
        counts = getattr(outcome, title)
        click.echo(
            f"{counts.total()} {title}: " + ", ".join(f"{n} {what}" for what, n in counts.most_common())
        )
    quarters = outcome.memory_by_quarter()
    click.echo("No invariant was broken. MB in each quarter: " + ", ".join(f"{mb:.1f}" for mb in quarters))
    # The first quarter is for warming up.
    if minutes >= MINUTES_TO_JUDGE_MEMORY and quarters[3] > quarters[1] * MAX_GROWTH:
        raise click.ClickException("memory is not level")


main()
