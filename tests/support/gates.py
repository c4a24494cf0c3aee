"""Gates to test with, and what a Deployment's record says of them."""

import json

from tests.support.objects import RELEASE
from tests.support.waiting import wait_for

REQUESTS = 'http_requests_total{namespace="$namespace",pod=~"$pods"}'
ERRORS = 'http_requests_total{namespace="$namespace",pod=~"$pods",code=~"5.."}'
MEMORY = 'process_resident_memory_bytes{namespace="$namespace",pod=~"$pods"} / 2^20'


def compare(name="errors", *, bad=ERRORS, total=REQUESTS, **gate):
    check = {"endpoint": "prometheus", "bad": bad, "total": total}
    return {"name": name, "interval": "1s", "warmUp": "1s", "compare": check, **gate}


def threshold(name="memory", *, query=MEMORY, most=200, **gate):
    check = {"endpoint": "prometheus", "query": query, "max": most}
    return {"name": name, "interval": "1s", "warmUp": "1s", "threshold": check, **gate}


def job(name="smoke", **gate):
    return {"name": name, "interval": "1s", "job": {"fromCronJob": name}, **gate}


def webhook(name="approval", *, metadata=None, **gate):
    return {"name": name, "interval": "1s", "webhook": {"endpoint": name, "metadata": metadata or {}}, **gate}


def endpoints_file(folder, **urls):
    """`prometheus` is of that type, and the others are webhooks."""
    entries = [
        {"name": name, "type": "webhook", "url": url, "namespaces": ["*"]}
        | ({"type": "prometheus", "delay": "1s"} if name == "prometheus" else {})
        for name, url in urls.items()
    ]
    path = folder / "endpoints.yaml"
    path.write_text(json.dumps({"endpoints": entries}))
    return str(path)


def record(found):
    """The release record of a Deployment of either kind, or of a ReplicaSet."""
    return found.status.get("rollout") or json.loads(found.annotations.get(RELEASE, "{}"))


def measurement(deployment, name):
    statuses = record(deployment.get()).get("gates", [])
    return next((each.get("measurement", {}) for each in statuses if each["name"] == name), {})


def wait_measured(deployment, name, holds, what):
    def measured():
        found = measurement(deployment, name)
        assert holds(found), found
        return [found]

    return wait_for(measured, f"gate {name} of {deployment.name} {what}")[0]


def wait_passed(deployment, name):
    return wait_measured(deployment, name, lambda found: found.get("verdict") == "passed", "to pass")


def wait_trouble(deployment, name, saying):
    return wait_measured(
        deployment, name, lambda found: saying in found.get("trouble", ""), f"to say {saying}"
    )


def wait_stopped(deployment):
    """The outcome, once every pod is back on the stable revision."""
    deployment.wait(lambda found: record(found).get("outcome", {}).get("result") == "failed", "to fail")
    deployment.wait(lambda found: not found.count("updatedReplicas"), "to return its pods")
    return record(deployment.get())["outcome"]
