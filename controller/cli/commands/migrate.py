"""`rollwright migrate`: moves live Deployments to the other kind, and restarts no pod."""

from typing import TYPE_CHECKING

import click

from controller.cli.commands.convert import to_option
from controller.cli.options import (
    all_namespaces_option,
    complete_name,
    connection_options,
    selector_option,
    with_client,
)
from controller.cli.render.terminal import printable, warn
from controller.errors import Failure
from controller.kube.options import ConnectionOptions
from controller.model.resources import CUSTOM, Resource

if TYPE_CHECKING:
    from controller.operations.migrate.migrator import MigrationProposal, MigrationResult


@click.command("migrate")
@click.argument("names", metavar="[NAME]...", nargs=-1, shell_complete=complete_name)
@selector_option
@click.option("--release", metavar="NAME", help="Only those of this Helm release.")
@click.option("--all", "everything", is_flag=True, help="Every Deployment of the namespace.")
@all_namespaces_option
@to_option
@click.option("--dry-run", is_flag=True, help="Show the plan, its notes and refusals, and change nothing.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask first.")
@click.option(
    "--force",
    is_flag=True,
    help="Move it even if its manifest would fail, or a VPA or Reloader loses it.",
)
@click.option(
    "--builtin-is-off", is_flag=True, help="With --to native: rollwright takes over, not the built-in."
)
@click.option(
    "--timeout",
    type=click.FloatRange(0.1, 86400),
    default=30.0,
    show_default=True,
    metavar="SECONDS",
    help="How long to wait for each answer from a controller.",
)
@connection_options
def command(
    connection: ConnectionOptions,
    names: tuple[str, ...],
    labels: str | None,
    release: str | None,
    everything: bool,
    all_namespaces: bool,
    to: Resource,
    dry_run: bool,
    yes: bool,
    force: bool,
    builtin_is_off: bool,
    timeout: float,
) -> None:
    """Move live Deployments to the other kind, with their pods, history and autoscalers.

    It shows its plan and asks first. If it is interrupted, the pods keep running: run it again.
    """
    from controller.operations.migrate.checks import Overrides
    from controller.operations.migrate.migrator import Migrator, propose
    from controller.operations.migrate.selection import Selection

    if not (names or labels or release is not None or everything or all_namespaces):
        raise click.UsageError("Say which Deployments to move: NAME..., --release, -l, --all or -A.")
    # An unset shell variable must not select everything.
    if not names and labels is not None and not labels.strip():
        raise click.UsageError("The selector is empty: write one such as -l app=web.")
    if names and everything:
        raise click.UsageError("Give names or --all, not both.")
    if builtin_is_off and to == CUSTOM:
        raise click.UsageError("--builtin-is-off has a meaning only with --to native.")
    selection = Selection.parse(names, labels, all_namespaces, to, release)
    overrides = Overrides(force, builtin_is_off)
    proposal = with_client(connection, lambda api: propose(api, selection, overrides))
    _show_proposal(proposal)
    if all_namespaces and connection.namespace:
        flag = printable(f"-n {connection.namespace}")
        click.echo(f"note: -A is all namespaces, so {flag} is ignored; for that one, write {flag} --all")
    plans, failures = proposal.plans, list[Exception](proposal.failures)
    if dry_run:
        click.echo("nothing was changed (dry run)")
    # The question is asked between two event loops, where Ctrl-C can interrupt it.
    elif plans and (yes or _confirm(len(plans), len(failures))):
        try:
            with_client(connection, lambda api: Migrator(api, overrides, timeout, _show).migrate(plans))
        except* Failure as group:
            failures.append(group)
    elif plans:
        failures.append(Failure("nothing was changed; answer y, or pass --yes"))
    if failures:
        raise ExceptionGroup("some Deployments were not moved", failures)


def _show_proposal(proposal: "MigrationProposal") -> None:
    warn(*proposal.warnings)
    lines = list(proposal.skipped)
    for migration, steps, warnings, refusal in (*proposal.plans, *proposal.refused):
        if steps or warnings:
            outcome = "is refused" if refusal else f"-> {migration.to.api_version}"
            lines.append(f"{migration.source.deployment.key} {outcome}")
        lines += [f"  {number}. {step.summary}" for number, step in enumerate(steps, 1)]
        lines += [f"  note: {warning}" for warning in warnings]
    lines += [f"note: {note}" for note in proposal.notes]
    for line in lines:
        click.echo(printable(line))


def _show(result: "MigrationResult") -> None:
    source, target, interrupted = result
    if interrupted:
        warn(f"{source} may be half moved; its pods keep running, and a second run finishes the job")
    else:
        click.echo(f"{source} is now {target}: declare it as {target.resource.api_version} from now on")


def _confirm(count: int, refused: int) -> bool:
    left_out = f" ({refused} more cannot be moved)" if refused else ""
    try:
        return click.confirm(f"Move {count} Deployment{'s' if count > 1 else ''}{left_out}?")
    except click.Abort:
        click.echo()
        return False
