"""Changes the Deployments in a file to the other kind, with the autoscalers that point at them."""

import json
from collections import defaultdict
from typing import NamedTuple

from controller.files.compatibility import incompatibilities
from controller.files.editor import rewrite
from controller.files.reader import Manifest, ManifestFile
from controller.model.policy import ANNOTATIONS, FIELDS, NO_POLICY, Policy
from controller.model.resources import CUSTOM, NATIVE, Json, Resource

_AUTOSCALERS = {("autoscaling", "HorizontalPodAutoscaler"), ("keda.sh", "ScaledObject")}
_VERTICAL_AUTOSCALER = ("autoscaling.k8s.io", "VerticalPodAutoscaler")
_DEPLOYMENT_GROUPS = {NATIVE.group, CUSTOM.group, "extensions"}


class Conversion(NamedTuple):
    content: bytes
    warnings: list[str]


def convert(file: ManifestFile, to: Resource) -> Conversion:
    deployments = [manifest for manifest in file.manifests if manifest.deployment_kind]
    bodies = {found: as_kind(found.body, to) for found in deployments if found.deployment_kind != to}
    namespaces: dict[str, set[str]] = defaultdict(set)
    for deployment in deployments:
        namespaces[_name(deployment)].add(_namespace(deployment))

    def has_target(manifest: Manifest, name: str) -> bool:
        # With no namespace written, an object goes wherever it is applied, so it may be any.
        found, own = namespaces[name], _namespace(manifest)
        return bool(found) and (not own or own in found or "" in found)

    warnings = []
    for manifest in file.manifests:
        kind = manifest.body["kind"]
        group_kind = (_group(manifest.body["apiVersion"]), kind)
        subject = f"{file.source.name}: {kind} {_name(manifest)}"
        scaled = target_to_move(manifest.get("spec", "scaleTargetRef"), to)
        if manifest.deployment_kind and to == CUSTOM:
            warnings += [f"{subject}: {each}" for each in incompatibilities(manifest.body)]
        if manifest in bodies and to == NATIVE and (why := _policy_of(manifest.body).why_not_annotations):
            raise manifest.error(why, "spec", "rollout")
        if manifest in bodies and (problem := _policy_of(manifest.body).problem):
            # apps/v1 would drop the field, and roll out to every pod.
            if to == NATIVE and manifest.get("spec", "rollout") is not None:
                raise manifest.error(problem, "spec", "rollout")
            warnings.append(f"{subject} keeps its policy as it is written: {problem}")
        elif group_kind in _AUTOSCALERS and scaled:
            if has_target(manifest, scaled):
                bodies[manifest] = _retargeted(manifest.body, to)
            else:
                warnings.append(f"{subject} is left as it is: its Deployment {scaled} is not in this input")
        elif group_kind == _VERTICAL_AUTOSCALER and to == CUSTOM:
            target = target_to_move(manifest.get("spec", "targetRef"), to)
            if target and has_target(manifest, target):
                warnings.append(
                    f"{subject} is left as it is, and will no longer find the Deployment {target}"
                )
        elif _is_unserved_deployment(manifest):
            written = f"{kind!r} of {manifest.body['apiVersion']}"
            warnings.append(f"{subject} is left as it is: no cluster serves the kind {written}")
    return Conversion(rewrite(file, bodies), warnings)


def _is_unserved_deployment(manifest: Manifest) -> bool:
    """A misspelt Deployment, or one of an API version that was removed."""
    in_group = _group(manifest.body["apiVersion"]) in _DEPLOYMENT_GROUPS
    return in_group and "deployment" in manifest.body["kind"].lower() and not manifest.deployment_kind


def as_kind(deployment: Json, to: Resource) -> Json:
    """The policy goes with it: annotations on apps/v1, and `spec.rollout` on the custom kind."""
    carry_policy = _with_policy_as_field if to == CUSTOM else _with_policy_as_annotations
    return carry_policy(deployment) | {"apiVersion": to.api_version}


def _retargeted(autoscaler: Json, to: Resource) -> Json:
    target = autoscaler["spec"]["scaleTargetRef"] | {"apiVersion": to.api_version}
    return autoscaler | {"spec": autoscaler["spec"] | {"scaleTargetRef": target}}


def target_to_move(reference: object, to: Resource) -> str | None:
    """The name in an autoscaler's reference, if that is to a Deployment of the other kind."""
    if not isinstance(reference, dict):
        return None
    # KEDA lets both be left out, and then means an apps/v1 Deployment.
    api_version = str(reference.get("apiVersion") or NATIVE.api_version)
    kind, name = reference.get("kind") or NATIVE.kind, reference.get("name")
    is_deployment = kind == NATIVE.kind and _group(api_version) in _DEPLOYMENT_GROUPS
    return str(name) if name and is_deployment and api_version != to.api_version else None


def _group(api_version: str) -> str:
    return api_version.rpartition("/")[0]


def _name(manifest: Manifest) -> str:
    return str(manifest.get("metadata", "name") or "")


def _namespace(manifest: Manifest) -> str:
    return str(manifest.get("metadata", "namespace") or "")


def _policy_of(deployment: Json) -> Policy:
    """No server has checked a file, so any part of it may be missing or of the wrong type."""
    spec = _mapping(deployment, "spec")
    rollout = spec.get("rollout")
    if rollout is not None and not (isinstance(rollout, dict) and rollout.keys() <= FIELDS):
        return Policy(problem=f"spec.rollout is malformed; expected a mapping of {', '.join(sorted(FIELDS))}")
    recreates = _mapping(spec, "strategy").get("type") == "Recreate"
    return Policy.read(rollout, _annotations(deployment), recreates=recreates)


def _with_policy_as_field(deployment: Json) -> Json:
    """A malformed policy stays as it is written, for the controller to report."""
    policy, annotations = _policy_of(deployment), _annotations(deployment)
    others = {key: text for key, text in annotations.items() if key not in ANNOTATIONS.values()}
    if policy.problem or others == annotations or not policy.as_field():
        return deployment
    spec = _mapping(deployment, "spec") | {"rollout": policy.as_field()}
    return _with_annotations(deployment, others) | {"spec": spec}


def _with_policy_as_annotations(deployment: Json) -> Json:
    """A policy that annotations cannot express stays a field, so that it is never dropped unseen."""
    policy, spec = _policy_of(deployment), _mapping(deployment, "spec")
    if policy.problem or policy.why_not_annotations or "rollout" not in spec:
        return deployment
    fields = policy.as_field()
    for step in fields.get("steps", ()):
        step.pop("gates", None)  # It is empty, since there are no gates.
    # A policy of defaults alone still keeps a RolloutPolicy from applying.
    if not fields and policy is not NO_POLICY and not _annotations(deployment).keys() & ANNOTATIONS.values():
        fields = {"autoRollback": False}
    written = {
        ANNOTATIONS[field]: value if isinstance(value, str) else json.dumps(value)
        for field, value in fields.items()
    }
    rest = {field: value for field, value in spec.items() if field != "rollout"}
    return _with_annotations(deployment, _annotations(deployment) | written) | {"spec": rest}


def _with_annotations(deployment: Json, annotations: Json) -> Json:
    metadata = _mapping(deployment, "metadata") | {"annotations": annotations}
    if not annotations:
        del metadata["annotations"]
    return deployment | {"metadata": metadata}


def _annotations(deployment: Json) -> Json:
    return _mapping(_mapping(deployment, "metadata"), "annotations")


def _mapping(parent: Json, key: str) -> Json:
    return value if isinstance(value := parent.get(key), dict) else {}
