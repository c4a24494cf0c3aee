"""`make differential`."""

import pickle
import subprocess
from contextlib import closing, redirect_stdout
from pathlib import Path

import click

from controller.model.resources import KINDS, NATIVE
from controller.sandbox.cluster import ROLLWRIGHT
from tests.differential.play import play
from tests.differential.sequences import sequence
from tests.differential.verdict import compare
from tests.support.api import Api
from tests.support.sandbox import ExtendedSandbox

RECORDING = Path("build/differential.pickle")


@click.command()
@click.option("--first", type=int, default=0, show_default=True, help="The first seed.")
@click.option("--count", type=click.IntRange(1, 1000), default=200, show_default=True)
@click.option("--kind", type=click.Choice(KINDS), default="native", show_default=True, help="Rollwright's.")
@click.option("--again", is_flag=True, help="Judge the outcomes of the last run, with no cluster.")
def main(first, count, kind, again):
    """Give the same sequences of changes to the built-in controller and to rollwright, and compare."""
    if not again:
        record([sequence(seed) for seed in range(first, first + count)], KINDS[kind])
    elif not RECORDING.exists():
        raise click.UsageError(f"there is no {RECORDING}; run once without --again")
    verdict = compare(*pickle.loads(RECORDING.read_bytes()))
    click.echo("\n".join(verdict.unexplained))
    click.echo("Steps: " + ", ".join(f"{number} {what}" for what, number in verdict.steps.most_common()))
    for name, number in verdict.explained.most_common():
        click.echo(f"{number:5} {name}")
    if verdict.unexplained:
        raise click.ClickException(f"{len(verdict.unexplained)} differences have no explanation")
    click.echo("Every difference has an explanation.")


def record(sequences, kind):
    with ExtendedSandbox() as sandbox, closing(Api(sandbox)) as api:
        subprocess.run(
            [*ROLLWRIGHT, "install", "--crds-only", "--kubeconfig", sandbox.kubeconfig], check=True
        )
        click.echo("Playing them on the built-in controller.")
        theirs = play(sandbox, api, NATIVE, "theirs", sequences, builtin=True)
        click.echo("Playing them on rollwright.")
        with redirect_stdout(None):  # Its log, which is of use only under pytest.
            ours = play(sandbox, api, kind, "ours", sequences, builtin=False)
    RECORDING.parent.mkdir(exist_ok=True)
    RECORDING.write_bytes(pickle.dumps((sequences, theirs, ours)))


main()
