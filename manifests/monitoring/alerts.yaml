# A Prometheus rule file. For the Prometheus Operator, this is the `spec` of a PrometheusRule.
groups:
  - name: rollwright
    rules:
      - alert: RollwrightNoLeader
        expr: max by (lease) (rollwright_leader) == 0 or absent(rollwright_leader)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No instance of rollwright is in charge, so nothing is rolled out or scaled.
          description: >-
            Check that rollwright runs and is scraped. A standby logs who holds the Lease that it waits for.

      # Aggregate `instance` away, so that a change of leader does not make a new alert.
      - alert: RollwrightRolloutStalled
        expr: max by (deployment_namespace, deployment, kind) (rollwright_release_phase{phase="failed"})
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: >-
            The rollout of {{ $labels.deployment_namespace }}/{{ $labels.deployment }} has failed or was aborted.
          description: >-
            Run `rollwright status
            {{ if eq $labels.kind "native" }}deploy{{ else }}rwd{{ end }}/{{ $labels.deployment }}
            -n {{ $labels.deployment_namespace }}` for the cause. The runbook has the ways out.

      - alert: RollwrightManyRolloutsStalled
        expr: sum by (kind) (rollwright_releases_omitted{phase="failed"}) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Failed Deployments of the {{ $labels.kind }} kind that have no alert of their own: {{ $value }}."
          description: Too many have failed for the metrics to name them all. Run `rollwright list -A`.

      # The wait is read from the release, not timed with `for`, so that no restart sets it back.
      - alert: RollwrightPromotionOverdue
        expr: >-
          time() - max by (deployment_namespace, deployment, kind) (rollwright_release_phase_start_time_seconds) > 4 * 3600
          and on (deployment_namespace, deployment, kind) rollwright_release_phase{awaits="promotion"}
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: >-
            The rollout of {{ $labels.deployment_namespace }}/{{ $labels.deployment }} has waited
            {{ $value | humanizeDuration }} for a promotion.
          description: >-
            Run `rollwright promote
            {{ if eq $labels.kind "native" }}deploy{{ else }}rwd{{ end }}/{{ $labels.deployment }}
            -n {{ $labels.deployment_namespace }}` to go on, or `rollwright abort
            {{ if eq $labels.kind "native" }}deploy{{ else }}rwd{{ end }}/{{ $labels.deployment }}
            -n {{ $labels.deployment_namespace }}` to go back.

      - alert: RollwrightGateHasNoData
        expr: max by (deployment_namespace, deployment, kind, gate) (rollwright_gate_no_data{dry_run="false"}) == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: >-
            Gate {{ $labels.gate }} of {{ $labels.deployment_namespace }}/{{ $labels.deployment }} has no data.
          description: >-
            Run `rollwright status
            {{ if eq $labels.kind "native" }}deploy{{ else }}rwd{{ end }}/{{ $labels.deployment }}
            -n {{ $labels.deployment_namespace }}` for the cause, and for when the gate's timeout rolls the
            release back.

      - alert: RollwrightStandingBy
        expr: max(rollwright_native_standing_by) == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: rollwright runs with --native, but leaves apps/v1 Deployments to the built-in controller.
          description: Turn the built-in Deployment controller off, or drop --native.

      - alert: RollwrightRepeatedCollisions
        expr: sum(increase(rollwright_collisions_total[1h])) > 2.5
        labels:
          severity: warning
        annotations:
          summary: The names of new ReplicaSets keep turning out to be taken.
          description: >-
            Something else creates, relabels or releases ReplicaSets. Look for events with the reason
            ReplicaSetCollision.
