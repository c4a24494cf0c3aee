"""The custom kind's template is open, so the server stores nesting far deeper than Python can follow."""

import pytest

pytestmark = pytest.mark.beyond_builtin


@pytest.mark.parametrize("kind", ["custom"], indirect=True)
def test_a_deeply_nested_template_is_reported_and_stops_nothing_else(deploy, own_controllers, kubectl):
    def nest(name, depth):  # With kubectl, since Python's JSON cannot.
        value = "[" * depth + "null" + "]" * depth
        patch = '{"spec": {"template": {"spec": {"extra": VALUE}}}}'.replace("VALUE", value)
        kubectl("patch", "rwd", name, "--type=merge", "-p", patch)

    def wait_refused(name):
        failure = '{.status.conditions[?(@.type=="ReplicaFailure")].reason}=ReplicaSetCreateError'
        kubectl("wait", f"rwd/{name}", f"--for=jsonpath={failure}", "--timeout=60s")

    listed, watched, sound = deploy("listed"), deploy("watched"), deploy("sound")
    try:
        nest("listed", 1200)
        own_controllers.start()
        pods = watched.wait_complete().pod_uids()
        wait_refused("listed")
        for depth in (600, 1200):
            nest("watched", depth)
            sound.roll(f"v{depth}")
            wait_refused("watched")
    finally:
        for name in ("listed", "watched"):
            nest(name, 0)
    listed.wait_complete()
    assert watched.wait_complete().pod_uids() == pods
