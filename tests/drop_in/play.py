"""Many charts side by side. Each release goes to both kinds, in two namespaces."""

import json
from collections import defaultdict
from typing import NamedTuple

from click.testing import CliRunner

from controller.cli.main import rollwright
from controller.files.conversion import convert
from controller.files.reader import read_bytes
from controller.model.resources import CUSTOM, NAMESPACES, NATIVE, PODS, REPLICA_SETS, Resource
from tests.drop_in.charts import STEPS, TOOLS
from tests.drop_in.tools import PATIENCE, apply
from tests.support.api import Refused
from tests.support.deployments import barrier
from tests.support.objects import HASH_LABEL, Object
from tests.support.waiting import wait_for

_ACCOUNTS = Resource("", "v1", "serviceaccounts", "ServiceAccount")


class Outcome(NamedTuple):
    refusal: str | None
    stall: str | None = None
    spec: dict | None = None  # the Deployment's, without the template
    template: dict | None = None  # that of the current ReplicaSet, as the server stores it
    replica_set: str | None = None


class Release(NamedTuple):
    manifest: dict
    converted: bool
    follows_move: bool
    warnings: str  # what `migrate` and `convert` said before it was applied
    fresh: dict | None  # the template that apps/v1 would store if it had no past; None if it refuses
    theirs: Outcome
    ours: Outcome


class Story(NamedTuple):
    name: str
    tool: str
    releases: list
    unmoved: list  # what `migrate` said if it refused, which ends the story


def play(sandbox, api, prefix, charts):
    """The built-in controller must be serving apps/v1, and rollwright the custom kind."""
    theirs, ours = namespaces = f"{prefix}-theirs", f"{prefix}-ours"
    for namespace in namespaces:
        api.create(NAMESPACES, None, {"metadata": {"name": namespace}})
        api.create(_ACCOUNTS, namespace, {"metadata": {"name": "web"}})
    stories = {chart.name: Story(chart.name, chart.tool, [], []) for chart in charts}
    try:
        for step in range(STEPS):
            moved = {chart.name for chart in charts if chart.moves_at == step and chart.accepted}
            warnings = defaultdict(str)
            for name in sorted(moved):
                done = _migrate(sandbox, ours, name)
                warnings[name] = done.output
                stories[name].unmoved.extend([done.output] if done.exit_code else [])
            charts = [chart for chart in charts if not stories[chart.name].unmoved]
            manifests = {chart.name: chart.render(step) for chart in charts}
            plain = {name: json.dumps(manifest).encode() for name, manifest in manifests.items()}
            converted = {}
            for name in (chart.name for chart in charts if step >= chart.moves_at):
                converted[name], said = convert(read_bytes(plain[name], name), CUSTOM)
                warnings[name] += "\n".join(said)
            their_errors = _apply_all(sandbox, theirs, charts, plain)
            our_errors = _apply_all(sandbox, ours, charts, plain | converted)
            their_families, our_families = (
                _at_rest(api, theirs, [NATIVE]),
                _at_rest(api, ours, [NATIVE, CUSTOM]),
            )
            for chart in charts:
                name = chart.name
                release = Release(
                    manifests[name],
                    name in converted,
                    name in moved,
                    warnings[name],
                    _fresh(api, theirs, manifests[name]),
                    _outcome(their_errors.get(name), *their_families.get(name, ())),
                    _outcome(our_errors.get(name), *our_families.get(name, ())),
                )
                stories[name].releases.append(release)
                chart.accepted += [] if release.theirs.refusal else [release.manifest]
    finally:
        for namespace in namespaces:
            for resource in (NATIVE, CUSTOM, REPLICA_SETS, PODS):
                api.delete(resource, namespace)
    return list(stories.values())


def _migrate(sandbox, namespace, name):
    """In this process, since starting another takes longer than the move."""
    arguments = ["migrate", name, "--yes", "-n", namespace, "--kubeconfig", str(sandbox.kubeconfig)]
    return CliRunner().invoke(rollwright, arguments, catch_exceptions=False)


def _fresh(api, namespace, manifest):
    try:
        body = manifest | {"metadata": {"name": "fresh"}}
        return api.create(NATIVE, namespace, body, dryRun="All", fieldValidation="Strict")["spec"]["template"]
    except Refused:
        return None


def _apply_all(sandbox, namespace, charts, files):
    errors = {}
    for tool in TOOLS:
        errors |= apply(sandbox, namespace, tool, {c.name: files[c.name] for c in charts if c.tool == tool})
    return errors


def _at_rest(api, namespace, kinds):
    """Each name's Deployment and its ReplicaSets. The last of `kinds` that has the name counts."""

    def look():
        owned = defaultdict(list)
        for rs in map(Object, api.list(REPLICA_SETS, namespace, labelSelector="!barrier")):
            owned[rs.controller_uid].append(rs)
        found = (
            Object(each) for kind in kinds for each in api.list(kind, namespace, labelSelector="!barrier")
        )
        return {each.name: (each, owned[each.uid]) for each in found}

    def unchanged_by_a_barrier():
        families = look()
        for kind in kinds:
            barrier(api, kind, namespace)
        assert not (behind := [name for name, (each, _) in families.items() if not each.observed]), behind
        return [families] if look() == families else None

    return wait_for(unchanged_by_a_barrier, "every Deployment to come to rest", PATIENCE)[0]


def _outcome(refusal, deployment=None, replica_sets=()):
    if deployment is None:
        return Outcome(refusal)
    stalled = deployment.condition("Stalled")
    stall = stalled["message"] if stalled.get("status") == "True" else None
    spec = {field: value for field, value in deployment["spec"].items() if field != "template"}
    if not replica_sets:
        return Outcome(refusal, stall, spec)
    current = max(replica_sets, key=lambda each: each.revision)
    template = current["spec"]["template"]
    del template["metadata"]["labels"][HASH_LABEL]
    return Outcome(refusal, stall, spec, template, current.name)
