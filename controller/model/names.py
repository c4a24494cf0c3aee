"""The labels and annotations that rollwright reads and writes. All are stored in clusters."""

MANAGER = "rollwright"

# Annotations shared with kubectl and the built-in controller.
REVISION = "deployment.kubernetes.io/revision"
REVISION_HISTORY = "deployment.kubernetes.io/revision-history"
DESIRED_REPLICAS = "deployment.kubernetes.io/desired-replicas"
MAX_REPLICAS = "deployment.kubernetes.io/max-replicas"
ROLLBACK_TO = "deprecated.deployment.rollback.to"
CHANGE_CAUSE = "kubernetes.io/change-cause"
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"

# The rollout policy. Any other annotation of a Deployment under this prefix is taken for a misspelling.
PREFIX = "rollwright.dev/"
PARTITION = PREFIX + "partition"
STEPS = PREFIX + "steps"
AUTO_ROLLBACK = PREFIX + "auto-rollback"
STATE_PREFIX = "state.rollwright.dev/"

# These never travel between a Deployment and its ReplicaSets.
NOT_COPIED = frozenset(
    (REVISION, REVISION_HISTORY, DESIRED_REPLICAS, MAX_REPLICAS, ROLLBACK_TO, LAST_APPLIED)
)

# Our records on a ReplicaSet are labels, because `kubectl rollout undo` copies its annotations
# onto the Deployment, from where they would spread to other ReplicaSets.
RECORD = PREFIX + "template"  # digest of the declared template that it stands for
FIRST_SEEN = PREFIX + "first-seen"  # digest of its stored template, before anyone altered it
ALTERED = PREFIX + "altered"  # admission changed its template after pods had started
LACKS = PREFIX + "lacks"  # made for another template, it never had some field that is now declared
REPLACEMENT = PREFIX + "replacement"  # how many were made for the same template before it
SWAPS = PREFIX + "swaps"  # uid of the drained ReplicaSet whose place it takes
ISSUED_REVISION = PREFIX + "revision"  # a copy, from which a damaged annotation is restored
STABLE = PREFIX + "stable"  # counts completed rollouts: the highest marks the stable revision

ROLLOUT_OF = PREFIX + "rollout-of"  # the revision that the next five speak of
STEPS_DONE = PREFIX + "steps-done"
HELD_SINCE = PREFIX + "held-since"  # Unix time in milliseconds
FULLY_PROMOTED = PREFIX + "fully-promoted"
ABORTED = PREFIX + "aborted"
RETRIES = PREFIX + "retries"
ORDER = PREFIX + "order"  # a promote, abort or retry that the controller has yet to carry out

ROLLOUT_RECORDS = frozenset((ROLLOUT_OF, STEPS_DONE, HELD_SINCE, FULLY_PROMOTED, ABORTED, RETRIES, ORDER))
RECORDS = ROLLOUT_RECORDS | {RECORD, FIRST_SEEN, ALTERED, LACKS, REPLACEMENT, SWAPS, ISSUED_REVISION, STABLE}
