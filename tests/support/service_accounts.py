"""Service account tokens, and the shipped RBAC for the controllers that tests run."""

from contextlib import closing

from controller.model.resources import NAMESPACES, Resource
from controller.operations.install.objects import ALL_RIGHTS
from tests.support.api import Api
from tests.support.waiting import wait_for

SERVICE_ACCOUNTS = Resource("", "v1", "serviceaccounts", "ServiceAccount")
CLUSTER_ROLES = Resource("rbac.authorization.k8s.io", "v1", "clusterroles", "ClusterRole", False)
CLUSTER_ROLE_BINDINGS = CLUSTER_ROLES._replace(plural="clusterrolebindings", kind="ClusterRoleBinding")
_REVIEWS = Resource("authorization.k8s.io", "v1", "subjectaccessreviews", "SubjectAccessReview", False)

HOME = "controllers-under-test"
"""Every service account in this namespace has the shipped rights."""


def token_of(admin, namespace, name, **spec):
    """A token of this service account, which is made if need be."""
    if not admin.find(SERVICE_ACCOUNTS, namespace, name):
        admin.create(SERVICE_ACCOUNTS, namespace, {"metadata": {"name": name}})
    request = {"spec": {"expirationSeconds": 86400, **spec}}
    return admin.request("POST", SERVICE_ACCOUNTS.path(namespace, name, "token"), request)["status"]["token"]


def kubeconfig_of(sandbox, admin, namespace, name):
    token = token_of(admin, namespace, name)
    return sandbox.credentials.kubeconfig(f"{namespace}.{name}", sandbox.server, {"token": token})


def may(admin, user, verb, resource, namespace="", name="", groups=()):
    """Whether RBAC allows it. `resource` is written as in `deployments.apps/status`."""
    qualified, _, subresource = resource.partition("/")
    plural, _, group = qualified.partition(".")
    asked = {"verb": verb, "group": group, "resource": plural, "subresource": subresource}
    asked |= {"namespace": namespace, "name": name}
    review = {"spec": {"user": user, "groups": list(groups), "resourceAttributes": asked}}
    return admin.create(_REVIEWS, None, review)["status"]["allowed"]


def confine_rollwright(sandbox):
    """From now on the sandbox's users `rollwright` and `rollwright-2` are service accounts.

    They have the verbs and resources of `install` with every right. Tests choose their own
    system namespace and scope, so what it grants in kube-system, for one Lease, they have for any, anywhere.
    """
    with closing(Api(sandbox)) as admin:
        if admin.find(NAMESPACES, None, HOME):
            return
        admin.create(NAMESPACES, None, {"metadata": {"name": HOME}})
        rules = [rule | {"resourceNames": []} for rule in _rules_of_the_controller()]
        group = f"system:serviceaccounts:{HOME}"
        binding = {
            "roleRef": {"apiGroup": CLUSTER_ROLES.group, "kind": CLUSTER_ROLES.kind, "name": HOME},
            "subjects": [{"kind": "Group", "name": group}],
        }
        admin.create(CLUSTER_ROLES, None, {"metadata": {"name": HOME}, "rules": rules})
        admin.create(CLUSTER_ROLE_BINDINGS, None, {"metadata": {"name": HOME}, **binding})
        for user in ("rollwright", "rollwright-2"):
            sandbox.credentials.tokens[user] = token_of(admin, HOME, user)
        wait_for(lambda: may(admin, "any", "list", "replicasets.apps", groups=[group]), "RBAC to apply")


def _rules_of_the_controller():
    objects = ALL_RIGHTS.objects()
    bound = [(body["roleRef"]["kind"], body["roleRef"]["name"]) for body in objects if "roleRef" in body]
    roles = (body for body in objects if (body["kind"], body["metadata"]["name"]) in bound)
    return [rule for role in roles for rule in role["rules"]]
