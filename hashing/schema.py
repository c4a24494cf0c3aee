"""The places in a pod template where different JSON has the same meaning.

A field that is not listed is compared as written, which errs toward "different"; the controller
then asks the server. This table is frozen: digests made with it are stored in clusters.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any


class Leaf(Enum):
    PLAIN = auto()  # not a pointer in the API, so "", 0 and false mean absent
    QUANTITY = auto()
    DIVISOR = auto()  # a quantity that the server writes as "0" when absent
    STRINGS = auto()  # a map with the user's own keys
    STRINGS_OR_EMPTY = auto()  # the same, where stored digests tell an empty map from none
    QUANTITIES = auto()


@dataclass(frozen=True, slots=True)
class Shape:
    """An object, or each object of a list."""

    fields: dict[str, "Shape | Leaf"] = field(default_factory=dict)
    defaults: dict[str, Any] = field(default_factory=dict)
    derive_defaults: Callable[[dict[str, Any]], None] | None = None
    # `resources: {}` says nothing, whereas `emptyDir: {}` chooses a kind of volume.
    empty_is_absent: bool = False


def _plain(names: str) -> dict[str, Shape | Leaf]:
    return dict.fromkeys(names.split(), Leaf.PLAIN)


def _default_pull_policy(container: dict[str, Any]) -> None:
    reference, _, digest = str(container.get("image", "")).partition("@")
    tag = reference.rpartition("/")[2].partition(":")[2]
    floating = tag == "latest" or (reference and not tag and not digest)
    container.setdefault("imagePullPolicy", "Always" if floating else "IfNotPresent")


def _fold_service_account_alias(pod: dict[str, Any]) -> None:
    if "serviceAccount" in pod:
        pod.setdefault("serviceAccountName", pod.pop("serviceAccount"))


_METADATA = Shape(
    {"labels": Leaf.STRINGS, "annotations": Leaf.STRINGS, **_plain("name generateName namespace")},
    empty_is_absent=True,
)
_SELECTOR = Shape({"matchLabels": Leaf.STRINGS})
_RESOURCES = Shape({"limits": Leaf.QUANTITIES, "requests": Leaf.QUANTITIES}, empty_is_absent=True)
_FIELD_SOURCE = Shape(
    {
        "fieldRef": Shape(_plain("apiVersion"), {"apiVersion": "v1"}),
        "resourceFieldRef": Shape({"divisor": Leaf.DIVISOR, **_plain("containerName")}),
    }
)
_ACTIONS: dict[str, Shape | Leaf] = {
    "httpGet": Shape(_plain("host path scheme"), {"path": "/", "scheme": "HTTP"}),
    "tcpSocket": Shape(_plain("host")),
    "grpc": Shape(_plain("service")),
}
_PROBE = Shape(
    _ACTIONS | _plain("initialDelaySeconds timeoutSeconds periodSeconds successThreshold failureThreshold"),
    {"timeoutSeconds": 1, "periodSeconds": 10, "successThreshold": 1, "failureThreshold": 3},
)
_CONTAINER = Shape(
    {
        **_plain("image imagePullPolicy workingDir stdin stdinOnce tty"),
        **_plain("terminationMessagePath terminationMessagePolicy"),
        **dict.fromkeys(("livenessProbe", "readinessProbe", "startupProbe"), _PROBE),
        "env": Shape({"valueFrom": _FIELD_SOURCE, **_plain("value")}),
        "envFrom": Shape(_plain("prefix")),
        "lifecycle": Shape({"postStart": Shape(_ACTIONS), "preStop": Shape(_ACTIONS)}),
        "ports": Shape(_plain("name hostIP hostPort protocol"), {"protocol": "TCP"}),
        "resources": _RESOURCES,
        "volumeMounts": Shape(_plain("readOnly subPath subPathExpr")),
    },
    {"terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File"},
    _default_pull_policy,
)
_FILE_MODE = {"defaultMode": 0o644}
_CLAIM = Shape({"resources": _RESOURCES, "selector": _SELECTOR}, {"volumeMode": "Filesystem"})
_PROJECTION = Shape(
    {
        "clusterTrustBundle": Shape({"labelSelector": Shape({"matchLabels": Leaf.STRINGS_OR_EMPTY})}),
        "downwardAPI": Shape({"items": _FIELD_SOURCE}),
        "podCertificate": Shape({"userAnnotations": Leaf.STRINGS_OR_EMPTY}),
        "serviceAccountToken": Shape(_plain("audience"), {"expirationSeconds": 3600}),
    }
)
_VOLUME = Shape(
    {
        "configMap": Shape(defaults=_FILE_MODE),
        "csi": Shape({"volumeAttributes": Leaf.STRINGS}),
        "downwardAPI": Shape({"items": _FIELD_SOURCE}, _FILE_MODE),
        "emptyDir": Shape({"sizeLimit": Leaf.QUANTITY, **_plain("medium")}),
        "ephemeral": Shape({"volumeClaimTemplate": Shape({"metadata": _METADATA, "spec": _CLAIM})}),
        "flexVolume": Shape({"options": Leaf.STRINGS_OR_EMPTY}),
        "hostPath": Shape(_plain("type")),
        "nfs": Shape(_plain("readOnly")),
        "persistentVolumeClaim": Shape(_plain("readOnly")),
        "projected": Shape({"sources": _PROJECTION}, _FILE_MODE),
        "secret": Shape(defaults=_FILE_MODE),
    }
)
_AFFINITY_TERM = Shape({"labelSelector": _SELECTOR, "namespaceSelector": _SELECTOR})
_POD_AFFINITY = Shape(
    {
        "requiredDuringSchedulingIgnoredDuringExecution": _AFFINITY_TERM,
        "preferredDuringSchedulingIgnoredDuringExecution": Shape({"podAffinityTerm": _AFFINITY_TERM}),
    }
)
_POD = Shape(
    {
        **_plain("dnsPolicy hostIPC hostNetwork hostPID hostname nodeName priorityClassName restartPolicy"),
        **_plain("schedulerName serviceAccount serviceAccountName subdomain"),
        "affinity": Shape({"podAffinity": _POD_AFFINITY, "podAntiAffinity": _POD_AFFINITY}),
        "containers": _CONTAINER,
        "initContainers": _CONTAINER,
        "nodeSelector": Leaf.STRINGS,
        "overhead": Leaf.QUANTITIES,
        "resources": _RESOURCES,
        "securityContext": Shape(empty_is_absent=True),
        "tolerations": Shape(_plain("key operator value effect")),
        "topologySpreadConstraints": Shape({"labelSelector": _SELECTOR}),
        "volumes": _VOLUME,
    },
    {
        "dnsPolicy": "ClusterFirst",
        "restartPolicy": "Always",
        "schedulerName": "default-scheduler",
        "terminationGracePeriodSeconds": 30,
    },
    _fold_service_account_alias,
)

TEMPLATE = Shape({"metadata": _METADATA, "spec": _POD})
UNKNOWN = Shape()
