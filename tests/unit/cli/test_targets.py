"""Which Deployments the words on a command line mean."""

import pytest
from click.testing import CliRunner

from controller.cli.commands.set import parse_words
from controller.cli.main import rollwright
from controller.model.resources import CUSTOM, NATIVE
from controller.views.lookup import Reference
from controller.views.targets import Targets

WEB = Reference(None, "web")


@pytest.mark.parametrize(
    ("typed", "meant", "just_one"),
    [
        ("web", "web", True),
        ("rwd/web", "rwd/web", True),
        ("Deployment web", "deploy/web", True),
        ("deploy", "deploy", True),
        ("deploy deploy", "deploy/deploy", True),
        ("deploy web api", "deploy/web, deploy/api", False),
        ("web rwd/api deploy", "web, rwd/api, deploy", False),
    ],
)
def test_names_mean_what_they_do_in_kubectl(typed, meant, just_one):
    targets = Targets.parse(typed.split(), None)
    assert (str(targets), bool(targets.only)) == (meant, just_one)


@pytest.mark.parametrize(
    ("words", "labels", "everything", "targets"),
    [
        (["deploy/web"], None, False, Targets((Reference(NATIVE, "web"),))),
        (["deployment", "web"], None, False, Targets((Reference(NATIVE, "web"),))),
        (["web", "api"], None, False, Targets((WEB, Reference(None, "api")))),
        ([], "a=b", False, Targets(labels="a=b")),
        (["rwd"], "a=b", False, Targets(labels="a=b", kind=CUSTOM)),
        ([], None, True, Targets()),
        (["deployments"], None, True, Targets(kind=NATIVE)),
    ],
)
def test_set_image_takes_kubectls_syntax(words, labels, everything, targets):
    parsed = parse_words([*words, "*=a:1", "web=r:5000/b@sha256:1"], labels, everything=everything)
    assert parsed == (targets, {"*": "a:1", "web": "r:5000/b@sha256:1"})


def refusal(*words):
    result = CliRunner().invoke(rollwright, [*words, "--kubeconfig", "/missing"], catch_exceptions=False)
    assert result.exit_code == 2
    return result.stderr


@pytest.mark.parametrize(
    "command", ["status", "restart", "promote", "abort", "undo", "retry", "pause", "resume"]
)
def test_it_takes_names_or_a_selector_that_is_not_empty(command):
    assert "name a Deployment, or select" in refusal(command)
    assert "not both" in refusal(command, "web", "-l", "a=b")
    assert "selector is empty" in refusal(command, "-l", "")
    assert "selector is empty" in refusal(command, "-l", " ")
    assert "write NAME, deploy/NAME or rwd/NAME" in refusal(command, "deploy", "web", "rwd/api")


@pytest.mark.parametrize(
    ("typed", "says"),
    [
        ("undo web api --to-revision 2", "--to-revision is for one Deployment"),
        ("undo -l a=b --to-revision 0", "--to-revision is for one Deployment"),
        ("set image web", "end with CONTAINER=IMAGE"),
        ("set image a=b web", "end with CONTAINER=IMAGE"),
        ("set image a=b", "name a Deployment"),
        ("set image web a=", "'a=' is not a container and its image"),
        ("set image web =b", "'=b' is not a container and its image"),
        ("set image web a=b,c=d", "is not a container and its image"),
        ("set image web a=b a=c", "given two images"),
        ("set image web a=b --all", "leave out --all"),
        ("set image a=b --all -l c=d", "leave out --all"),
        ("set image web a=b -l c=d", "not both"),
    ],
)
def test_bad_usage_names_the_way_out(typed, says):
    assert says in refusal(*typed.split())
