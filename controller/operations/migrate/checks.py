"""What is asked of the server before the first write, so that a move that begins can end."""

from typing import NamedTuple

import msgspec

from controller.errors import Failure
from controller.files.conversion import target_to_move
from controller.kube.client import ApiClient
from controller.kube.errors import AlreadyExists, Conflict, Refused, Unanswered
from controller.kube.writes import send
from controller.model.deployment import Deployment, Key
from controller.model.policy import NO_POLICY
from controller.model.replica_set import ReplicaSet
from controller.model.resources import CUSTOM, NATIVE, Resource
from controller.model.template import Template
from controller.operations.migrate import marks, tools, writing
from controller.operations.migrate.move import Move, list_if_installed, read_move
from controller.operations.migrate.refusals import refuse_unsafe
from controller.operations.migrate.steps import Step, needs_copy, remaining_steps
from controller.plan.context import RolloutContext
from controller.plan.identity import creation, matching
from controller.plan.snapshot import Answers, Snapshot
from hashing import HASH_LABEL, differences, show_path

VERTICAL_AUTOSCALERS = Resource("autoscaling.k8s.io", "v1", "verticalpodautoscalers", "VerticalPodAutoscaler")
_MOST_RACES = 5


class Permissions(NamedTuple):
    force: bool
    builtin_is_off: bool


class Plan(NamedTuple):
    move: Move
    steps: list[Step]
    notes: list[str]


async def plan_for(api: ApiClient, source: Key, permissions: Permissions) -> Plan:
    """Raises the reason if the Deployment must not be moved. Writes nothing."""
    for _ in range(_MOST_RACES):
        move = await read_move(api, source)
        refuse_unsafe(move)
        try:
            notes = [] if move.crossed else await _check(api, move, permissions)
        except (Conflict, AlreadyExists, Unanswered) as error:
            last_error = error
        else:
            return Plan(move, remaining_steps(move), [*notes, *_notes_on_tool(move)])
    raise last_error


async def _check(api: ApiClient, move: Move, permissions: Permissions) -> list[str]:
    notes = await _what_would_lose_it(api, move.source.deployment) if move.to == CUSTOM else []
    # Whoever began this move has agreed to that.
    if notes and not permissions.force and not marks.role(move.source.deployment):
        raise Failure(f"{'; '.join(notes)}; pass --force to move it all the same")

    target = await _target_as_stored(api, move)
    await writing.rehearse(api, writing.pause(move.source, marks.SOURCE))
    for autoscaler in move.autoscalers:
        await writing.rehearse(api, writing.retarget(autoscaler, move.to))
    assert move.serving is not None  # It is settled.
    serving = ReplicaSet.decode(await writing.rehearse(api, writing.hand_over(move.serving, target)))
    admitted = await _admitted_template(api, target, move)

    if move.to == NATIVE and not permissions.builtin_is_off:
        _refuse_for_builtin(move, target, serving, admitted)
        if target.policy != NO_POLICY:
            notes.append("its policy becomes annotations, which the built-in controller ignores")
    elif not matching.matches(target, serving, admitted.digest):
        fields = _differing(target.template, serving.template)
        if needs_copy(move):
            raise Failure(f"admission changes {fields} in the copy, which would restart the pods")
        notes.append(f"{move.target} declares another template ({fields}), which rolls out after the move")
    return notes


async def _target_as_stored(api: ApiClient, move: Move) -> Deployment:
    if move.target and not needs_copy(move):
        return move.target.deployment
    try:
        return (await writing.store_copy(api, move, dry_run=True)).deployment
    except Refused as refusal:
        raise Failure(f"the server refuses it as {move.to.api_version}: {refusal}") from None


async def _admitted_template(api: ApiClient, target: Deployment, move: Move) -> Template:
    """What the server would store if the target's controller made a ReplicaSet."""
    taken = Answers(taken_names={rs.name for rs in (*move.staying, *move.arrived)})
    write = creation.dry_run(RolloutContext.of(Snapshot(target, [], {}, taken))).write
    try:
        return ReplicaSet.decode(await send(api, write)).template
    except Refused as refusal:
        raise Failure(f"cannot try out a ReplicaSet for it: {refusal}") from None


def _refuse_for_builtin(move: Move, target: Deployment, serving: ReplicaSet, admitted: Template) -> None:
    """The built-in takes the oldest ReplicaSet whose template is equal, and creates until there is one."""
    unless = "if rollwright serves apps/v1 here, pass --builtin-is-off"
    declared = target.template
    if admitted.digest != declared.digest:
        raise Failure(
            f"the built-in controller would create ReplicaSets without end, because admission changes "
            f"{_differing(declared, admitted)} in each; declare that in the template or, {unless}"
        )
    if HASH_LABEL in msgspec.json.encode(target.selector).decode():
        raise Failure(
            f"the built-in controller would create ReplicaSets without end, because the selector uses "
            f"{HASH_LABEL}; {unless}"
        )
    if serving.template.digest != declared.digest:
        raise Failure(
            f"the built-in controller would restart the pods, because ReplicaSet {serving.name} differs "
            f"in {_differing(declared, serving.template)}; restart them first or, {unless}"
        )
    for rs in (*move.staying, *move.arrived):
        if rs.age_order < serving.age_order and rs.template.digest == declared.digest:
            raise Failure(
                f"the built-in controller would restart the pods, because the empty ReplicaSet {rs.name} "
                "is older and has the same template; delete that one first"
            )


async def _what_would_lose_it(api: ApiClient, source: Deployment) -> list[str]:
    """Things that know only apps/v1, and that would say nothing."""
    try:
        losers = [
            f"VerticalPodAutoscaler {body['metadata']['name']} would stop finding it"
            for body in await list_if_installed(api, VERTICAL_AUTOSCALERS, source.metadata.namespace)
            if target_to_move(body.get("spec", {}).get("targetRef"), CUSTOM) == source.name
        ]
    except Refused as refusal:
        losers = [f"a VerticalPodAutoscaler may stop finding it ({refusal})"]
    on_pods = (source.template.decode().get("metadata") or {}).get("annotations") or {}
    return losers + [
        f"Reloader would stop restarting it ({key})"
        for key, value in (on_pods | source.metadata.annotations).items()
        if key.partition("/")[0].endswith("reloader.stakater.com")
        and key.endswith(("/auto", "/reload", "/search"))
        and value.lower() != "false"
    ]


def _notes_on_tool(move: Move) -> list[str]:
    if not move.tool:
        return []
    notes = [f"{move.source} stays, paused and without pods, for {move.tool} to prune"]
    if move.tool == tools.HELM:
        notes.append("change only the apiVersion in the next upgrade: Helm 3 drops any other change with it")
    else:
        notes.append(f"suspend {move.tool}'s syncing until it has the new apiVersion, or it may undo this")
    if labels := tools.labels_that_invite_pruning(move.source.deployment.metadata):
        notes.append(
            f"the label {', '.join(labels)} is left off until the next sync, so that it is not pruned"
        )
    return notes


def _differing(one: Template, other: Template) -> str:
    """Names only, since a template may hold secrets."""
    found = differences(one.decode(), other.decode())
    return ", ".join(show_path(each.path) for each in found[:3]) or "the template"
