"""The controllers in these tests have a service account token, and no rights beyond the shipped ones."""

from contextlib import closing

import pytest

from controller.model.resources import SECRETS
from tests.support.api import Api, Refused
from tests.support.kube import named
from tests.support.service_accounts import HOME, token_of
from tests.support.waiting import wait_for

pytestmark = pytest.mark.beyond_builtin


@pytest.mark.parametrize("user", ["rollwright", "rollwright-2"])
def test_the_controllers_under_test_are_confined(sandbox, user):
    with closing(Api(sandbox, user)) as api, pytest.raises(Refused, match=f"403.*:{HOME}:{user}"):
        api.create(SECRETS, HOME, named(user))  # `--track-secrets` gives only the right to read them.


@pytest.mark.native_only
def test_a_rotated_token_is_picked_up(sandbox, admin, namespace, own_controllers, deploy, audit, tmp_path):
    # The first token dies with a Secret, as a pod's does with the pod. The account's name tells them apart.
    anchor = admin.create(SECRETS, HOME, named(namespace))
    bound = {"apiVersion": "v1", "kind": "Secret", "name": namespace, "uid": anchor["metadata"]["uid"]}
    token_file = tmp_path / "token"
    token_file.write_text(token_of(admin, HOME, "rollwright", boundObjectRef=bound))
    kubeconfig = sandbox.credentials.kubeconfig(namespace, sandbox.server, {"tokenFile": str(token_file)})
    process = own_controllers.start(kubeconfig=kubeconfig)
    web = deploy().wait_complete()
    assert audit.writes("rollwright")

    token_file.write_text(sandbox.token_for("rollwright-2"))
    admin.delete(SECRETS, HOME, namespace)
    # The server trusts a token for 10 s after it last checked it.
    wait_for(lambda: web.scale(5 - web.get().size).wait_complete() and audit.writes("rollwright-2"))

    audit.reset()
    assert web.roll("v2").sizes()["v1"] == 0
    assert {request.user for request in audit.writes()} == {"rollwright-2"}
    assert "rejects the credentials" not in process.log()
