"""Scenarios as data: made from a seed, shrunk, and saved."""

import random

import msgspec

from tests.simulation.steps import STEPS

STEP_COUNT = 30
# A command needs a policy and a rollout under way, which a free mix of steps seldom gives.
_CANARIES = (
    *("set_policy", "set_image", "promote") * 3,
    *("abort", "retry", "retry", "scale", "undo", "pods_fail"),
    *("crash_after_write", "lose_reply", "delay_write", "stale_cache"),
)
# Nor does it often disturb a release that has been stopped.
_STOPS = (
    *("abort",) * 6,
    *("set_policy", "set_image", "set_image", "retry", "scale", "pause", "resume", "resume"),
    *("add_replica_set", "garble_revision", "delete_replica_set", "strip_labels", "tamper_with_template"),
    *("kubectl_replace", "kubectl_undo", "delete_and_recreate", "garble_messages"),
    *("restart", "restart", "crash_after_write", "lose_reply", "stale_cache"),
)
# Nor does it often have pods fail while a policy holds a split.
_INCIDENTS = (
    *("set_policy", "set_image") * 3,
    *("promote", "promote", "abort", "retry", "restart", "undo_by_command", "change_strategy"),
    *("scale", "autoscale", "evict", "pods_fail", "withdraw_image", "crash_after_write", "stale_cache"),
)
# Nor does it often have a rollout under way at a restore, a takeover or a write that hangs.
_RECOVERIES = (
    *("set_image", "scale") * 3,
    *("back_up", "restore", "hang_writes", "take_over") * 2,
    *("set_policy", "promote", "abort", "undo", "change_strategy", "delete_replica_set"),
    *("crash_after_write", "lose_reply", "delay_write", "stale_cache", "relist"),
)
# Gates and RolloutPolicies, which no other scenario has.
_GATES = (
    *("set_image", "answer_gate") * 6,
    *("apply_rollout_policy", "retry", "resume") * 3,
    *("delete_rollout_policies", "hide_policies", "promote", "crash_after_write", "take_over") * 2,
    *("set_tier", "set_own_gates", "abort", "pause", "scale", "undo", "restart", "pods_fail"),
    *("kubectl_replace", "lose_reply", "delay_write", "stale_cache", "outage", "back_up", "restore"),
    "double_rollout_policy",
)
# Routes, Services and blue-green, which no other scenario has either.
_TRAFFIC = (
    *("set_image", "promote") * 12,
    *("abort", "retry", "strike_traffic", "resume") * 4,
    *("scale", "steer", "set_limits", "crash_after_write", "take_over", "undo") * 2,
    *("pause", "hinder_gateway", "set_min_ready", "restart", "withdraw_image", "answer_gate"),
    *("lose_reply", "delay_write", "stale_cache", "stale_status", "outage"),
)
# These can cost requests whatever the controller does. They have scenarios of their own, to excuse few.
_ROUGH_TRAFFIC = (
    *_TRAFFIC,
    *("reset_route", "pods_fail") * 4,
    *("delete_route", "delete_service", "delete_and_recreate", "evict", "autoscale", "back_up", "restore"),
)
# ConfigMaps and Secrets, which no other scenario has.
_CONFIG = (
    *("set_data",) * 9,
    *("rotate", "track", "abort", "promote", "undo_with_config", "set_steps") * 4,
    *("set_data_and_image", "set_image", "restart", "resume", "strike_copy", "hinder_config_watch") * 3,
    *("delete_source", "retry", "undo", "scale", "crash_after_write", "take_over") * 2,
    *("use_extra", "delete_copy", "take_name_of_copy", "use_recreate", "pause", "kubectl_undo"),
    *("delete_replica_set", "change_admission", "lose_reply", "delay_write", "hang_writes", "stale_cache"),
    *("outage", "relist", "back_up", "restore"),
)
_THEMES = {1: _RECOVERIES, 2: _TRAFFIC, 3: _STOPS, 4: _CONFIG, 5: _INCIDENTS, 6: _GATES, 7: _CANARIES}


class Setup(msgspec.Struct, frozen=True):
    seed: int
    kind: str = "native"
    replicas: int = 3
    hash_values: int = 0  # how many the hash can take; 0 for the real hash
    history_limit: int = 10
    reports_terminating: bool = False
    # The longest that each takes, in seconds.
    latency: float = 0.01
    watch_delay: float = 0.01
    lag: float = 0.05
    termination: float = 0.1
    gated: bool = False  # the kind RolloutPolicy is installed, and one selects the Deployment at first
    routed: bool = False  # there is a Service, a route and a gateway too
    route_lag: float = 0.0  # the longest from when the gateway accepts a route until it serves it
    endpoint_lag: float = 0.0
    configured: bool = False  # the template refers to ConfigMaps and a Secret, under `--track-config`


class Step(msgspec.Struct, frozen=True, array_like=True):
    wait: float
    name: str
    arguments: dict = {}
    or_writes: int = 0  # this many writes to ReplicaSets cut the wait short
    salt: int = 0

    def __str__(self):
        return " ".join([f"> {self.name}", *(f"{key}={value!r}" for key, value in self.arguments.items())])


class Scenario(msgspec.Struct, frozen=True):
    setup: Setup
    steps: list[Step]

    def dump(self):
        steps = ",\n".join(f"  {msgspec.json.encode(step).decode()}" for step in self.steps)
        return f'{{"setup": {msgspec.json.encode(self.setup).decode()},\n "steps": [\n{steps}\n]}}\n'

    @staticmethod
    def load(text):
        return msgspec.json.decode(text, type=Scenario)


def generate(seed, only=()):
    """With `only`, the names of some kinds of step, there are no others."""
    rng = random.Random(seed)
    only = only or (_ROUGH_TRAFFIC if seed % 16 == 10 else _THEMES.get(seed % 8, ()))
    setup = Setup(
        seed,
        kind=rng.choice(("native", "custom")),
        replicas=rng.choice((1, 2, 3, 4, 6)),
        hash_values=rng.choice((0, 0, 0, 32)),
        history_limit=rng.choice((0, 1, 2, 10)),
        reports_terminating=rng.random() < 0.3,
        latency=rng.choice((0.01, 0.01, 0.2)),
        watch_delay=rng.choice((0.01, 0.01, 0.3)),
        lag=rng.choice((0.05, 0.05, 1.0)),
        termination=rng.choice((0.1, 3.0)),
        gated=any(STEPS[name].group == "gate" for name in only),
    )
    if any(STEPS[name].group == "traffic" for name in only):
        # A Service is named after the hash, so that must be a real one.
        lags = {"route_lag": rng.choice((0.1, 2.5)), "endpoint_lag": rng.choice((0.1, 2.5))}
        setup = msgspec.structs.replace(setup, gated=True, routed=True, hash_values=0, **lags)
    if any(STEPS[name].group == "config" for name in only):
        setup = msgspec.structs.replace(setup, gated=True, configured=True)
    kinds = sorted(STEPS.values(), key=lambda kind: kind.name)
    if only:
        weights = [only.count(kind.name) for kind in kinds]
    else:
        kinds = [kind for kind in kinds if kind.weight]
        weights = _uneven_weights(rng, kinds)
    steps = []
    for kind in rng.choices(kinds, weights, k=STEP_COUNT):
        # Races open just after a write of the controller's, so that is when many steps are taken.
        writes = 0 if kind.group == "fault" else rng.choice((0, 0, 0, 1, 1, 2))
        wait = (
            2
            if writes
            else 35
            if rng.random() < 0.02
            else rng.choice((0, 0, 0, 0.02, 0.05, 0.2, 0.5, 1, 3, 8))
        )
        wait *= 3 if setup.gated and wait < 8 else 1  # A gate needs some looks.
        wait += rng.choice((0, 0, 10, 25)) if setup.routed else 0  # A weight needs three drains.
        arguments = {argument: rng.choice(choices) for argument, choices in kind.choices.items()}
        steps.append(Step(wait, kind.name, arguments, writes, rng.getrandbits(16)))
    return Scenario(setup, steps)


def _uneven_weights(rng, kinds):
    """Each scenario favours some kinds of step and leaves out others, so that rare ones meet."""
    emphasis = {"edit": rng.choice((0, 1, 1, 2)), "policy": rng.choice((0, 1, 2))}
    return [
        kind.weight * rng.choice((1, 2) if kind.weight > 4 else (0, 0, 1, 1, 4)) * emphasis.get(kind.group, 1)
        for kind in kinds
    ]


def shrink(scenario, still_fails):
    """A scenario that fails alike, and from which no step can be left out."""
    while smaller := next(filter(still_fails, _simplifications(scenario)), None):
        scenario = smaller
    return scenario


def _simplifications(scenario):
    setup, steps = scenario.setup, scenario.steps
    length = len(steps)
    while length:
        for start in reversed(range(0, len(steps), length)):
            dropped, after = steps[start : start + length], steps[start + length :]
            yield Scenario(setup, steps[:start] + after)
            if after and (waited := sum(step.wait for step in dropped)):
                kept_in_time = msgspec.structs.replace(after[0], wait=round(after[0].wait + waited, 2))
                yield Scenario(setup, [*steps[:start], kept_in_time, *after[1:]])
        length //= 2
    for field, plain in msgspec.structs.asdict(Setup(setup.seed)).items():
        if getattr(setup, field) != plain and field not in ("gated", "routed", "configured"):
            yield Scenario(msgspec.structs.replace(setup, **{field: plain}), steps)
