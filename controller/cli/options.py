"""Flags that several commands share, spelled as in kubectl. Every --help loads this: import little."""

import functools
import re
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click
from click.core import ParameterSource

from controller.errors import BadInput, Failure
from controller.kube.options import ConnectionOptions
from controller.model.name_rules import DNS_LABEL

if TYPE_CHECKING:
    from controller.kube.client import ApiClient
    from controller.views.lookup import Reference

T = TypeVar("T")

_COMPLETION_SECONDS = 3
_COMPLETION_SECONDS_WITH_LOGIN = 8

kubeconfig_option = click.option(
    "--kubeconfig", metavar="FILE", help="The kubeconfig; else $KUBECONFIG, ~/.kube/config, or in-cluster."
)
context_option = click.option("--context", metavar="NAME", help="The kubeconfig context to use.")

# Passes `as_json: bool`.
json_option = click.option(
    "-o",
    "--output",
    "as_json",
    type=click.Choice(["json"], case_sensitive=False),
    callback=lambda _context, _parameter, value: value is not None,
    help="Print JSON instead of text.",
)

filename_option = click.option(
    "-f", "--filename", required=True, metavar="FILE", help="A YAML or JSON file, or - for standard input."
)


def namespace_name(name: str) -> str:
    if not re.fullmatch(DNS_LABEL, name):
        raise click.BadParameter(f"{name!r} is no namespace name: use a-z, 0-9 and '-'")
    return name


system_namespace_option = click.option(
    "--system-namespace",
    metavar="NAME",
    type=namespace_name,
    help="Where the Lease and the probe are kept.  [default: as installed, or kube-system]",
)


def connection_options(function: Callable[..., None]) -> Callable[..., None]:
    """Add --kubeconfig, --context and -n, and pass them on as one `connection` argument.

    While the command runs, the server's warnings and a credential plugin's messages go to standard error.
    """

    @kubeconfig_option
    @context_option
    @click.option("-n", "--namespace", metavar="NAME", help="The namespace; else the context's.")
    @functools.wraps(function)
    def with_connection(
        *args: Any, kubeconfig: str | None, context: str | None, namespace: str | None, **kwargs: Any
    ) -> None:
        from controller.cli.render.notices import showing_notices

        with showing_notices(functools.partial(click.echo, err=True)):
            function(*args, connection=ConnectionOptions(kubeconfig, context, namespace), **kwargs)

    return with_connection


def with_client(connection: ConnectionOptions, work: Callable[["ApiClient"], Awaitable[T]]) -> T:
    """Connect, and run a command's work to its end."""
    import asyncio

    from controller.kube.client import connect

    async def connected() -> T:
        async with connect(connection) as api:
            return await work(api)

    return asyncio.run(connected())


def complete_name(context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    """For the shell. It prints nothing, and offers nothing if the cluster or the login is slow or fails."""
    import asyncio

    from controller.cli.render.notices import showing_notices
    from controller.kube.client import connect
    from controller.views.lookup import KIND_SPELLINGS, visible_names

    async def look_up() -> "list[Reference]":
        flags = {flag: context.params.get(flag) for flag in ("kubeconfig", "context", "namespace")}
        options = ConnectionOptions(**flags, may_prompt=False)
        async with asyncio.timeout(_COMPLETION_SECONDS_WITH_LOGIN), connect(options) as api:
            return await asyncio.wait_for(visible_names(api), _COMPLETION_SECONDS)

    prefix, slash, start = typed.rpartition("/")
    try:
        with showing_notices(lambda _line: None):
            visible = asyncio.run(look_up())
    except (Failure, TimeoutError):
        return []
    matching = [each for each in visible if each.name.startswith(start)]
    if slash:
        kind = KIND_SPELLINGS.get(prefix.lower())
        return [f"{prefix}/{each.name}" for each in matching if each.kind == kind]
    return sorted({each.name for each in matching})


def _parse_name(context: click.Context, _: click.Parameter, words: tuple[str, ...]) -> "Reference | None":
    from controller.views.lookup import Reference

    return None if context.resilient_parsing else Reference.parse(*words)


# Passes `reference: Reference`.
name_argument = click.argument(
    "reference", metavar="NAME", nargs=-1, required=True, callback=_parse_name, shell_complete=complete_name
)

# These pass `all_namespaces: bool` and `labels: str | None`, for `select`.
all_namespaces_option = click.option("-A", "--all-namespaces", is_flag=True, help="Look in every namespace.")
selector_option = click.option(
    "-l", "--selector", "labels", metavar="SELECTOR", help="Only those with these labels, such as app=web."
)
dry_run_option = click.option(
    "--dry-run", is_flag=True, help="Have the server check the change, and store nothing."
)


class ForOne(click.Option):
    """The `cls` of a flag that is bad usage with several names or -l, such as a revision's number."""


def targets_argument(function: Callable[..., None]) -> Callable[..., None]:
    """Add NAME... and -l, and pass them on as one `targets` argument."""

    @click.argument("names", metavar="[NAME]...", nargs=-1, shell_complete=complete_name)
    @selector_option
    @functools.wraps(function)
    def with_targets(*args: Any, names: tuple[str, ...], labels: str | None, **kwargs: Any) -> None:
        from controller.views.targets import Targets

        context, targets = click.get_current_context(), Targets.parse(names, labels)
        for flag in context.command.params:
            given = context.get_parameter_source(flag.name or "") is ParameterSource.COMMANDLINE
            if isinstance(flag, ForOne) and given and not targets.only:
                raise BadInput(f"{flag.opts[-1]} is for one Deployment: give one name, and no -l")
        function(*args, targets=targets, **kwargs)

    return with_targets
