"""The system namespace is read from the installed Deployment, however its arguments spell it."""

from controller.model.installed import NAME, NAMESPACE, system_namespace_of
from tests.support.snapshots import table

ARGUMENTS = {
    "no flag": (["run", "--listen=:8080"], "kube-system"),
    "one word": (["run", "--system-namespace=leases", "--native"], "leases"),
    "two words": (["run", "--system-namespace", "leases"], "leases"),
    "the last of two counts": (["--system-namespace=first", "--system-namespace=last"], "last"),
    "a flag with no value": (["run", "--system-namespace"], "kube-system"),
    "the pod's own namespace": (["--system-namespace=$(NAMESPACE)"], NAMESPACE),
}


@table("arguments, expected", ARGUMENTS)
def test_the_system_namespace_of(arguments, expected):
    containers = [{"name": "proxy", "args": ["--system-namespace=mesh"]}, {"name": NAME, "args": arguments}]
    assert system_namespace_of({"spec": {"template": {"spec": {"containers": containers}}}}) == expected
