from controller.model.policy import Policy
from tests.support.gates import compare, job, threshold, webhook
from tests.support.snapshots import table

STEPS = [{"weight": 10, "hold": "5m"}, {"weight": 50, "gates": ["errors"]}]


def read(**rollout):
    return Policy.read({"steps": STEPS} | rollout, {}, recreates=False)


def with_check(gate, kind, **fields):
    return gate | {kind: gate[kind] | fields}


def test_defaults_and_nulls():
    bare = {"interval": None, "warmUp": None, "dryRun": None}
    errors, smoke = read(gates=[compare() | bare, job() | bare]).gates
    assert (errors.interval_seconds, errors.warm_up_seconds, errors.timeout_seconds) == (30, 30, 1800)
    assert (errors.check.tolerance, errors.check.negligible_share) == (1.5, 0.01)
    assert (smoke.kind, smoke.warm_up_seconds, smoke.dry_run) == ("job", 0, False)


def test_a_policy_reads_back_as_it_was_written():
    policy = read(gates=[compare(), threshold(), job(), webhook(metadata={"a": "b"})], notify=["chat"])
    assert len(policy.gates) == 4
    assert read(**policy.as_field()) == policy


@table(
    ("rollout", "words"),
    {
        "no steps": ({"steps": None, "gates": [compare()]}, "gates needs steps"),
        "a step names no gate that exists": ({"gates": [job()]}, "step 2 names the gate errors"),
        "one name twice": ({"gates": [compare(), job("errors")]}, "two gates named errors"),
        "no kind": ({"gates": [{"name": "errors"}]}, "exactly one of compare, threshold, job, webhook"),
        "two kinds": ({"gates": [job() | compare()]}, "exactly one of"),
        "a misspelt field": ({"gates": [compare(dryrun=True)]}, "unknown field `dryrun`"),
        "an address": ({"gates": [with_check(compare(), "compare", endpoint="http://a")]}, "expected a name"),
        "an address beside the name": (
            {"gates": [with_check(webhook("errors"), "webhook", url="x")]},
            "`url`",
        ),
        "an address to notify": ({"gates": [compare()], "notify": ["json://a"]}, "notify[0] is malformed"),
        "a rate": ({"gates": [compare(bad="rate(x[1m])")]}, "gates[0].compare is malformed: bad must be"),
        "no tolerance": ({"gates": [with_check(compare(), "compare", tolerance=0.5)]}, "compare.tolerance"),
        "all is negligible": ({"gates": [with_check(compare(), "compare", negligible="100%")]}, "below 100%"),
        "no limit": ({"gates": [threshold("errors", most=None)]}, "needs min, max or both"),
        "crossed limits": (
            {"gates": [with_check(threshold("errors"), "threshold", min=300)]},
            "min is above",
        ),
        "a busy loop": ({"gates": [compare(interval="0s")]}, "at least 1s"),
        "no unit": ({"gates": [compare(timeout="30")]}, "timeout '30' is not a duration"),
        "over before it is warm": ({"gates": [compare(warmUp="1h")]}, "timeout must be longer than warmUp"),
        "too many": ({"gates": [job(f"g{n}") for n in range(11)]}, "at most 10"),
    },
)
def test_a_malformed_gate_is_named(rollout, words):
    policy = read(**rollout)
    assert words in policy.problem
    assert policy.splits
