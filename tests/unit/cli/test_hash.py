import json

import pytest
from click.testing import CliRunner

from controller.cli.main import rollwright
from controller.files.writer import to_yaml, to_yaml_stream
from controller.model.resources import CUSTOM
from hashing import replica_set_name, template_hash
from tests.support.config_store import PIN
from tests.support.manifests import config_volumes, deployment, rollout_policy, template

WEB = deployment()
TEMPLATE = WEB["spec"]["template"]
SERVICE = {"apiVersion": "v1", "kind": "Service"}


def hashed(text, *flags):
    return CliRunner().invoke(rollwright, ["hash", "-f", "-", *flags], input=text, catch_exceptions=False)


def test_each_deployment_of_either_kind_gets_a_line():
    result = hashed(to_yaml_stream([WEB, SERVICE, deployment("api", app="web", kind=CUSTOM)]))
    assert result.stdout == f"web-{template_hash(TEMPLATE)}\napi-{template_hash(TEMPLATE)}\n"


def test_the_collision_count_comes_from_the_flag_or_else_from_the_status():
    text = to_yaml(WEB | {"status": {"collisionCount": 2}})
    assert hashed(text, "--collision-count=0").stdout == replica_set_name("web", TEMPLATE) + "\n"
    assert json.loads(hashed(text, "-o", "json").stdout) == [
        {
            "deployment": "web",
            "collisionCount": 2,
            "hash": template_hash(TEMPLATE, 2),
            "replicaSet": replica_set_name("web", TEMPLATE, 2),
        }
    ]


@pytest.mark.parametrize(
    ("objects", "message"),
    [
        ([], "<stdin>: holds no Deployment"),
        ([SERVICE], "holds no Deployment, only Service"),
        ([WEB | {"apiVersion": "apps/v1beta1"}], "<stdin>:1: a Deployment's apiVersion must be apps/v1 or"),
        ([WEB | {"metadata": {"name": 5}}], "<stdin>:4: metadata.name must be text, not a number; put it"),
        ([WEB | {"metadata": {"name": "Web\x1b"}}], "<stdin>:4: metadata.name must be up to 253 lower-case"),
        ([WEB, WEB | {"spec": "x"}], "spec.template is missing"),
        ([WEB | {"status": {"collisionCount": -1}}], "status.collisionCount must be a whole number"),
    ],
)
def test_bad_input_is_explained_and_nothing_is_printed(objects, message):
    result = hashed(to_yaml_stream(objects))
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def with_pod(pod):
    return to_yaml(WEB | {"spec": {"template": {"spec": pod}}})


def test_a_default_that_may_change_the_name_is_warned_of_beside_the_json():
    result = hashed(
        with_pod({"volumes": [{"name": "data", "image": {"reference": "data:v1"}}]}), "-o", "json"
    )
    assert result.stderr.startswith(
        "warning: web may get another name: the server fills in image.pullPolicy;"
    )
    assert "warnings" not in json.loads(result.stdout)[0]


@pytest.mark.parametrize("odd", [None, 5, "x", {}, [None, 5, {"image": 5}, {"rbd": []}]])
def test_a_pod_of_the_wrong_shape_is_hashed_as_it_is(odd):
    for pod in odd, {"containers": odd, "initContainers": odd, "volumes": odd}:
        assert hashed(with_pod(pod)).stdout.startswith("web-")


@pytest.mark.parametrize("by", ["spec", "RolloutPolicy", None])
def test_tracked_configuration_is_warned_of(by):
    own = {"rollout": {"config": PIN}} if by == "spec" else {}
    web = deployment(kind=CUSTOM, template=template("web", volumes=config_volumes()), **own)
    result = hashed(to_yaml_stream([web, *[rollout_policy(config=PIN)] * (by == "RolloutPolicy")]))
    assert ("also depends on configmap/app, secret/db" in result.stderr) == bool(by)
