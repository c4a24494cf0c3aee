"""`rollwright run`: the controller."""

from typing import TYPE_CHECKING, Any

import click

from controller.cli.options import context_option, kubeconfig_option, namespace_name, system_namespace_option
from controller.kube.options import ConnectionOptions
from controller.manager.settings import DEFAULT_LISTEN, Settings

if TYPE_CHECKING:
    from controller.telemetry.endpoints import Address


def _address(text: str) -> "Address":
    from controller.telemetry.endpoints import Address

    return Address.parse(text)


@click.command()
@click.option("--native", is_flag=True, help="Also serve apps/v1, while the built-in controller is off.")
@click.option("--builtin-is-off", is_flag=True, help="Do not wait or probe for the built-in controller.")
@click.option(
    "--builtin-silence",
    type=click.FloatRange(1, 86400),
    default=Settings.builtin_silence,
    show_default=True,
    metavar="SECONDS",
    help="How long a built-in controller that has been seen must stay silent.",
)
@click.option("--observe", is_flag=True, help="Write nothing; report what would be done.")
@click.option("--leader-elect/--no-leader-elect", default=True, help="Work only while holding the Lease.")
@click.option(
    "--lease-duration",
    type=click.IntRange(2, 3600),
    default=Settings.lease_duration,
    show_default=True,
    metavar="SECONDS",
    help="How long a standby waits for a leader that has gone silent.",
)
@system_namespace_option
@click.option(
    "-n",
    "--namespace",
    "namespaces",
    multiple=True,
    metavar="NAME",
    callback=lambda _context, _parameter, names: tuple(sorted({namespace_name(name) for name in names})),
    help="Serve this namespace only; may be repeated. The default is all.",
)
@click.option(
    "--workers",
    type=click.IntRange(1, 1000),
    default=Settings.workers,
    show_default=True,
    help="How many Deployments to work on at once.",
)
@click.option(
    "--endpoints",
    metavar="FILE",
    help="The addresses that gates and notifications may name. It is read again when it changes.",
)
@click.option(
    "--track-config",
    is_flag=True,
    help="Roll out the ConfigMaps and Secrets that a policy or Reloader names.",
)
@click.option(
    "--listen",
    type=_address,
    metavar="[HOST]:PORT",
    help=f"Where to serve /healthz, /readyz and /metrics.  [default: {DEFAULT_LISTEN}, if it is free]",
)
@click.option(
    "--log-level", type=click.Choice(["debug", "info", "warning"]), default="info", show_default=True
)
@kubeconfig_option
@context_option
def command(
    kubeconfig: str | None, context: str | None, listen: "Address | None", log_level: str, **settings: Any
) -> None:
    """Run the controller until SIGTERM or Ctrl-C.

    It serves the custom Deployment kind whenever that is installed.
    """
    from controller.telemetry import logs
    from controller.telemetry.variables import ignore_unusable_variables

    if settings["builtin_is_off"] and not settings["native"]:
        raise click.UsageError("--builtin-is-off has a meaning only with --native.")
    logs.configure(log_level)
    ignore_unusable_variables()
    # Imported last, since OpenTelemetry reads some of its variables on import.
    from controller.operations.run import run

    run(ConnectionOptions(kubeconfig, context), Settings(**settings), listen)
