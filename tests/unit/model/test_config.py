import json

import pytest

from controller.model import names
from controller.model.config_objects import ABSENT, Content
from controller.model.config_template import Entry, stamp_of, used_objects, with_stamp, without_stamp
from controller.model.policy import Policy
from controller.model.template import Template
from tests.support import manifests
from tests.support.snapshots import table


def template(**pod):
    return Template.of(json.dumps(manifests.template("web", **pod)).encode())


def source(decode=Content.of_config_map, uid="1", **body):
    return decode(json.dumps({"metadata": {"name": "app", "uid": uid}, **body}).encode())


def test_a_stamp_leads_back_to_the_declared_template():
    declared = template(volumes=manifests.config_volumes("same", "same"))
    entries = {"configmap/same": Entry("1", "copy"), "secret/same": Entry("2")}
    stamped = with_stamp(declared, entries)
    assert set(used_objects(stamped)) == {"configmap/copy", "secret/same"}
    assert (stamp_of(stamped), without_stamp(stamped).decode()) == (entries, declared.decode())


def test_an_object_is_required_if_any_reference_requires_it():
    volumes = [*manifests.config_volumes(optional=True), *manifests.config_volumes()[:1]]
    assert used_objects(template(volumes=volumes)) == {"configmap/app": True, "secret/db": False}


@pytest.mark.parametrize(
    "volumes",
    [None, "text", [None, 1], [{"configMap": []}], [{"configMap": {"name": n}} for n in (1, "../x", "")]],
)
def test_what_no_server_would_take_refers_to_nothing(volumes):
    assert used_objects(template(volumes=volumes)) == {}


@pytest.mark.parametrize(
    "text", ["", "[]", '{"pod/x": {"digest": "1"}}', '{"secret/x": {"digest": "1", "copy": "y"}}', "[" * 9999]
)
def test_a_damaged_stamp_is_void(text):
    stamped = {"metadata": {"annotations": {names.CONFIG_MAPS_STAMP: text}}}
    assert stamp_of(Template.of(json.dumps(stamped).encode())) == {}


def test_a_digest_covers_the_data_alone():
    assert source(data={"a": "1", "b": "2"}).digest == source(uid="2", data={"b": "2", "a": "1"}).digest
    assert source().digest == ABSENT.digest
    assert source(data={"a": "MQ=="}).digest != source(binaryData={"a": "MQ=="}).digest


def test_a_secrets_digests_depend_on_its_uid_and_its_values_are_dropped():
    one, other = (source(Content.of_secret, uid, data={"a": "c2VjcmV0"}) for uid in "12")
    assert (one.digest != other.digest, one.keys != other.keys, one.data) == (True, True, None)


@table(
    "config, words",
    {
        "a Secret cannot be pinned": ({"secrets": "pin"}, "spec.rollout.config.secrets is malformed"),
        "a misspelt field": ({"configmaps": "pin"}, "unknown field `configmaps`"),
        "a name with no kind": ({"ignore": ["flags"]}, "expected configmap/NAME or secret/NAME"),
    },
)
def test_a_mistake_in_the_policy_is_named(config, words):
    assert words in Policy.read({"config": config}, {}, recreates=False).problem


def test_a_misspelt_field_of_the_policy_gets_the_right_name():
    assert Policy.read({"configs": {}}, {}, recreates=False).problem.endswith("did you mean config?")
