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
RESTARTED_AT = "kubectl.kubernetes.io/restartedAt"  # on the pod template

# The rollout policy. Any other annotation of a Deployment under this prefix is reported as a mistake.
PREFIX = "rollwright.dev/"
PARTITION = PREFIX + "partition"
STEPS = PREFIX + "steps"
AUTO_ROLLBACK = PREFIX + "auto-rollback"
FAIL_FAST = PREFIX + "fail-fast"
ROLLBACK_WINDOW = PREFIX + "rollback-window"

# Annotations that the controller keeps. Not under PREFIX, where older controllers take them for a policy.
STATE_PREFIX = "state.rollwright.dev/"
RELEASE = STATE_PREFIX + "release"
REQUEST = STATE_PREFIX + "request"  # on a Deployment: the command that declared its template
COMMAND_NOTE = STATE_PREFIX + "command"  # on a ReplicaSet: who gave the command that waits there, and why
CONFIG = STATE_PREFIX + "config"  # on a ReplicaSet: the configuration that its pods were started with

# These are never copied between a Deployment and its ReplicaSets.
NOT_COPIED = frozenset(
    (REVISION, REVISION_HISTORY, DESIRED_REPLICAS, MAX_REPLICAS, ROLLBACK_TO, LAST_APPLIED)
).union((RELEASE, REQUEST, COMMAND_NOTE, CONFIG))

# Annotations of a ReplicaSet's template: the digest of each tracked object, and the name of its copy.
CONFIG_MAPS_STAMP = STATE_PREFIX + "config-maps"
SECRETS_STAMP = STATE_PREFIX + "secrets"
COPY_FOR = PREFIX + "copy-for"  # a label of a ConfigMap's copy, whose value names its Deployment
COPY_SOURCE = STATE_PREFIX + "source"  # an annotation of that copy, such as `configmap/app`

GATE = PREFIX + "gate"  # a label of the Job that a gate has made

# A label of the Services and the route that we generate, whose value names their Deployment. On a
# ReplicaSet it says that there are such objects. As a finalizer it says that a route must be put back.
TRAFFIC = PREFIX + "traffic"
TRAFFIC_RECORD = STATE_PREFIX + "traffic"  # an annotation of the stable Service
OWNERS_WEIGHTS = STATE_PREFIX + "weights"  # an annotation of a route, while it is split

# Labels of a ReplicaSet. `kubectl rollout undo` would copy annotations onto the Deployment.
TEMPLATE_DIGEST = PREFIX + "template"  # of the declared template that it stands for
FIRST_SEEN = PREFIX + "first-seen"  # digest of its stored template, before anyone altered it
ALTERED = PREFIX + "altered"  # admission changed its template after pods had started
LACKS = PREFIX + "lacks"  # it was made for another template, and never had a field that is now declared
REPLACEMENT = PREFIX + "replacement"  # how many were made for the same template before it
SWAPS = PREFIX + "swaps"  # uid of the drained ReplicaSet whose place it takes
ISSUED_REVISION = PREFIX + "revision"  # a copy, from which a damaged annotation is restored
STABLE = PREFIX + "stable"  # counts finished rollouts, and the highest marks the stable revision
FENCE = PREFIX + "fence"  # raised to keep a write that got no answer from landing later

ROLLOUT_OF = PREFIX + "rollout-of"  # the revision that the next five are about
STEPS_DONE = PREFIX + "steps-done"
HELD_SINCE = PREFIX + "held-since"  # Unix time in milliseconds
FULLY_PROMOTED = PREFIX + "fully-promoted"
ABORTED = PREFIX + "aborted"
RETRIES = PREFIX + "retries"
COMMAND = PREFIX + "order"  # a promote, abort or retry that the controller has yet to carry out

RELEASE_LABELS = frozenset((ROLLOUT_OF, STEPS_DONE, HELD_SINCE, FULLY_PROMOTED, ABORTED, RETRIES, COMMAND))
OWN_LABELS = RELEASE_LABELS.union(
    (TEMPLATE_DIGEST, FIRST_SEEN, ALTERED, LACKS, REPLACEMENT, SWAPS, ISSUED_REVISION, STABLE, FENCE, TRAFFIC)
)
