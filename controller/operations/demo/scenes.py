"""The scenes, in order. Each goes on from the one before, checks its point, and returns it in words."""

import json
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from controller.model import names
from controller.model.resources import NATIVE, REPLICA_SETS
from controller.operations.demo.snapshot import NAME
from controller.operations.demo.stage import Stage, expect
from controller.plan.policy.progress import HELD, TIMED_OUT
from hashing import replica_set_name

REPLICAS = 8
DEPLOYMENT = f"deployment/{NAME}"


class Scene(NamedTuple):
    title: str
    play: Callable[[Stage], Awaitable[str]]


async def first_rollout(stage: Stage) -> str:
    await stage.kubectl("create", "deployment", NAME, "--image=nginx:1.27", f"--replicas={REPLICAS}")
    *_, end = await stage.follow()
    expect(len(end.owned) == 1, f"it made {len(end.owned)} ReplicaSets")
    return f"One ReplicaSet, {end.current.name}, named after a hash of the pod template."


async def update(stage: Stage) -> str:
    await stage.kubectl("set", "image", DEPLOYMENT, "nginx=nginx:1.28")
    seen = await stage.follow()
    most = max(sum(row.size for row in moment.owned) for moment in seen)
    fewest = min(sum(row.available for row in moment.owned) for moment in seen)
    ceiling, floor = seen[-1].deployment.ceiling, seen[-1].deployment.floor
    expect(most <= ceiling, f"it asked for {most} pods, more than the {ceiling} allowed")
    expect(fewest >= floor, f"only {fewest} pods were available, fewer than the {floor} required")
    return f"At most {most} pods (limit {ceiling}), and at least {fewest} available (limit {floor})."


async def collision(stage: Stage) -> str:
    image = "nginx:1.29"
    taken = await _take_the_name_for(stage, image)
    stage.screen.narrate(f"Another team's ReplicaSet holds {taken}, the name for {image}.")
    await stage.kubectl("set", "image", DEPLOYMENT, f"nginx={image}")
    *_, end = await stage.follow()
    count = end.deployment.collision_count
    expect(count == 1, f"collisionCount is {count}, not 1")
    untouched = [row.name for row in end.rows if not row.owned and row.generation == 1]
    expect(untouched == [taken], f"{taken} was not left alone")
    await stage.show_event(mentioning=taken)
    return f"collisionCount {count} gave the name {end.current.name}. {taken} is untouched."


async def rollback(stage: Stage) -> str:
    before = await stage.look()
    previous = sorted(before.owned, key=lambda row: row.revision or 0)[-2]
    await stage.kubectl("rollout", "undo", DEPLOYMENT)
    *_, end = await stage.follow()
    expect(end.current.uid == previous.uid, f"it went to {end.current.name}, not to {previous.name}")
    expect(len(end.rows) == len(before.rows), "it made a new ReplicaSet")
    return (
        f"{previous.name} is back, as revision {end.current.revision}. Its name dates from before the "
        "collision: ReplicaSets are found by template, never by hash."
    )


async def canary(stage: Stage) -> str:
    steps = "[{partition: 75%, hold: 2s}, {partition: 50%}]"
    await stage.kubectl("annotate", DEPLOYMENT, f"{names.STEPS}={steps}")
    await stage.kubectl("set", "image", DEPLOYMENT, "nginx=nginx:1.30")
    seen = await stage.follow(until=lambda now: now.says(HELD, "step 2"))
    sizes = sorted({row.size for moment in seen for row in moment.owned if row.image == "nginx:1.30"} - {0})
    expect((sizes[0], sizes[-1]) == (2, 4), f"the canary had the sizes {sizes}")
    await stage.show_event(mentioning="at step 2")
    await stage.rollwright("promote", NAME)
    await stage.follow()
    return f"{sizes[0]} new pods for two seconds, {sizes[-1]} until the promotion, and then all {REPLICAS}."


async def automatic_rollback(stage: Stage) -> str:
    before = await stage.look()
    await stage.kubectl("annotate", DEPLOYMENT, f"{names.AUTO_ROLLBACK}=true")
    await stage.kubectl("set", "image", DEPLOYMENT, "nginx=nginx:bad")
    await stage.kubectl("patch", DEPLOYMENT, "-p", json.dumps({"spec": {"progressDeadlineSeconds": 3}}))
    *_, end = await stage.follow(
        until=lambda now: now.says(TIMED_OUT) and sum(row.available for row in now.owned) == REPLICAS
    )
    serving = [row.uid for row in end.owned if row.size]
    expect(serving == [before.current.uid], f"the pods did not all return to {before.current.name}")
    await stage.show_event(mentioning="pods return")
    return (
        f"All {REPLICAS} pods run {before.current.image} again. The spec still says {end.current.image}, "
        "and the Deployment reads as failed until someone changes it."
    )


async def _take_the_name_for(stage: Stage, image: str) -> str:
    template = (await stage.api.get(NATIVE, stage.namespace, NAME))["spec"]["template"]
    template["spec"]["containers"][0]["image"] = image
    name = replica_set_name(NAME, template)
    labels = {"app": "other-team"}
    pod = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "cache", "image": "redis:8"}]}}
    spec = {"replicas": 1, "selector": {"matchLabels": labels}, "template": pod}
    await stage.api.create(REPLICA_SETS, stage.namespace, {"metadata": {"name": name}, "spec": spec})
    return name


SCENES = (
    Scene("A first rollout", first_rollout),
    Scene("A rolling update", update),
    Scene("A name collision", collision),
    Scene("A rollback", rollback),
    Scene("A canary", canary),
    Scene("An automatic rollback", automatic_rollback),
)
