"""`rollwright list`: a line for each Deployment, of both kinds."""

import time
from collections import defaultdict
from dataclasses import replace
from typing import TYPE_CHECKING

import click
import msgspec

from controller.cli.options import (
    all_namespaces_option,
    connection_options,
    json_option,
    selector_option,
    with_client,
)
from controller.cli.render.terminal import print_json, warn
from controller.kube.options import ConnectionOptions
from controller.model.replica_set import ReplicaSet
from controller.model.resources import REPLICA_SETS
from controller.views.diagnosis import causes
from controller.views.lookup import select
from controller.views.reader import NO_PODS, read_pods
from controller.views.rollout import Standing
from controller.views.summary import summary_json
from controller.views.text import age, aligned, duration

if TYPE_CHECKING:
    from controller.kube.client import ApiClient

_HEADER = ("NAMESPACE", "NAME", "STATE", "REVISION", "UPDATED", "AVAILABLE", "STEP", "AGE", "CAUSE")


@click.command("list")
@all_namespaces_option
@selector_option
@json_option
@connection_options
def command(connection: ConnectionOptions, all_namespaces: bool, labels: str | None, as_json: bool) -> None:
    """List the Deployments of both kinds, and where each one's rollout stands.

    UPDATED counts the pods of the declared template that are available, and AVAILABLE those of any.
    """

    async def show(api: "ApiClient") -> None:
        standings = await _read(api, all_namespaces, labels)
        if as_json:
            print_json([summary_json(standing, causes(standing)) for standing in standings])
        elif standings:
            rows = [_HEADER, *map(_row, standings)]
            click.echo("\n".join(aligned([row[0 if all_namespaces else 1 :] for row in rows])))
        else:
            where = "any namespace" if all_namespaces else f"namespace {api.namespace!r}"
            click.echo(f"No Deployment{' with these labels' if labels else ''} in {where}.", err=True)

    with_client(connection, show)


async def _read(api: "ApiClient", all_namespaces: bool, labels: str | None) -> list[Standing]:
    targets, warnings = await select(api, all_namespaces=all_namespaces, labels=labels)
    for warning in warnings:
        warn(warning)
    by_owner: dict[str, list[ReplicaSet]] = defaultdict(list)
    for body in await api.list(REPLICA_SETS, None if all_namespaces else api.namespace) if targets else ():
        rs = ReplicaSet.decode(msgspec.json.encode(body))
        by_owner[(rs.metadata.controller or {}).get("uid", "")].append(rs)
    standings, forbidden = [], False
    for deployment in (target.deployment for target in targets):
        standing = Standing.of(deployment, by_owner[deployment.metadata.uid], (), time.time())
        # Pods can explain only what is missing, so a healthy Deployment costs no request.
        if standing.available < max(standing.context.total, deployment.replicas):
            pods = await read_pods(api, deployment)
            standing, forbidden = replace(standing, pods=pods or ()), forbidden or pods is None
        standings.append(standing)
    if forbidden:
        warn(NO_PODS)
    return standings


def _row(standing: Standing) -> tuple[str, ...]:
    deployment, ends_at = standing.deployment, standing.context.hold_ends_at
    step = f"{standing.step_number}/{len(deployment.policy.steps)}" if standing.step_number else "-"
    return (
        deployment.metadata.namespace,
        standing.title,
        standing.state + (",paused" if deployment.paused and standing.awaits != "resume" else ""),
        str(standing.revision or "-"),
        f"{standing.updated}/{deployment.replicas}",
        f"{standing.available}/{deployment.replicas}",
        step + (f",{duration(ends_at - standing.now)}" if ends_at else ""),
        age(deployment.metadata.creation_timestamp, standing.now),
        ",".join(dict.fromkeys(cause.reason for cause in causes(standing))) or "-",
    )
