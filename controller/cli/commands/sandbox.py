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
from controller.errors import BadInput
from controller.sandbox.binaries import DEFAULT_KUBERNETES, FOLDER_VARIABLE, VERSION_VARIABLE
from controller.sandbox.pods import Delay

if TYPE_CHECKING:
    from controller.sandbox.cluster import Sandbox
    from controller.sandbox.prometheus import PrometheusServer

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
        help="Download nothing, and take etcd, kube-apiserver, kube-controller-manager, kubectl "
        f"and, if it is used, prometheus from this folder; else ${FOLDER_VARIABLE}.",
    )
    ready_after = _delay_option(
        "--ready-after", default="0.5-1.5", help="How long a pod takes to get ready: a number, or a range."
    )
    return kubernetes(binaries(ready_after(function)))


@contextmanager
def _started(cluster: "Sandbox") -> Iterator[None]:
    """Run the sandbox. SIGTERM and a closed terminal stop it, as Ctrl-C does."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:  # nohup ignores SIGHUP.
            signal.signal(number, signal.default_int_handler)
    message = "Starting etcd, kube-apiserver and kube-controller-manager"
    with console(stderr=True).status(message) as spinner, cluster:
        spinner.stop()
        yield


@click.command("sandbox")
@click.option(
    "--controller",
    type=click.Choice(["rollwright", "builtin", "none"]),
    default="rollwright",
    show_default=True,
    help="The Deployment controller to run.",
)
@click.option(
    "--prometheus",
    "with_prometheus",
    is_flag=True,
    help="Also run a real Prometheus that scrapes the pods, for gates to query as the endpoint `prometheus`.",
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
def sandbox(controller: str, with_prometheus: bool, as_json: bool, **options: Any) -> None:
    """Run a local cluster until Ctrl-C.

    It has a real etcd, API server, ReplicaSet controller and garbage collector, on loopback. No
    container runs: a simulated kubelet reports pods as ready, unless the tag of their image holds
    one of these words: bad (never ready), crash (CrashLoopBackOff), missing (ImagePullBackOff),
    flaky (ready, then exits), probe (fails its startup probe), noexec (no executable), unconfigured
    (no Secret), unmounted (no ConfigMap), unschedulable or evicted.

    With --prometheus, pods serve request metrics. More words of the tag shape them, as in
    web:2.0-errors3-latency200: 3% of the requests fail, and half take over 200 ms.
    """
    from controller.sandbox.cluster import Sandbox
    from controller.sandbox.prometheus import PrometheusServer

    cluster = Sandbox(**options)
    program = cluster.binaries.prometheus() if with_prometheus else None
    if with_prometheus and not program:
        raise BadInput(
            f"{cluster.binaries.folder} has no executable prometheus: "
            "add it, or name no folder to have everything downloaded"
        )
    with _started(cluster):
        prometheus = PrometheusServer(cluster, program) if program else None
        cluster.start_deployment_controller(controller, prometheus.endpoints if prometheus else None)
        if prometheus:
            prometheus.wait_until_ready()
        with suppress(KeyboardInterrupt):  # Ctrl-C is the ordinary way to end it.
            click.echo((_as_json if as_json else _as_text)(cluster, controller, prometheus))
            cluster.supervise()


@click.command("demo")
@_cluster_options
def demo(**options: Any) -> None:
    """Show a first rollout, an update, a name collision, rollbacks, a canary, and a gate at work.

    It all happens on a throwaway local cluster (see `rollwright sandbox`), never on yours.
    """
    import asyncio

    from controller.cli.render.demo import Screen
    from controller.operations.demo.scenes import play
    from controller.sandbox.cluster import Sandbox
    from controller.sandbox.prometheus import PrometheusServer

    screen = Screen(console())
    cluster = Sandbox(**options)
    program = cluster.binaries.prometheus()
    with _started(cluster):
        endpoints = PrometheusServer(cluster, program).endpoints if program else None
        cluster.start_deployment_controller("rollwright", endpoints)
        screen.introduce(*cluster.version)
        if not program:
            screen.say(f"{cluster.binaries.folder} has no prometheus, so the scene with a gate is left out.")
        asyncio.run(play(cluster, screen, gates=bool(program)))
        screen.say("\nTo try your own manifests on such a cluster: rollwright sandbox")


def _as_json(cluster: "Sandbox", controller: str, prometheus: "PrometheusServer | None") -> str:
    # One line, so that a script can read it while the command goes on.
    paths = {"kubeconfig": cluster.kubeconfig, "kubectl": cluster.kubectl, "logs": cluster.folder}
    metrics = {"prometheus": prometheus.url, "endpoints": prometheus.endpoints} if prometheus else {}
    return json.dumps({"server": cluster.server, "controller": controller, **paths, **metrics}, default=str)


def _as_text(cluster: "Sandbox", controller: str, prometheus: "PrometheusServer | None") -> str:
    major, minor = cluster.version
    url = export = ""
    if prometheus:
        url = f"\n  Prometheus             {prometheus.url}"
        export = f"\n  export ROLLWRIGHT_ENDPOINTS={shlex.quote(str(prometheus.endpoints))}"
    return f"""\
Kubernetes {major}.{minor} is running at {cluster.server}. Ctrl-C stops it and deletes its data.

  Deployment controller  {controller}
  kubeconfig             {cluster.kubeconfig}
  kubectl                {cluster.kubectl}
  logs                   {cluster.folder}{url}

In another terminal:

  export KUBECONFIG={shlex.quote(str(cluster.kubeconfig))}{export}
  alias kubectl={shlex.quote(shlex.quote(str(cluster.kubectl)))}
  kubectl create deployment web --image=nginx:1.27 --replicas=3
  kubectl rollout status deployment/web"""
