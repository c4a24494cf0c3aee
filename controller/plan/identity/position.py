"""Which step a release is at, also after the list of steps was edited.

No edit passes a manual hold: not one that the release is at, and not one that is still ahead of it.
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
    share = noted.step.share(deployment.replicas)
    is_same_step = found and (len(steps) == noted.of or found.share(deployment.replicas) == share)
    if noted.step.hold is None and not (found and is_same_step and found.hold is None):
        # The manual step was deleted, or given a time. It stays in force until it is promoted.
        return replace(release, steps_done=index, position=replace(noted, index=index))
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


def _index_after_edit(steps: Sequence[Step], noted: Position, replicas: int) -> int:
    """The same step, or else one with the same share, or else the first that goes further."""
    share = noted.step.share(replicas)
    same = [index for index, step in enumerate(steps) if step == noted.step]
    same = same or [index for index, step in enumerate(steps) if step.share(replicas) == share]
    if same:
        return min(same, key=lambda index: abs(index - noted.index))
    further = (index for index, step in enumerate(steps) if step.share(replicas) > share)
    return min(noted.index, next(further, len(steps)))
