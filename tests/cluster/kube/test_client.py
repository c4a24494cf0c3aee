"""Requests, and the sorting of the real server's answers."""

import asyncio
import base64
import ssl
from contextlib import asynccontextmanager

import pytest
from aiohttp import web

from controller.errors import BadInput
from controller.kube import client, time_slice
from controller.kube.errors import AlreadyExists, ApiError, Conflict, Expired, NotFound, Refused, Unanswered
from controller.kube.retry import retrying
from controller.model.lease import decode_lease
from controller.model.replica_set import ReplicaSet
from controller.model.resources import REPLICA_SETS, Resource
from tests.support.kube import CONFIG_MAPS, client_for, named, widget_kind
from tests.support.proxy import write_kubeconfig
from tests.support.waiting import PATIENCE

ADMISSION = "admissionregistration.k8s.io"
WEBHOOKS = Resource(
    ADMISSION, "v1", "validatingwebhookconfigurations", "ValidatingWebhookConfiguration", False
)
POLICIES = Resource(ADMISSION, "v1", "validatingadmissionpolicies", "ValidatingAdmissionPolicy", False)
BINDINGS = Resource(
    ADMISSION, "v1", "validatingadmissionpolicybindings", "ValidatingAdmissionPolicyBinding", False
)
CREATING_CONFIG_MAPS = [
    {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["configmaps"]}
]
OTHER_UID = "00000000-0000-0000-0000-000000000000"


@pytest.fixture
async def api(proxy):
    async with client_for(proxy.kubeconfig) as client:
        yield client


@pytest.fixture(scope="module")
def widgets(admin):
    with widget_kind(admin) as resource:
        yield resource


@pytest.fixture(params=["built-in", "custom"])
def thing(request, admin, namespace, widgets):
    """A stored object's address, and a patch that its schema forbids."""
    if request.param == "custom":
        admin.create(widgets, namespace, named("it", spec={"size": 1}))
        return (widgets, namespace, "it"), [{"op": "add", "path": "/spec/size", "value": "big"}]
    template = {"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [{"name": "c", "image": "i"}]}}
    spec = {"replicas": 0, "selector": {"matchLabels": {"a": "b"}}, "template": template}
    admin.create(REPLICA_SETS, namespace, named("it", spec=spec))
    return (REPLICA_SETS, namespace, "it"), [{"op": "add", "path": "/spec/replicas", "value": -1}]


def only_in(namespace):
    return {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}}}


async def refusal(api, namespace, words):
    """The first refusal of a create with these words. Admission rules take a moment to come into force."""
    async with asyncio.timeout(PATIENCE):
        while True:
            try:
                await api.create(CONFIG_MAPS, namespace, named("probe"), dry_run=True)
            except Refused as error:
                if words in str(error):
                    return error
            await asyncio.sleep(0.05)


@asynccontextmanager
async def serving(handler, tls=None):
    runner = web.ServerRunner(web.Server(handler))
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, ssl_context=tls).start()
    try:
        yield f"{'https' if tls else 'http'}://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()


async def test_an_object_is_created_patched_applied_and_deleted_under_our_name(api, proxy, namespace):
    it = (CONFIG_MAPS, namespace, "it")
    await api.create(CONFIG_MAPS, namespace, named("it", data={"a": "1"}))
    await api.patch(*it, {"data": {"b": "2"}})
    await api.patch(*it, [{"op": "remove", "path": "/data/a"}])
    intent = named("it", apiVersion="v1", kind="ConfigMap", data={"b": "3"})
    with pytest.raises(Conflict):
        await api.apply(*it, intent)
    await api.apply(*it, intent, force=True)
    stored = await api.get(*it)
    assert stored["data"] == {"b": "3"}
    assert {entry["manager"] for entry in stored["metadata"]["managedFields"]} == {"rollwright"}
    await api.delete(*it, uid=stored["metadata"]["uid"], propagation="Background", grace_seconds=0)
    assert await api.find(*it) is None
    assert all(request.headers["User-Agent"].startswith("rollwright/") for request in proxy.requests)


async def test_a_name_is_only_ever_a_name(api, admin, namespace):
    admin.create(CONFIG_MAPS, namespace, named("it"))
    with pytest.raises(BadInput, match="cannot be empty"):
        await api.delete(CONFIG_MAPS, namespace, "")
    for name in "it?x=1", "it#x", "../configmaps/it", "..":
        with pytest.raises((NotFound, Refused)):
            await api.delete(CONFIG_MAPS, namespace, name)
    assert admin.find(CONFIG_MAPS, namespace, "it")


async def test_a_list_is_paged_and_starts_over_when_its_snapshot_expires(
    api, proxy, admin, namespace, monkeypatch
):
    monkeypatch.setattr(client, "PAGE_SIZE", 2)
    for name in "abcde":
        admin.create(CONFIG_MAPS, namespace, {"metadata": {"name": name, "labels": {"id": name}}})
    listed = await api.list(CONFIG_MAPS, namespace)
    assert [(item["kind"], item["metadata"]["name"]) for item in listed] == [
        ("ConfigMap", n) for n in "abcde"
    ]
    assert len(proxy.requests) == 3
    expiry = proxy.answer("GET", code=410, times=None, where=lambda request: "continue" in request.query)
    assert await api.list(CONFIG_MAPS, namespace) == listed
    assert expiry.fired == 1
    assert await api.list(CONFIG_MAPS, namespace, labels="id in (a, b)", fields="metadata.name!=a") == [
        listed[1]
    ]


async def test_other_tasks_run_between_the_items_of_a_page(api, admin, namespace, monkeypatch):
    monkeypatch.setattr(time_slice, "LONGEST_SLICE", 0)
    for name in "abc":
        admin.create(CONFIG_MAPS, namespace, {"metadata": {"name": name}})
    order = []

    def decode(_raw):
        order.append("item")
        asyncio.get_running_loop().call_soon(order.append, "other")

    await api.list_as(decode, CONFIG_MAPS, namespace)
    assert order[:5] == ["item", "other", "item", "other", "item"]


async def test_a_typed_list_decodes_each_item_and_reports_one_that_does_not_fit(api, admin, namespace):
    admin.create(CONFIG_MAPS, namespace, {"metadata": {"name": "it"}})
    assert [item.name for item in await api.list_as(decode_lease, CONFIG_MAPS, namespace)] == ["it"]
    with pytest.raises(ApiError, match=r"cannot read a ConfigMap from .*: Object missing required field"):
        await api.list_as(ReplicaSet.decode, CONFIG_MAPS, namespace)


async def test_every_form_of_lost_race_is_a_conflict(api, thing):
    it, _ = thing
    for patch in (
        [{"op": "test", "path": "/metadata/generation", "value": 99}],
        [{"op": "test", "path": "/metadata/annotations/absent", "value": "x"}],
        [{"op": "remove", "path": "/spec/absent"}],
        [{"op": "add", "path": "/absent/child", "value": 1}],
        {"metadata": {"uid": OTHER_UID}},
        {"metadata": {"resourceVersion": "1"}},
    ):
        with pytest.raises(Conflict):
            await api.patch(*it, patch)
    for precondition in {"uid": OTHER_UID}, {"resource_version": "1"}:
        with pytest.raises(Conflict):
            await api.delete(*it, **precondition)


async def test_an_invalid_value_is_a_refusal_that_names_the_field(api, thing):
    it, invalid = thing
    with pytest.raises(Refused, match=r"spec\.(size|replicas)") as caught:
        await api.patch(*it, invalid)
    assert (caught.value.code, caught.value.reason) == (422, "Invalid")


async def test_a_taken_name_a_missing_object_and_a_missing_kind_are_told_apart(api, namespace):
    await api.create(CONFIG_MAPS, namespace, named("it"))
    with pytest.raises(AlreadyExists):
        await api.create(CONFIG_MAPS, namespace, named("it"))
    with pytest.raises(NotFound, match='configmaps "other" not found'):
        await api.get(CONFIG_MAPS, namespace, "other")
    with pytest.raises(NotFound, match="cannot list gadgets: the server has no such resource"):
        await api.list(Resource("absent.example.com", "v1", "gadgets", "Gadget"))


async def test_a_version_from_the_future_counts_as_expired(api, namespace):
    with pytest.raises(Expired) as caught:
        await api.request("GET", CONFIG_MAPS.path(namespace), params={"resourceVersion": 10**15})
    assert caught.value.code == 504


@pytest.mark.parametrize("expression", ["false", "object.data.absent == 'x'"])
async def test_a_policy_that_denies_or_breaks_is_a_refusal(api, admin, namespace, expression):
    constraints = {"resourceRules": CREATING_CONFIG_MAPS, **only_in(namespace)}
    policy = {"matchConstraints": constraints, "validations": [{"expression": expression}]}
    admin.create(POLICIES, None, named(namespace, spec=policy))
    admin.create(
        BINDINGS, None, named(namespace, spec={"policyName": namespace, "validationActions": ["Deny"]})
    )
    try:
        assert (await refusal(api, namespace, "denied request")).code == 422
    finally:
        admin.delete(BINDINGS, None, namespace)
        admin.delete(POLICIES, None, namespace)


async def test_a_webhook_that_denies_with_any_code_or_is_broken_is_a_refusal(api, admin, sandbox, namespace):
    async def review(request):
        if code is None:
            return web.Response(status=503)
        asked = await request.json()
        verdict = {
            "uid": asked.pop("request")["uid"],
            "allowed": False,
            "status": {"code": code, "message": "no"},
        }
        return web.json_response(asked | {"response": verdict})

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(*sandbox.serving)
    async with serving(review, tls) as url:
        hook = {
            "name": "check.example.com",
            "clientConfig": {"url": url, "caBundle": base64.b64encode(sandbox.ca_file.read_bytes()).decode()},
            "rules": CREATING_CONFIG_MAPS,
            "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
            **only_in(namespace),
        }
        admin.create(WEBHOOKS, None, named(namespace, webhooks=[hook]))
        try:
            for code in 400, 404, 409, 422, 500:
                assert (await refusal(api, namespace, "denied the request: no")).code == code
            code = None
            assert (await refusal(api, namespace, "failed calling webhook")).code == 500
        finally:
            admin.delete(WEBHOOKS, None, namespace)


@pytest.mark.parametrize("method", ["POST", "PUT", "PATCH", "DELETE"])
async def test_a_write_whose_reply_is_lost_is_sent_once_and_its_outcome_is_unknown(
    api, proxy, namespace, method
):
    stored = await api.create(CONFIG_MAPS, namespace, named("it"))
    lost = proxy.drop_reply(method)
    name, body = {"POST": ("", named("new")), "DELETE": ("it", None)}.get(method, ("it", stored))
    kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
    with pytest.raises(Unanswered) as caught:
        await api.request(method, CONFIG_MAPS.path(namespace, name), body=body, content_type=kind)
    assert caught.value.sent
    assert lost.wait().code in (200, 201)
    assert len(proxy.writes()) == 2


async def test_a_write_that_timed_out_counts_as_sent(api, proxy, namespace):
    proxy.hold("POST")
    with pytest.raises(Unanswered, match="timed out") as caught:
        await api.request("POST", CONFIG_MAPS.path(namespace), body=named("it"), timeout=0.2)
    assert caught.value.sent


async def test_a_request_to_a_server_that_is_down_is_known_not_to_have_left(api, proxy, namespace):
    proxy.go_down()
    with pytest.raises(
        Unanswered, match=r"cannot reach the API server at https.*: connection refused"
    ) as caught:
        await api.create(CONFIG_MAPS, namespace, named("it"))
    assert not caught.value.sent


async def test_throttling_and_server_errors_are_retried_no_sooner_than_asked(api, proxy, namespace):
    proxy.answer("POST", code=429, retry_after=1)
    proxy.answer("POST", code=500)
    await retrying(lambda: api.create(CONFIG_MAPS, namespace, named("it")))
    throttled, failed, stored = proxy.writes()
    assert failed.at - throttled.at >= 1
    assert stored.code == 201


async def test_the_write_fence_bounds_or_stops_writes_and_leaves_reads_alone(api, proxy, namespace):
    def deposed():
        raise PermissionError("deposed")

    api.before_write = lambda: 25.5
    await api.create(CONFIG_MAPS, namespace, named("it"))
    for fence, error in (deposed, PermissionError), (lambda: 0.0, Unanswered):
        api.before_write = fence
        with pytest.raises(error):
            await api.delete(CONFIG_MAPS, namespace, "it")
        assert await api.find(CONFIG_MAPS, namespace, "it")
    assert [write.query["timeout"] for write in proxy.writes()] == ["25500ms"]
    api.before_write = lambda: 0.05
    proxy.freeze()
    with pytest.raises(Unanswered, match="timed out"):
        await asyncio.wait_for(
            api.request("DELETE", CONFIG_MAPS.path(namespace, "it"), timeout=999), PATIENCE
        )


async def test_each_request_is_reported_by_verb_resource_and_code(api, proxy, namespace):
    seen = []
    api.on_response = lambda verb, plural, code, seconds: seen.append((verb, plural, code))
    await api.list(REPLICA_SETS)
    await api.find(CONFIG_MAPS, namespace, "absent")
    await api.request("GET", f"/api/v1/namespaces/{namespace}/status")
    await api.request("GET", "/version")
    proxy.drop_request("POST")
    with pytest.raises(Unanswered):
        await api.create(CONFIG_MAPS, namespace, named("it"))
    assert seen == [
        ("list", "replicasets", 200),
        ("get", "configmaps", 404),
        ("get", "namespaces", 200),
        ("get", "", 200),
        ("create", "configmaps", 0),
    ]


async def test_a_gateway_gets_its_path_prefix_no_token_in_the_clear_and_no_second_request(tmp_path):
    seen = []

    async def redirect(request):
        seen.append((request.path, request.headers.get("Authorization")))
        return web.Response(status=302, headers={"Location": "/login"})

    async with serving(redirect) as url:
        kubeconfig = write_kubeconfig(tmp_path / "config", {"server": f"{url}/k8s/c-1/"}, {"token": "secret"})
        async with client_for(kubeconfig) as api:
            with pytest.raises(Refused, match="redirects are not followed"):
                await api.request("GET", "/version")
    assert seen == [("/k8s/c-1/version", None)]
