"""What cached objects repeat is kept once, and reads back unchanged."""

import json
import tracemalloc

from hypothesis import given, settings
from hypothesis import strategies as st

from controller.model.replica_set import ReplicaSet
from controller.model.sharing import LONGEST_RECENT, SharedText, shared

TEXT = st.text(":[}a", max_size=200).map(str.encode)
VARIABLES = [{"name": f"SETTING_{number}", "value": "x" * 500} for number in range(40)]


def revision(number, variables=VARIABLES):
    fields = {"f:spec": {f"k:{each['name']}{each['value']}": {} for each in variables}}
    entries = [{"time": str(number), "fieldsV1": {"f:status": {}}}, {"fieldsV1": fields}]
    pod = {"spec": {"containers": [{"image": f"app:{number}", "env": variables}]}}
    body = {
        "metadata": {"name": f"web-{number}", "managedFields": entries},
        "spec": {"replicas": 0, "selector": {}, "template": pod},
    }
    return json.dumps(body, separators=(",", ":")).encode()


def memory_kept_by(work):
    tracemalloc.start()
    try:
        _result = work()
        return tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()


@settings(derandomize=True, deadline=None)
@given(TEXT, st.sampled_from([b":[", b"}}}", b"a"]), st.booleans())
def test_text_reads_back_as_it_was_given(text, separator, unique_start):
    assert bytes(SharedText.split(text, separator, unique_start=unique_start)) == text


def test_twenty_revisions_take_less_memory_than_the_text_of_three():
    replies = [revision(number) for number in range(20)]
    assert memory_kept_by(lambda: [ReplicaSet.decode(reply) for reply in replies]) < 3 * len(replies[0])


def test_the_text_of_an_object_is_freed_with_it():
    reply = revision(1, [{"name": "LARGE", "value": "y" * 1_000_000}])
    assert memory_kept_by(lambda: ReplicaSet.decode(reply).name) < 100_000


def test_versions_of_an_object_share_a_template_and_revisions_do_not():
    first, again, second = (ReplicaSet.decode(revision(number)) for number in (1, 1, 2))
    assert first.template is again.template
    assert first.template.digest != second.template.digest


def test_only_small_values_that_are_the_same_json_are_shared():
    large = {"note": "x" * LONGEST_RECENT}
    assert shared({"on": 1}) is shared({"on": 1})
    assert shared({"on": True})["on"] is True
    assert shared(large) is not shared(dict(large))
