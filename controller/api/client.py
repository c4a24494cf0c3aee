"""`Client`: checks its arguments, and calls the same views and operations as the command line."""

import math
import os
import re
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self, TypeAlias, TypeVar, get_args

from controller.api.connection import BlockingConnection
from controller.api.manifests import read_manifests
from controller.errors import BadInput, Failure
from controller.kube.client import ApiClient
from controller.kube.options import ConnectionOptions
from controller.model.name_rules import DNS_LABEL
from controller.model.release import Verb
from controller.operations.check.addresses import Addresses
from controller.operations.check.checker import check_gates
from controller.operations.check.results import CheckResult
from controller.operations.diff.dry_apply import ApplyOptions
from controller.operations.diff.preview import PreviewList, preview_file
from controller.operations.pause import set_paused
from controller.operations.promote import send_command
from controller.operations.restart import restart
from controller.operations.set_image import check_images, set_image
from controller.operations.undo import undo
from controller.operations.update import UpdateResult
from controller.views.history import Comparison, History, compare, read_history
from controller.views.lookup import Reference
from controller.views.results import DeploymentResult, RolloutList, RolloutStatus
from controller.views.status import list_rollouts, read_status
from controller.views.wait import Until, wait

if TYPE_CHECKING:
    from kubernetes.client import Configuration, V1ConfigMap, V1Deployment

T = TypeVar("T", bound=DeploymentResult | RolloutList | PreviewList)
_Manifest: TypeAlias = "Mapping[str, Any] | V1Deployment | V1ConfigMap"

_NAMESPACE = re.compile(DNS_LABEL)


class Client:
    """Reads and steers rollouts. Every method blocks, and threads may share one client.

    `configuration` is a kubeconfig's path or a `kubernetes.client.Configuration`. Without one, the
    cluster is found as kubectl finds it. A Deployment's name is `web`, `deploy/web` or `rwd/web`.
    """

    def __init__(
        self,
        configuration: "Configuration | str | os.PathLike[str] | None" = None,
        *,
        context: str | None = None,
        namespace: str | None = None,
        system_namespace: str | None = None,
    ) -> None:
        _check_text(context=context)
        _check_namespace(namespace)
        _check_namespace(system_namespace)
        if configuration is None or isinstance(configuration, str | os.PathLike):
            path = None if configuration is None else os.fspath(configuration)
            _check_text(configuration=path)  # An empty path would fall back to the default cluster.
            options = ConnectionOptions(path, context, namespace)
        elif context:
            raise BadInput("context selects from a kubeconfig; leave it out with a Configuration")
        else:
            options = ConnectionOptions(namespace=namespace, configuration=configuration)
        self._system_namespace = system_namespace
        self._connection = BlockingConnection(options)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def list(
        self, *, namespace: str | None = None, all_namespaces: bool = False, selector: str | None = None
    ) -> RolloutList:
        """The Deployments of both kinds. `selector` is a label selector, such as `app=web`."""
        _check_flags(all_namespaces=all_namespaces)
        _check_text(selector=selector)
        return self._run(namespace, partial(list_rollouts, all_namespaces=all_namespaces, labels=selector))

    def status(self, name: str, *, namespace: str | None = None) -> RolloutStatus:
        """Where the rollout stands, and why it is stuck. Takes up to 3 s if no controller is running."""
        return self._run(namespace, lambda api: read_status(api, _reference(name), self._system_namespace))

    def wait(
        self,
        name: str,
        *,
        namespace: str | None = None,
        until: Until = "complete",
        timeout: float | None = None,
    ) -> RolloutStatus:
        """Wait for the rollout, or raise RolloutFailed, DeploymentDeleted or WaitTimedOut.

        With `until="hold"` any hold or pause also ends the wait; with "manual-hold", one that needs a person.
        """
        seconds = math.inf if timeout is None else timeout
        if until not in get_args(Until):
            raise BadInput(f"until must be one of {', '.join(get_args(Until))}, not {until!r}")
        if isinstance(seconds, bool) or not (isinstance(seconds, int | float) and seconds > 0):
            raise BadInput(f"timeout must be a number of seconds above 0, or None, not {timeout!r}")
        reference = _reference(name)
        return self._run(namespace, lambda api: wait(api, reference, until, seconds, self._system_namespace))

    def history(self, name: str, *, namespace: str | None = None) -> History:
        """The revisions that are kept, and what each one changed."""
        return self._run(namespace, lambda api: read_history(api, _reference(name)))

    def compare(
        self, name: str, from_revision: int, to_revision: int | None = None, *, namespace: str | None = None
    ) -> Comparison:
        """How two revisions' templates and configuration differ. `to_revision` defaults to the latest."""
        first = _revision("from_revision", from_revision)
        second = None if to_revision is None else _revision("to_revision", to_revision)
        return self._run(namespace, lambda api: compare(api, _reference(name), first, second))

    def diff(
        self,
        manifests: "_Manifest | Iterable[_Manifest]",
        *,
        namespace: str | None = None,
        server_side: bool = False,
        field_manager: str | None = None,
        force_conflicts: bool = False,
    ) -> PreviewList:
        """What `kubectl apply` would do to each Deployment's pods. Stores nothing."""
        _check_flags(server_side=server_side, force_conflicts=force_conflicts)
        _check_text(field_manager=field_manager)
        if not server_side and (field_manager or force_conflicts):
            raise BadInput("field_manager and force_conflicts need server_side=True")
        options = ApplyOptions(namespace, server_side, field_manager or "kubectl", force_conflicts)
        file = read_manifests(manifests)

        async def preview(api: ApiClient) -> PreviewList:
            previews = await preview_file(api, file, options)
            if previews.failures:
                raise previews.failures[0]
            return previews

        return self._run(namespace, preview)

    def check(
        self,
        name: str,
        *,
        namespace: str | None = None,
        endpoints: "str | os.PathLike[str] | None" = None,
        prometheus: str | None = None,
    ) -> CheckResult:
        """Run the queries of its gates now. A gate that could not work makes `ok` false, and raises nothing.

        `endpoints` is the path of the controller's endpoints file, and `prometheus` a URL to ask instead.
        """
        path = os.fspath(endpoints) if isinstance(endpoints, os.PathLike) else endpoints
        _check_text(endpoints=path, prometheus=prometheus)
        addresses = Addresses.read(path, prometheus)
        return self._run(namespace, lambda api: check_gates(api, _reference(name), addresses))

    def undo(
        self,
        name: str,
        *,
        namespace: str | None = None,
        to_revision: int | None = None,
        with_steps: bool = False,
        dry_run: bool = False,
    ) -> UpdateResult:
        """Return to a revision's template and pinned ConfigMaps, by default the last that succeeded."""
        _check_flags(with_steps=with_steps)
        revision = 0 if to_revision is None else _revision("to_revision", to_revision)
        return self._update(partial(undo, revision=revision, with_steps=with_steps), name, namespace, dry_run)

    def set_image(
        self, name: str, images: Mapping[str, str], *, namespace: str | None = None, dry_run: bool = False
    ) -> UpdateResult:
        """Change images by container, as in `{"web": "nginx:1.28"}`. The container `*` is every one."""
        check_images(images)
        return self._update(partial(set_image, images=dict(images)), name, namespace, dry_run)

    def restart(self, name: str, *, namespace: str | None = None, dry_run: bool = False) -> UpdateResult:
        """Replace every pod, as a new revision. At rest, that skips the steps."""
        return self._update(restart, name, namespace, dry_run)

    def pause(self, name: str, *, namespace: str | None = None, dry_run: bool = False) -> UpdateResult:
        """Stop replacing pods until `resume`."""
        return self._update(partial(set_paused, paused=True), name, namespace, dry_run)

    def resume(self, name: str, *, namespace: str | None = None, dry_run: bool = False) -> UpdateResult:
        """End a pause."""
        return self._update(partial(set_paused, paused=False), name, namespace, dry_run)

    def promote(
        self,
        name: str,
        *,
        namespace: str | None = None,
        full: bool = False,
        revision: int | None = None,
        dry_run: bool = False,
    ) -> UpdateResult:
        """End a canary's present step or, with `full`, every step and the partition.

        The result's `overrode` names the undecided gates that this goes past.
        """
        _check_flags(full=full)
        verb = Verb.PROMOTE_FULLY if full else Verb.PROMOTE
        return self._update(_command(verb, revision), name, namespace, dry_run)

    def abort(
        self,
        name: str,
        *,
        namespace: str | None = None,
        revision: int | None = None,
        reason: str | None = None,
        dry_run: bool = False,
    ) -> UpdateResult:
        """Return every pod to the stable revision, and leave the spec as it is."""
        return self._update(_command(Verb.ABORT, revision, reason), name, namespace, dry_run)

    def retry(
        self, name: str, *, namespace: str | None = None, revision: int | None = None, dry_run: bool = False
    ) -> UpdateResult:
        """Start an aborted or failed rollout again."""
        return self._update(_command(Verb.RETRY, revision), name, namespace, dry_run)

    def _update(
        self,
        operation: Callable[..., Awaitable[UpdateResult]],
        name: str,
        namespace: str | None,
        dry_run: bool,
    ) -> UpdateResult:
        _check_flags(dry_run=dry_run)
        return self._run(namespace, lambda api: operation(api, _reference(name), dry_run=dry_run))

    def _run(self, namespace: str | None, work: Callable[[ApiClient], Awaitable[T]]) -> T:
        _check_namespace(namespace)
        return self._connection.run(namespace, partial(_with_server_warnings, work))


async def _with_server_warnings(work: Callable[[ApiClient], Awaitable[T]], api: ApiClient) -> T:
    """Add them to the result's warnings, or as notes to the error. `api` is this call's own."""
    texts: dict[str, None] = {}
    api.on_warning = texts.setdefault
    try:
        result = await work(api)
    except Failure as failure:
        for text in texts:
            failure.add_note(f"warning: {text}")
        raise
    return replace(result, warnings=(*result.warnings, *texts))


def _command(verb: Verb, revision: object, reason: object = None) -> Callable[..., Awaitable[UpdateResult]]:
    if not isinstance(reason, str | None):
        raise BadInput(f"reason must be text, not {type(reason).__name__}")
    number = None if revision is None else _revision("revision", revision)
    return partial(send_command, verb=verb, revision=number, reason=reason)


def _reference(name: object) -> Reference:
    if not isinstance(name, str):
        raise BadInput(f"name must be text such as 'web' or 'rwd/web', not {type(name).__name__}")
    return Reference.parse(name)


def _revision(argument: str, value: object) -> int:
    if not isinstance(value, int) or isinstance(value, bool) or value < 1:
        raise BadInput(f"{argument} must be a revision number, 1 or more, not {value!r}")
    return value


def _check_namespace(value: object) -> None:
    if value is not None and not (isinstance(value, str) and _NAMESPACE.fullmatch(value)):
        raise BadInput(f"{value!r} is not the name of a namespace")


def _check_text(**arguments: object) -> None:
    for argument, value in arguments.items():
        if value is not None and not (isinstance(value, str) and value and value.isprintable()):
            raise BadInput(f"{argument} must be printable text that is not empty, or None")


def _check_flags(**arguments: object) -> None:
    """Accept only a bool. `dry_run=None` from a missing setting must not pass for a real write."""
    for argument, value in arguments.items():
        if not isinstance(value, bool):
            raise BadInput(f"{argument} must be True or False, not {value!r}")
