"""A policy that names an endpoint that it cannot use."""

from controller.model.endpoints import NO_ENDPOINTS, Endpoint, Endpoints, EndpointType
from controller.model.resources import CUSTOM
from tests.support.canaries import FINISHED, HELD, stable
from tests.support.snapshots import table

UNAVAILABLE = ("True", "EndpointUnavailable")
ALL = [
    Endpoint("board", EndpointType.WEBHOOK, "https://secret.test", ["test"]),
    Endpoint("chat", EndpointType.NOTIFY, "slack://secret", ["*"]),
    Endpoint("metrics", EndpointType.PROMETHEUS, "https://secret.test", ["*"]),
    Endpoint("theirs", EndpointType.WEBHOOK, "https://secret.test", ["other"]),
    Endpoint("secret-project", EndpointType.WEBHOOK, "https://secret.test", ["other"]),
]
STEPS = [{"weight": 25, "hold": "1s"}]


def gated(endpoint, **more):
    return {"steps": STEPS, "gates": [{"name": "approval", "webhook": {"endpoint": endpoint}, **more}]}


def at_rest(policy, endpoints):
    web = stable(CUSTOM, **policy)
    web.endpoints = endpoints
    return web.settle()


@table(
    "endpoints, name, words",
    {
        "no file": (NO_ENDPOINTS, "board", "is unknown, since the controller runs without --endpoints"),
        "unknown": (Endpoints(ALL), "bord", "is unknown; use board, or ask the operator"),
        "forbidden": (Endpoints(ALL), "theirs", "is not for namespace test; use board, or ask"),
        "wrong type": (Endpoints(ALL), "metrics", "is of type prometheus, not webhook; use board"),
    },
)
def test_a_gates_endpoint_is_reported_at_rest_and_stalls_only_a_release(endpoints, name, words):
    web = at_rest(gated(name), endpoints)
    message = web.deployment.condition("ReplicaFailure")["message"]
    assert message.startswith(f"gate approval: endpoint {name} {words}")
    assert "secret" not in message
    assert (web.condition("Progressing"), web.condition("Stalled")) == (FINISHED, None)
    assert web.warnings() == ["EndpointUnavailable"]

    web.roll("v2").settle(at=5)
    assert (web.condition("Progressing"), web.condition("Stalled")) == (HELD, UNAVAILABLE)
    assert web.sizes() == {"v1": 3, "v2": 1}


@table(
    "policy, endpoints, words",
    {
        "an unknown receiver": ({"notify": ["chat", "chta"]}, Endpoints(ALL), "notify: endpoint chta is unk"),
        "a forbidden receiver": ({"notify": ["theirs"]}, Endpoints(ALL), "use board or chat, or"),
        "no Apprise": ({"notify": ["chat"]}, Endpoints(ALL, has_apprise=False), "install rollwright[notify]"),
        "a dry run": (gated("theirs", dryRun=True), Endpoints(ALL), "gate approval: endpoint theirs is not"),
    },
)
def test_what_no_release_depends_on_is_a_warning_and_never_an_obstacle(policy, endpoints, words):
    web = at_rest(policy, endpoints).roll("v2").settle(at=5)
    assert web.condition("PolicyWarning") == UNAVAILABLE
    assert words in web.deployment.condition("PolicyWarning")["message"]
    assert [done.report.obstacle for done in web.passes if done.report.obstacle] == []
    assert (web.sizes(), web.warnings()) == ({"v1": 0, "v2": 4}, ["EndpointUnavailable"])


def test_the_conditions_go_when_the_endpoints_come():
    web = at_rest(gated("board") | {"notify": ["chat", "board"]}, Endpoints())
    assert web.condition("ReplicaFailure") == web.condition("PolicyWarning") == UNAVAILABLE
    web.endpoints = Endpoints(ALL)
    assert web.settle().condition("ReplicaFailure") is web.condition("PolicyWarning") is None


def test_where_the_endpoints_are_not_known_nothing_is_said_of_them():
    web = at_rest(gated("board") | {"notify": ["chat"]}, None)
    assert web.condition("ReplicaFailure") is web.condition("PolicyWarning") is None
