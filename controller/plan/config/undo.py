"""What `undo` asks of each tracked ConfigMap, and what it cannot bring back."""

from dataclasses import replace
from typing import NamedTuple

import msgspec

from controller.model import config_record
from controller.model.config_objects import ConfigObjects
from controller.model.config_policy import Tracking, is_secret
from controller.model.config_template import Entry, stamp_of, used_objects, with_stamp, without_stamp
from controller.model.replica_set import ReplicaSet
from controller.model.template import Template
from controller.plan.identity import matching
from controller.plan.identity.context import RolloutContext
from controller.plan.identity.policy import with_policy_in_force
from controller.plan.identity.wanted_config import tracked_objects


class ConfigChoice(NamedTuple):
    entries: dict[str, Entry]  # for the request
    left: dict[str, str]  # for each object that stays as it is, the cause and the way out


def template_to_declare(context: RolloutContext, target: ReplicaSet) -> Template:
    """It names no copy. If only configuration differs, it is the declared one, without admission's work."""
    base = without_stamp(context.deployment.declared)
    if matching.matches(
        replace(context.deployment, template=with_stamp(base, stamp_of(target.template))), target
    ):
        return base
    return without_stamp(Template.of(msgspec.json.encode(target.template.declared_form())))


def tracked_with(context: RolloutContext, template: Template) -> dict[str, Tracking]:
    """What the Deployment tracks once it declares this template."""
    deployment = with_policy_in_force(context.snapshot.deployment, context.policies.found)
    return tracked_objects(replace(deployment, template=template))


def choose_config(
    context: RolloutContext, target: ReplicaSet, tracked: dict[str, Tracking], found: ConfigObjects
) -> ConfigChoice:
    record = config_record.read(context.deployment, target)
    in_force, required = (
        context.config.entries if context.config else {},
        used_objects(without_stamp(target.template)),
    )
    choice = ConfigChoice({}, {})
    for name in sorted({*record, *tracked}):
        source, wanted, present = found.sources.get(name), record.get(name), in_force.get(name)
        is_pinned = tracked.get(name) is Tracking.PIN
        # An earlier undo's choice stays, but only a pinned object can have one.
        if source and not (is_pinned and present and present.instead_of == source.digest):
            present = Entry(source.digest)
        if is_secret(name):
            cause = "a Secret is never copied; change it back yourself"
        elif not is_pinned:
            cause = "it is not pinned, or you cannot read the policy that pins it; change it back yourself"
        elif source is None:
            cause = "you may not read it; ask for the right to get ConfigMaps"
        elif not source.exists and required.get(name):
            cause = "it does not exist; create it again"
        elif wanted is None:
            cause = "that revision is from before it was tracked; change it back yourself if need be"
        elif wanted.digest == source.digest or found.copies is None or found.copy_of(name, wanted.digest):
            passed_over = None if wanted.digest == source.digest else source.digest
            choice.entries[name] = Entry(wanted.digest, instead_of=passed_over, keys=wanted.keys)
            continue
        else:
            cause = "the copy of that data is gone; change it back yourself, or choose another revision"
        if source and present and not is_secret(name):
            choice.entries[name] = msgspec.structs.replace(present, copy=None)
        if (wanted.digest != present.digest) if wanted and present else is_pinned:
            choice.left[name] = cause
    return choice
