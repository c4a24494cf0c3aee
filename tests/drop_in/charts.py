"""Manifests as charts render them, and the changes from one release to the next."""

import random
from copy import deepcopy

STEPS = 6
CLIENT_SIDE, SERVER_SIDE, HELM_3 = TOOLS = ("client-side", "server-side", "Helm 3")

_POD = ("spec", "template", "spec")
_APP = (*_POD, "containers", 0)
_HTTP = {"name": "http", "containerPort": 8080}
_PROBE = {"httpGet": {"path": "/", "port": "http", "httpHeaders": [{"name": "a", "value": "1"}]}}
_TERM = {"matchExpressions": [{"key": "zone", "operator": "In", "values": ["1", "2"]}]}
_FROM_FIELD = {"name": "POD", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}

# What a chart's values can set.
_SETTINGS = {
    ("metadata", "labels"): [{"tier": "web"}, {"tier": "web", "version": "1"}],
    ("metadata", "annotations"): [{"team": "shop"}],
    ("spec", "replicas"): [0, 1],
    ("spec", "paused"): [False, False, True],
    ("spec", "minReadySeconds"): [0, 1],
    ("spec", "revisionHistoryLimit"): [3, 10],
    ("spec", "progressDeadlineSeconds"): [600, 900],
    ("spec", "selector", "matchExpressions"): [[]],
    ("spec", "strategy"): [
        {"type": "Recreate"},
        {"type": "RollingUpdate"},
        {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}},
        {"rollingUpdate": {"maxUnavailable": "50%"}},
    ],
    ("spec", "template", "metadata", "labels", "version"): ["1", "2"],
    ("spec", "template", "metadata", "annotations"): [{"checksum": "1"}, {"checksum": "2", "port": "80"}],
    ("spec", "template", "metadata", "creationTimestamp"): [None],
    (*_POD, "nodeSelector"): [{"pool": "1"}, {"pool": "2", "disk": "ssd"}],
    (*_POD, "serviceAccountName"): ["default", "web"],
    (*_POD, "automountServiceAccountToken"): [True, False],
    (*_POD, "terminationGracePeriodSeconds"): [30, 5],
    (*_POD, "dnsPolicy"): ["ClusterFirst", "Default"],
    (*_POD, "hostNetwork"): [False, True],
    (*_POD, "imagePullSecrets"): [[{"name": "a"}], [{"name": "b"}, {"name": "a"}]],
    (*_POD, "securityContext"): [
        {"fsGroup": 1},
        {"runAsUser": 0, "seccompProfile": {"type": "RuntimeDefault"}},
    ],
    (*_POD, "tolerations"): [[{"operator": "Exists"}], [{"key": "a", "value": "1", "effect": "NoSchedule"}]],
    (*_POD, "hostAliases"): [[{"ip": "127.0.0.1", "hostnames": ["a", "b"]}]],
    (*_POD, "affinity"): [
        {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [_TERM]}}},
    ],
    (*_POD, "topologySpreadConstraints"): [
        [
            {
                "maxSkew": 1,
                "topologyKey": "zone",
                "whenUnsatisfiable": "ScheduleAnyway",
                "labelSelector": _TERM,
            }
        ],
    ],
    (*_POD, "initContainers"): [[{"name": "init", "image": "init:1", "command": ["true"]}]],
    (*_POD, "volumes"): [
        [{"name": "data", "emptyDir": {}}],
        [{"name": "data", "configMap": {"name": "a", "items": [{"key": "a", "path": "a"}]}}],
        [{"name": "tls", "secret": {"secretName": "a"}}, {"name": "data", "emptyDir": {"sizeLimit": "1Gi"}}],
    ],
    (*_POD, "containers", 1): [{"name": "proxy", "image": "proxy:1"}, {"name": "proxy", "image": "proxy:2"}],
    (*_APP, "image"): ["app:1", "app:2", "app:3", "app:4", "app:5", "app:latest"],
    (*_APP, "imagePullPolicy"): ["IfNotPresent", "Always"],
    (*_APP, "args"): [["--port", "8080"], ["--verbose"]],
    (*_APP, "env"): [
        [{"name": "A", "value": "1"}],
        [{"name": "A", "value": "2"}, {"name": "B", "value": "true"}],
        [_FROM_FIELD, {"name": "B", "value": "$(POD)"}, {"name": "A", "value": "1"}],
        [{"name": "A", "valueFrom": {"secretKeyRef": {"name": "a", "key": "a", "optional": True}}}],
    ],
    (*_APP, "envFrom"): [[{"configMapRef": {"name": "a"}}]],
    (*_APP, "ports"): [
        [_HTTP],
        [_HTTP | {"protocol": "TCP"}, {"name": "metrics", "containerPort": 9090}],
        [{"containerPort": 53, "protocol": "UDP"}, {"containerPort": 53, "protocol": "TCP"}],
    ],
    (*_APP, "resources"): [
        {"requests": {"cpu": "500m", "memory": "1Gi"}},
        {"requests": {"cpu": 0.5, "memory": "1024Mi"}},
        {"limits": {"cpu": "1"}, "requests": {"cpu": "1"}},
    ],
    (*_APP, "volumeMounts"): [[{"name": "data", "mountPath": "/data", "subPath": "a", "readOnly": True}]],
    (*_APP, "readinessProbe"): [_PROBE, {"tcpSocket": {"port": 8080}, "periodSeconds": 5}],
    (*_APP, "lifecycle"): [{"preStop": {"exec": {"command": ["sleep", "1"]}}}],
    (*_APP, "securityContext"): [{"runAsNonRoot": True, "capabilities": {"drop": ["ALL"]}}],
}
# Without these it would be another object, or none.
_IDENTITY = {("apiVersion",), ("kind",), ("metadata",), ("metadata", "name"), ("spec",), ("spec", "template")}
# A blank here is mostly refused by both kinds, which shows little.
_REQUIRED = {"metadata", "spec", "selector", "matchLabels", "labels", "app", "containers", "name", "image", 0}


class Chart:
    """One seed's releases. Each is a change to the last that apps/v1 accepted, or a return to an earlier."""

    def __init__(self, seed):
        self._random = random.Random(seed)
        self.name = f"seed-{seed}"
        self.tool = self._random.choices(TOOLS, (4, 4, 1))[0]
        self.moves_at = self._random.choice((0, 0, 0, 1, 2, 3))  # 0: it is of the custom kind from the start
        self.accepted = []

    def render(self, step):
        if step == self.moves_at and self.accepted and self._random.random() < 0.6:
            return self.accepted[-1]  # As the guide advises.
        if len(self.accepted) > 1 and self._random.random() < 0.15:
            return self._random.choice(self.accepted)
        manifest = deepcopy(self.accepted[-1]) if self.accepted else self._first()
        edits = (self._set, self._leave_unset, self._blank, self._unquote, self._repeat, self._misspell)
        for edit in self._random.choices(edits, (30, 20, 30, 4, 2, 1), k=self._random.randint(1, 3)):
            edit(manifest)
        return manifest

    def _first(self):
        pod = {
            "containers": [{"name": "app", "image": "app:1"}],
            "volumes": [{"name": "data", "emptyDir": {}}],
        }
        spec = {
            "replicas": 0,
            "selector": {"matchLabels": {"app": self.name}},
            "template": {"metadata": {"labels": {"app": self.name}}, "spec": pod},
        }
        manifest = {
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "metadata": {"name": self.name},
            "spec": spec,
        }
        for _ in range(self._random.randint(0, 16)):
            self._set(manifest)
        return manifest

    def _set(self, manifest):
        path = (*_APP, "image") if self._random.random() < 0.15 else self._random.choice(list(_SETTINGS))
        _put(manifest, path, deepcopy(self._random.choice(_SETTINGS[path])))

    def _leave_unset(self, manifest):
        """As `annotations: {{ toYaml .Values.annotations }}` renders with no values."""
        path = self._random.choice(list(_SETTINGS))
        _put(manifest, path, self._random.choice((None, None, type(_SETTINGS[path][0])())))

    def _blank(self, manifest):
        places = list(_places(manifest))
        weights = [0.1 if key in _REQUIRED else 1 for _, key in places]
        ((parent, key),) = self._random.choices(places, weights)
        parent[key] = self._random.choice((None, type(parent[key])()))
        if self._random.random() < 0.3:
            del parent[key]

    def _unquote(self, manifest):
        texts = [(parent, key) for parent, key in _places(manifest) if isinstance(parent[key], str)]
        if numbers := [(parent, key) for parent, key in texts if parent[key].isdigit()]:
            parent, key = self._random.choice(numbers)
            parent[key] = int(parent[key])

    def _repeat(self, manifest):
        """As when `extraEnv` overrides a variable, or two names serve one port."""
        lists = [(key, parent[key]) for parent, key in _places(manifest) if isinstance(parent[key], list)]
        if lists := [(key, items) for key, items in lists if items and isinstance(items[0], dict)]:
            usual = [(key, items) for key, items in lists if key in ("env", "ports")]
            key, items = self._random.choice(lists + 4 * usual)
            other = {"env": {"value": "last"}, "ports": {"name": "other"}}.get(key, {})
            items.append(deepcopy(items[0]) | other)

    def _misspell(self, manifest):
        _put(manifest, (*self._random.choice((_POD, _APP, ("spec",))), "enabled"), True)


def _put(manifest, path, value):
    """Does nothing if an earlier edit took away the place."""
    parent = manifest
    try:
        for key in path[:-1]:
            parent = parent[key]
        if isinstance(parent, list):
            parent[path[-1] :] = [value]
        else:
            parent[path[-1]] = value
    except (LookupError, TypeError):
        pass


def _places(value, path=()):
    """Every (parent, key) at any depth."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        if (*path, key) not in _IDENTITY:
            yield value, key
        yield from _places(value[key], (*path, key))
