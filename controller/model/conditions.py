"""The condition reasons that rollwright both writes and reads back. Clients rely on them too."""

# Of Progressing.
FINISHED = "NewReplicaSetAvailable"
TIMED_OUT = "ProgressDeadlineExceeded"  # the one reason that kubectl, Argo CD and Flux all take for failure
PAUSED = "DeploymentPaused"
RESUMED = "DeploymentResumed"
AWAITING_MIGRATION = "AwaitingMigration"
HELD = "RolloutHeld"
CREATE_ERROR = "ReplicaSetCreateError"

# Of ReplicaFailure.
INVALID_POLICY = "InvalidRolloutPolicy"
POLICY_MISSING = "RolloutPolicyMissing"
POLICIES_UNREADABLE = "RolloutPoliciesUnreadable"
POLICY_PROBLEMS = INVALID_POLICY, POLICY_MISSING, POLICIES_UNREADABLE
ENDPOINT_UNAVAILABLE = "EndpointUnavailable"  # also of POLICY_WARNING
SERVICE_UNUSABLE = "ServiceUnusable"
ROUTE_UNUSABLE = "RouteUnusable"
ROUTE_NOT_ACCEPTED = "RouteNotAccepted"
ROUTE_CONTESTED = "RouteContested"
TRAFFIC_REFUSED = "TrafficRefused"
TRAFFIC_PROBLEMS = SERVICE_UNUSABLE, ROUTE_UNUSABLE, ROUTE_NOT_ACCEPTED, ROUTE_CONTESTED, TRAFFIC_REFUSED
CONFIG_MISSING = "ConfigMissing"
CONFIG_UNREADABLE = "ConfigUnreadable"  # also of CONFIG_WARNING

# Of CONFIG_WARNING.
CONFIG_NOT_TRACKED = "ConfigNotTracked"

# Types of condition. They are for what holds up no release, so no deploy tool reads them.
WARNINGS = POLICY_WARNING, CONFIG_WARNING = "PolicyWarning", "ConfigWarning"
