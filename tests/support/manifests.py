"""Small objects to test with. An image is given by its tag: `v1` gets ready, `bad` never does."""

from controller.model.resources import NATIVE, POLICIES
from controller.sandbox.pods import READY_AFTER, STOP_AFTER

SCRAPED = "scraped"
"""The label of the pods that the `prometheus` fixture scrapes."""


def template(app, image="v1", *, ready_after=None, stop_after=None, scraped=False, **pod_spec):
    delays = {READY_AFTER: ready_after, STOP_AFTER: stop_after}
    annotations = {key: str(delay) for key, delay in delays.items() if delay is not None}
    labels = {"app": app, **({SCRAPED: "true"} if scraped else {})}
    return {
        "metadata": {"labels": labels, **({"annotations": annotations} if annotations else {})},
        "spec": {"containers": containers(image), **pod_spec},
    }


def containers(image):
    return [{"name": "app", "image": f"app:{image}"}]


def rolling(surge, unavailable):
    return {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": surge, "maxUnavailable": unavailable}}


RECREATE = {"type": "Recreate", "rollingUpdate": None}


def deployment(
    name="web",
    image="v1",
    replicas=2,
    *,
    kind=NATIVE,
    app=None,
    annotations=None,
    ready_after=None,
    stop_after=None,
    scraped=False,
    **spec,
):
    """Other keyword arguments are fields of the spec, as in `minReadySeconds=5`."""
    app = app or name
    return {
        "apiVersion": kind.api_version,
        "kind": kind.kind,
        "metadata": {"name": name, "annotations": annotations or {}},
        "spec": {
            "replicas": replicas,
            "selector": {"matchLabels": {"app": app}},
            "template": template(app, image, ready_after=ready_after, stop_after=stop_after, scraped=scraped),
            **spec,
        },
    }


def rollout_policy(name="standard", selector=None, **spec):
    """With no `selector`, it selects the whole namespace."""
    return {
        "apiVersion": POLICIES.api_version,
        "kind": POLICIES.kind,
        "metadata": {"name": name},
        "spec": {"selector": selector or {}, **spec},
    }


def replica_set(name, image="v1", replicas=2, *, app="web", **metadata):
    """A bare ReplicaSet, which `deployment(app)` would adopt."""
    return {
        "metadata": {"name": name, "labels": {"app": app}, **metadata},
        "spec": {
            "replicas": replicas,
            "selector": {"matchLabels": {"app": app}},
            "template": template(app, image),
        },
    }


def config_volumes(config_map="app", secret="db", **options):
    return [
        {"name": "config", "configMap": {"name": config_map, **options}},
        {"name": "secret", "secret": {"secretName": secret, **options}},
    ]
