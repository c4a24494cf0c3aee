"""`rollwright migrate`: moves live Deployments to the other kind, and restarts no pod."""

import asyncio

import click

from controller.cli.options import (
    all_namespaces_option,
    complete_name,
    connection_options,
    selector_option,
    with_client,
)
from controller.cli.render.terminal import printable, warn
from controller.errors import Failure
from controller.kube.client import ApiClient
from controller.kube.options import ConnectionOptions
from controller.model.resources import CUSTOM, KINDS
from controller.operations.migrate.checks import Permissions, Plan, plan_for
from controller.operations.migrate.mover import Mover
from controller.operations.migrate.selection import Request, find_sources


@click.command("migrate")
@click.argument("names", metavar="[NAME]...", nargs=-1, shell_complete=complete_name)
@selector_option
@all_namespaces_option
@click.option(
    "--to",
    type=click.Choice(list(KINDS), case_sensitive=False),
    default="custom",
    show_default=True,
    help="custom is rollwright.dev/v1alpha1, and native is apps/v1.",
)
@click.option("-y", "--yes", is_flag=True, help="Do not ask first.")
@click.option("--force", is_flag=True, help="Move it even if a VerticalPodAutoscaler or Reloader loses it.")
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
    all_namespaces: bool,
    to: str,
    yes: bool,
    force: bool,
    builtin_is_off: bool,
    timeout: float,
) -> None:
    """Move live Deployments to the other kind, with their pods, history and autoscalers.

    It shows its plan and asks first. If it is interrupted, the pods keep running: run it again.
    """
    if not (names or labels or all_namespaces):
        raise click.UsageError("Say which Deployments to move: NAME..., -l SELECTOR or -A.")
    if builtin_is_off and KINDS[to] == CUSTOM:
        raise click.UsageError("--builtin-is-off has a meaning only with --to native.")
    request = Request.parse(names, labels, all_namespaces, KINDS[to])
    permissions = Permissions(force, builtin_is_off)
    failures: list[Failure] = []

    # The question is asked between two event loops, where Ctrl-C can interrupt it.
    plans = with_client(connection, lambda api: _show_plans(api, request, permissions, failures))
    if plans and (yes or _agrees(len(plans), len(failures))):
        with_client(connection, lambda api: _move_all(Mover(api, permissions, timeout), plans, failures))
    elif plans:
        failures.append(Failure("nothing was changed; answer y, or pass --yes"))
    if failures:
        raise ExceptionGroup("some Deployments were not moved", failures)


async def _show_plans(
    api: ApiClient, request: Request, permissions: Permissions, failures: list[Failure]
) -> list[Plan]:
    plans = []
    for source in await find_sources(api, request, failures, _say):
        try:
            plan = await plan_for(api, source, permissions)
        except Failure as failure:
            failures.append(Failure(f"{source} cannot be moved: {failure}"))
            continue
        if not plan.steps:
            remover = plan.move.tool or "the garbage collector"
            _say(f"{source} has been moved already; it is left for {remover} to prune")
            continue
        _say(f"{source} -> {request.to.api_version}")
        for number, step in enumerate(plan.steps, 1):
            _say(f"  {number}. {step.summary}")
        for note in plan.notes:
            _say(f"  note: {note}")
        plans.append(plan)
    return plans


async def _move_all(mover: Mover, plans: list[Plan], failures: list[Failure]) -> None:
    for plan in plans:
        source, to = plan.move.source.deployment.key, plan.move.to
        try:
            await mover.carry_out(plan)
        except asyncio.CancelledError:
            warn(f"{source} may be half moved; its pods keep running, and a second run finishes the job")
            raise
        except Failure as failure:
            failures.append(Failure(f"{source} was not moved: {failure}"))
        else:
            _say(
                f"{source} is now {source._replace(resource=to)}: declare it as {to.api_version} from now on"
            )


def _agrees(count: int, refused: int) -> bool:
    left_out = f" ({refused} more cannot be moved)" if refused else ""
    try:
        return click.confirm(f"Move {count} Deployment{'s' if count > 1 else ''}{left_out}?")
    except click.Abort:
        click.echo()
        return False


def _say(line: str) -> None:
    click.echo(printable(line))
