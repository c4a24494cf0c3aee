"""`status` without --watch."""

import asyncio
import time

from controller.cli.render.status import Picture
from controller.cli.render.terminal import console, print_json, warn
from controller.errors import Failure
from controller.kube.client import ApiClient
from controller.views.diagnosis import causes
from controller.views.lookup import Reference, resolve, selected_replica_sets
from controller.views.reader import NO_PODS, read_again, read_pods
from controller.views.rollout import Standing
from controller.views.silence import Silence, explain
from controller.views.summary import status_json


async def show_once(api: ApiClient, reference: Reference, system_namespace: str, *, as_json: bool) -> None:
    deployment = (await resolve(api, reference)).deployment
    replica_sets, pods = await selected_replica_sets(api, deployment), await read_pods(api, deployment)
    if pods is None:
        warn(NO_PODS)
    standing, silence = Standing.of(deployment, replica_sets, pods or (), time.time()), Silence()
    silence.note(standing)
    # A controller that has work to do gets a moment to show that it is there.
    version = deployment.metadata.resource_version
    while standing.awaits_controller and standing.deployment.metadata.resource_version == version:
        if silence.too_long:
            break
        await asyncio.sleep(0.5)
        if (latest := await read_again(api, deployment)) is None:
            raise Failure(f"{standing.title} was deleted")
        silence.note(standing := latest)
    found = causes(standing)
    if silence.too_long:
        found.insert(0, await explain(api, deployment, system_namespace))
    if as_json:
        print_json(status_json(standing, found))
    else:
        screen = console()
        screen.print(Picture(standing, found, screen).draw())
