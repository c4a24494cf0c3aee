"""People and tools that keep changing Deployments of both kinds. See the observer for their rules."""

import json
from collections import Counter
from itertools import count

from controller.model.resources import CONFIG_MAPS, CUSTOM, NATIVE, REPLICA_SETS, SECRETS
from tests.soak.config import PASSWORD
from tests.soak.observer import EDIT, NOTE
from tests.support import manifests
from tests.support.api import Refused
from tests.support.deployments import Deployment

STYLES = ("rolling", "recreate", "partition", "steps", "rollback", "rolling")
# These styles of the custom kind track a ConfigMap and a Secret, which have the name of their Deployment.
TRACKING = {"rolling": "pin", "recreate": "restart", "steps": "pin", "rollback": "pin"}
IMAGES = ("v1", "v2", "v3", "v4", "v5", "1-bad", "2-bad")
BOUNDS = (("25%", "25%"), (1, 0), (0, 1), (2, 1), ("50%", 0), (0, "40%"))
POLICIES = {
    "partition": ("partition", "partition", (None, 1, 2, 4)),
    "steps": ("steps", "steps", ([{"partition": "70%", "hold": "1s"}, {"partition": 1, "hold": "500ms"}],)),
    "rollback": ("autoRollback", "auto-rollback", (True,)),
}
DEADLINE = 4


class Users:
    def __init__(self, api, namespace, random):
        self.changes = Counter()
        self._api = api
        self._namespace = namespace
        self._random = random
        self._numbers = count(1)
        self.styles = {}  # by Deployment
        self._landlord = api.create(CONFIG_MAPS, namespace, {"metadata": {"name": "landlord"}})
        for kind in (NATIVE, CUSTOM):
            for style in STYLES:
                self._furnish(self._create(kind, style))

    def act(self):
        weights = {
            self._roll: 10,
            self._scale: 4,
            self._roll_and_scale: 2,
            self._pause_or_resume: 2,
            self._retune: 3,
            self._annotate: 1,
            self._note_on_replica_set: 1,
            self._replace: 1,
            self._change_config: 4,
            self._rotate_secret: 2,
        }
        (change,) = self._random.choices(list(weights), list(weights.values()))
        try:
            change(self._random.choice(list(self.styles)))
            self.changes[change.__name__.strip("_").replace("_", " ")] += 1
        except Refused as refused:
            if refused.code != 404:  # A ReplicaSet was pruned meanwhile.
                raise

    def roll_all(self):
        for deployment in self.styles:
            self._roll_and_scale(deployment)

    def _create(self, kind, style):
        manifest = manifests.deployment(
            f"{style}-{next(self._numbers)}",
            replicas=self._random.randint(2, 5),
            kind=kind,
            ready_after="0-0.6",
            stop_after="0.2-1" if style == "recreate" else None,
            strategy=manifests.RECREATE if style == "recreate" else self._some_bounds(),
            revisionHistoryLimit=2,
            progressDeadlineSeconds=DEADLINE,
        )
        spec, annotations = self._some_policy(kind, style)
        manifest["spec"] |= spec
        if kind == CUSTOM and style in TRACKING:
            self._track(manifest, TRACKING[style])
        manifest["metadata"]["annotations"] = {key: text for key, text in annotations.items() if text}
        deployment = Deployment.create(self._api, kind, self._namespace, manifest)
        self.styles[deployment] = style
        return deployment

    def _track(self, manifest, mode):
        name, spec = manifest["metadata"]["name"], manifest["spec"]
        self._api.create(CONFIG_MAPS, self._namespace, {"metadata": {"name": name}, "data": {"mode": "a"}})
        secret = {"metadata": {"name": name}, "stringData": {"password": PASSWORD}}
        self._api.create(SECRETS, self._namespace, secret)
        spec["template"]["spec"]["volumes"] = manifests.config_volumes(name, name)
        spec.setdefault("rollout", {})["config"] = {"configMaps": mode, "secrets": "restart"}

    def _some_that_tracks(self):
        tracking = [each for each, style in self.styles.items() if each.kind == CUSTOM and style in TRACKING]
        return self._random.choice(tracking)

    def _change_config(self, _):
        """Half of the time, with an image."""
        deployment, data = self._some_that_tracks(), {"mode": self._random.choice("abc")}
        self._api.patch(CONFIG_MAPS, self._namespace, deployment.name, {"data": data})
        if self._random.random() < 0.5:
            self._roll(deployment)

    def _rotate_secret(self, _):
        data = {"password": f"{PASSWORD}{next(self._numbers)}"}
        self._api.patch(SECRETS, self._namespace, self._some_that_tracks().name, {"stringData": data})

    def _furnish(self, deployment):
        """Give it things to lose: a count, another manager's condition, and a stranger that it selects."""
        condition = {"type": NOTE, "status": "True"}
        deployment.patch({"status": {"collisionCount": 2, "conditions": [condition]}}, "status")
        owner = {"apiVersion": "v1", "kind": "ConfigMap", "name": "landlord", "controller": True}
        stranger = manifests.replica_set(
            f"stranger-{deployment.name}",
            replicas=0,
            app=deployment.app,
            labels={"app": deployment.app, "stranger": "true"},
            ownerReferences=[owner | {"uid": self._landlord["metadata"]["uid"]}],
        )
        self._api.create(REPLICA_SETS, self._namespace, stranger)

    def _edit(self, deployment, spec=None, annotations=None):
        metadata = {"labels": {EDIT: str(next(self._numbers))}, "annotations": annotations or {}}
        deployment.patch({"metadata": metadata, "spec": spec or {}})

    def _roll(self, deployment, **spec):
        template = {"spec": {"containers": manifests.containers(self._random.choice(IMAGES))}}
        self._edit(deployment, {"template": template, **spec})

    def _scale(self, deployment):
        self._edit(deployment, {"replicas": self._random.randint(0, 7)})

    def _roll_and_scale(self, deployment):
        self._roll(deployment, replicas=self._random.randint(1, 7), paused=False)

    def _pause_or_resume(self, deployment):
        self._edit(deployment, {"paused": self._random.random() < 0.3})

    def _retune(self, deployment):
        style = self.styles[deployment]
        spec, annotations = self._some_policy(deployment.kind, style)
        strategy = {} if style == "recreate" else {"strategy": self._some_bounds()}
        self._edit(deployment, spec | strategy, annotations)

    def _annotate(self, deployment):
        self._edit(deployment, annotations={"example.com/team": self._random.choice(("a", "b", None))})

    def _note_on_replica_set(self, deployment):
        for rs in deployment.replica_sets()[-1:]:
            note = {"metadata": {"annotations": {NOTE: str(next(self._numbers))}}}
            self._api.patch(REPLICA_SETS, self._namespace, rs.name, note)

    def _replace(self, deployment):
        """With one of a new name, so that whatever is kept for each name adds up."""
        self._api.delete(deployment.kind, self._namespace, deployment.name)
        self._create(deployment.kind, self.styles.pop(deployment))

    def _some_bounds(self):
        return manifests.rolling(*self._random.choice(BOUNDS))

    def _some_policy(self, kind, style):
        """Fields of the spec, and annotations."""
        if style not in POLICIES:
            return {}, {}
        field, annotation, values = POLICIES[style]
        value = self._random.choice(values)
        if kind == CUSTOM:
            return {"rollout": {field: value}}, {}
        return {}, {f"rollwright.dev/{annotation}": value and json.dumps(value)}
