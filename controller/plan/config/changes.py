"""What a change of configuration must go through before its release begins."""

from controller.model import conditions, config_record
from controller.model.actions import AwaitTurn, Obstacle, Proposals, ReadConfig, ReadLive, Severity
from controller.model.config_policy import is_secret
from controller.model.text import how_to_grant
from controller.plan.config import copies
from controller.plan.identity.context import RolloutContext

_SETTLING = Obstacle(
    "ConfigSettling", "waiting a moment, in case its configuration changes too", Severity.ROUTINE
)


def prepare(context: RolloutContext) -> Proposals:
    """Each step changes what the next plan takes for the effective template, until that is the new one."""
    config, answers = context.config, context.answers
    if not (config and context.snapshot.tracks_config):
        return
    read = ReadConfig(tuple(config.tracked), live=answers.config_is_live)
    if answers.config is None or not config.tracked.keys() <= {
        *answers.config.sources,
        *answers.config.refused,
    }:
        yield read
    if config.change and config.tracked:
        change, may_create = config.change, not (config.missing or context.deployment.paused)
        if change.may_wait and may_create and change.turn not in answers.turns:
            yield AwaitTurn(change.turn, change.objects)
        if not answers.turns.get(change.turn):
            # An image and its configuration may arrive together, and either watch may be behind.
            if not answers.config_is_live:
                yield ReadLive() if answers.adoptable is None else ReadConfig(read.objects, live=True)
            if may_create:
                yield from copies.provide(context, change.entries)


def reason_to_wait(context: RolloutContext) -> Obstacle | None:
    """Why no ReplicaSet can be chosen or made for the declared template yet."""
    return (what_is_missing(context) or _SETTLING) if context.awaits_config else None


def what_is_missing(context: RolloutContext) -> Obstacle | None:
    config, found = context.config, context.answers.config
    if not (config and found):
        return None
    for name in config.missing:
        if words := found.refused.get(name):
            return Obstacle(conditions.CONFIG_UNREADABLE, unreadable(name, words))
        return Obstacle(
            conditions.CONFIG_MISSING,
            f"{name} does not exist, so the pods stay as they are; create it, mark the reference as "
            "optional, or list it under `ignore` in the policy's `config`",
        )
    in_use = (config_record.read(context.deployment, rs) for rs in (context.current, context.stable) if rs)
    needed = (
        [config.change.entries]
        if config.change and not (turn_at(context) or context.deployment.paused)
        else []
    )
    for entries in (*needed, *in_use) if found.copies is not None else ():
        for name, entry in entries.items():
            if entry.copy and not found.has_copy(name, entry):
                message = (
                    f"ConfigMap {entry.copy}, a copy of {name}, is gone, and new pods need it; "
                    f"restore it, or change {name} to start a release with a new copy"
                )
                return Obstacle(conditions.CONFIG_MISSING, message, Severity.PASSING)
    return None


def unreadable(name: str, words: str) -> str:
    flag = "--track-secrets" if is_secret(name) else "--track-config"
    return f"cannot read {name}: {words}{how_to_grant(words, flag)}"


def turn_at(context: RolloutContext) -> float | None:
    change = context.config and context.config.change
    return (context.answers.turns.get(change.turn) or None) if change else None
