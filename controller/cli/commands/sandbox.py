"""`rollwright sandbox` and `demo`: a local cluster to try things on, and rollouts shown on one."""

import json
import shlex
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from controller.cli.options import json_option
from controller.cli.render.terminal import console
from controller.sandbox.binaries import DEFAULT_KUBERNETES, FOLDER_VARIABLE, VERSION_VARIABLE
from controller.sandbox.pods import Delay

if TYPE_CHECKING:
    from controller.sandbox.cluster import Sandbox

_delay_option = partial(click.option, type=Delay.parse, show_default=True, metavar="SECONDS")


def _gates(_context: click.Context, _parameter: click.Parameter, texts: tuple[str, ...]) -> dict[str, bool]:
    gates = {}
    for text in texts:
        name, _, value = text.partition("=")
        if not name.isalnum() or value.lower() not in ("true", "false"):
            raise click.BadParameter(f"{text!r} is not of the form Name=true or Name=false")
        gates[name] = value.lower() == "true"
    return gates


def _cluster_options(function: Callable[..., None]) -> Callable[..., None]:
    """The flags of every command that starts a sandbox, named as the arguments of `Sandbox`."""
    kubernetes = click.option(
        "--kubernetes",
        metavar="VERSION",
        help=f"The version to download; else ${VERSION_VARIABLE}, or {DEFAULT_KUBERNETES}.",
    )
    binaries = click.option(
        "--binaries",
        type=click.Path(path_type=Path),
        metavar="DIR",
        help="Download nothing, and take etcd, kube-apiserver, kube-controller-manager and kubectl "
        f"from this folder; else ${FOLDER_VARIABLE}.",
    )
    ready_after = _delay_option(
        "--ready-after", default="0.5-1.5", help="How long a pod takes to get ready: a number, or a range."
    )
    return kubernetes(binaries(ready_after(function)))


@contextmanager
def _started(**options: Any) -> Iterator["Sandbox"]:
    """A running sandbox. SIGTERM and a closed terminal stop it, as Ctrl-C does."""
    from controller.sandbox.cluster import Sandbox

    cluster = Sandbox(**options)
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:  # nohup ignores SIGHUP.
            signal.signal(number, signal.default_int_handler)
    message = "Starting etcd, kube-apiserver and kube-controller-manager"
    with console(stderr=True).status(message) as spinner, cluster:
        spinner.stop()
        yield cluster


@click.command("sandbox")
@click.option(
    "--controller",
    type=click.Choice(["rollwright", "builtin", "none"]),
    default="rollwright",
    show_default=True,
    help="The Deployment controller to run.",
)
@_cluster_options
@_delay_option(
    "--stop-after", default="0", help="How long a pod takes to terminate: a number, a range, or never."
)
@click.option(
    "--with",
    "controllers",
    multiple=True,
    metavar="NAME",
    help="Also run this controller of kube-controller-manager, such as disruption-controller.",
)
@click.option(
    "--feature-gate", "feature_gates", multiple=True, callback=_gates, metavar="NAME=BOOL", help="Set a gate."
)
@click.option(
    "--audit", type=click.Choice(["writes", "all"]), help="Keep an audit log beside the other logs."
)
@json_option
def sandbox(controller: str, as_json: bool, **options: Any) -> None:
    """Run a local cluster until Ctrl-C.

    It has a real etcd, API server, ReplicaSet controller and garbage collector, on loopback. No
    container runs: a simulated kubelet reports pods as ready, unless the tag of their image holds
    one of these words: bad (never ready), crash (CrashLoopBackOff), missing (ImagePullBackOff),
    flaky (ready, then exits), probe (fails its startup probe), noexec (no executable), unconfigured
    (no Secret), unmounted (no ConfigMap), unschedulable or evicted.
    """
    with _started(**options) as cluster:
        cluster.start_deployment_controller(controller)
        with suppress(KeyboardInterrupt):  # Ctrl-C is the ordinary way to end it.
            click.echo(_as_json(cluster, controller) if as_json else _as_text(cluster, controller))
            cluster.supervise()


@click.command("demo")
@_cluster_options
def demo(**options: Any) -> None:
    """Show a first rollout, an update, a name collision, a rollback, a canary and an automatic rollback.

    It all happens on a throwaway local cluster (see `rollwright sandbox`), never on yours.
    """
    import asyncio

    from controller.cli.render.demo import Screen
    from controller.operations.demo.scenes import play

    screen = Screen(console())
    with _started(**options) as cluster:
        cluster.start_deployment_controller("rollwright")
        screen.introduce(*cluster.version)
        asyncio.run(play(cluster, screen))
        screen.say("\nTo try your own manifests on such a cluster: rollwright sandbox")


def _as_json(cluster: "Sandbox", controller: str) -> str:
    # One line, so that a script can read it while the command goes on.
    paths = {"kubeconfig": cluster.kubeconfig, "kubectl": cluster.kubectl, "logs": cluster.folder}
    return json.dumps({"server": cluster.server, "controller": controller, **paths}, default=str)


def _as_text(cluster: "Sandbox", controller: str) -> str:
    major, minor = cluster.version
    return f"""\
Kubernetes {major}.{minor} is running at {cluster.server}. Ctrl-C stops it and deletes its data.

  Deployment controller  {controller}
  kubeconfig             {cluster.kubeconfig}
  kubectl                {cluster.kubectl}
  logs                   {cluster.folder}

In another terminal:

  export KUBECONFIG={shlex.quote(str(cluster.kubeconfig))}
  alias kubectl={shlex.quote(shlex.quote(str(cluster.kubectl)))}
  kubectl create deployment web --image=nginx:1.27 --replicas=3
  kubectl rollout status deployment/web"""
