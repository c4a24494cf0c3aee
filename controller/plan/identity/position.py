"""Which step a release is at, also after the list of steps was edited.

No edit ends the manual hold that a release is at, or moves the release past another.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from controller.model.deployment import Deployment
from controller.model.release import Release
from controller.model.steps import Position, Step


def find_position(deployment: Deployment, release: Release) -> Release:
    steps, noted = deployment.policy.steps, release.position
    if not steps or release.fully_promoted:
        return replace(release, position=None)
    if noted is None or noted.index != release.steps_done:  # Format 1 stored only the number.
        return release.at_step(steps, release.steps_done)
    index = _index_after_edit(steps, noted, deployment.replicas)
    found = steps[index] if index < len(steps) else None
    is_same_step = found is not None and _is_same_step(found, len(steps), noted, deployment.replicas)
    if noted.step.hold is None and not (found and is_same_step and found.hold is None):
        # The manual step was deleted, or given a time. It stays in force until it is promoted.
        return replace(release, steps_done=index, position=replace(noted, index=index))
    unpromoted = [at for at, step in enumerate(steps[:index]) if step.hold is None][noted.holds_behind :]
    if unpromoted and noted.step.hold is not None:
        index, is_same_step = unpromoted[0], False
    return replace(release.at_step(steps, index), held_since=release.held_since if is_same_step else None)


def steps_in_force(deployment: Deployment, release: Release) -> tuple[Step, ...]:
    """The declared steps, and among them the manual step that an edit could not take away."""
    steps, index = deployment.policy.steps, release.steps_done
    if not steps or release.position is None or steps[index : index + 1] == (release.position.step,):
        return steps
    return (*steps[:index], release.position.step, *steps[index:])


def at_next_step(deployment: Deployment, release: Release) -> Release:
    steps = deployment.policy.steps
    was_declared = steps_in_force(deployment, release) == steps
    return replace(release.at_step(steps, release.steps_done + was_declared), held_since=None)


def _is_same_step(found: Step, length: int, noted: Position, replicas: int) -> bool:
    """It has the same share, or was edited in place. The following step, moved up, is another."""
    was_edited_in_place = length == noted.of and not (
        noted.following and _same_share(found, noted.following, replicas)
    )
    return was_edited_in_place or _same_share(found, noted.step, replicas)


def _same_share(one: Step, other: Step, replicas: int) -> bool:
    return one.share(replicas) == other.share(replicas)


def _index_after_edit(steps: Sequence[Step], noted: Position, replicas: int) -> int:
    """The same step, or else one with the same share, or else the first that goes further."""
    same = [index for index, step in enumerate(steps) if step == noted.step]
    same = same or [index for index, step in enumerate(steps) if _same_share(step, noted.step, replicas)]
    if same:
        return min(same, key=lambda index: abs(index - noted.index))
    further = (index for index, step in enumerate(steps) if step.share(replicas) > noted.step.share(replicas))
    return min(noted.index, next(further, len(steps)))
