"""`make drop-in`."""

import pickle
import subprocess
from contextlib import closing, redirect_stdout
from pathlib import Path

import click

from controller.sandbox.cluster import ROLLWRIGHT
from tests.drop_in.charts import Chart
from tests.drop_in.play import play
from tests.drop_in.verdict import judge
from tests.support.api import Api
from tests.support.controllers import review
from tests.support.sandbox import ExtendedSandbox

RECORDING = Path("build/drop-in.pickle")
_BATCH = 100


@click.command()
@click.option("--first", type=int, default=0, show_default=True, help="The first seed.")
@click.option("--count", type=click.IntRange(1), default=2000, show_default=True)
@click.option("--again", is_flag=True, help="Judge the outcomes of the last run, with no cluster.")
def main(first, count, again):
    """Apply the same sequences of manifests to apps/v1 and to the custom kind, and compare."""
    if not again:
        record(range(first, first + count))
    elif not RECORDING.exists():
        raise click.UsageError(f"there is no {RECORDING}; run once without --again")
    stories = pickle.loads(RECORDING.read_bytes())
    verdict = judge(stories)
    click.echo("\n".join(verdict.unexplained))
    releases = ", ".join(f"{number} {what}" for what, number in verdict.releases.most_common())
    click.echo(f"{len(stories)} sequences. Releases: {releases}")
    for row, number in verdict.explained.most_common():
        click.echo(f"{number:5} {row}")
    if verdict.unexplained:
        raise click.ClickException(f"{len(verdict.unexplained)} differences have no explanation")
    click.echo("Every difference has an explanation.")


def record(seeds):
    RECORDING.parent.mkdir(exist_ok=True)
    stories = []
    with ExtendedSandbox() as sandbox, closing(Api(sandbox)) as api:
        subprocess.run(
            [*ROLLWRIGHT, "install", "--crds-only", "--kubeconfig", sandbox.kubeconfig], check=True
        )
        sandbox.start_builtin(tuned=True)
        controller = sandbox.start_rollwright("--no-leader-elect")
        for start in range(0, len(seeds), _BATCH):
            stories += play(sandbox, api, f"batch-{start}", [Chart(seed) for seed in seeds[start:][:_BATCH]])
            RECORDING.write_bytes(pickle.dumps(stories))
            click.echo(f"Played {len(stories)} of {len(seeds)}.")
        with redirect_stdout(None):  # Its log, which is of use only under pytest.
            review(controller)


main()
