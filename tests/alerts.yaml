# For `promtool test rules`: see `make alerts`. Samples are a minute apart.
rule_files: [../manifests/monitoring/alerts.yaml]
tests:
  - name: A short gap between leaders is no alert, and a long one is
    interval: 1m
    input_series:
      - {series: 'rollwright_leader{lease="rollwright", instance="a"}', values: 1 0x30}
      - {series: 'rollwright_leader{lease="rollwright", instance="b"}', values: 0x2 1x7 0x20}
    alert_rule_test:
      - {alertname: RollwrightNoLeader, eval_time: 2m}
      - {alertname: RollwrightNoLeader, eval_time: 10m}
      - alertname: RollwrightNoLeader
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: critical, lease: rollwright}
            exp_annotations: &no-leader
              summary: No instance of rollwright is in charge, so nothing is rolled out or scaled.
              description: >-
                Check that rollwright runs and is scraped. A standby logs who holds the Lease that it waits for.

  - name: No instance at all is no leader
    interval: 1m
    alert_rule_test:
      - alertname: RollwrightNoLeader
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: *no-leader

  - name: Each failed rollout is stalled, across a change of leader, and a slow one is not
    interval: 1m
    input_series:
      - series: 'rollwright_release_phase{deployment_namespace="shop", deployment="web", kind="custom", phase="failed", instance="a"}'
        values: _x10 1x2 stale
      - series: 'rollwright_release_phase{deployment_namespace="shop", deployment="web", kind="custom", phase="failed", instance="b"}'
        values: _x13 1x6 stale
      - series: 'rollwright_release_phase{deployment_namespace="shop", deployment="web", kind="native", phase="failed"}'
        values: _x10 1x9 stale
      - series: 'rollwright_release_phase{deployment_namespace="shop", deployment="slow", kind="native", phase="progressing"}'
        values: 1x30
    alert_rule_test:
      - {alertname: RollwrightRolloutStalled, eval_time: 12m}
      - alertname: RollwrightRolloutStalled
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, kind: custom, deployment_namespace: shop, deployment: web}
            exp_annotations:
              summary: The rollout of shop/web has failed or was aborted.
              description: Run `rollwright status rwd/web -n shop` for the cause. The runbook has the ways out.
          - exp_labels: {severity: warning, kind: native, deployment_namespace: shop, deployment: web}
            exp_annotations:
              summary: The rollout of shop/web has failed or was aborted.
              description: Run `rollwright status deploy/web -n shop` for the cause. The runbook has the ways out.
      - {alertname: RollwrightRolloutStalled, eval_time: 21m}

  - name: Failures beyond the cap are an alert, and holds beyond it are not
    interval: 1m
    input_series:
      - {series: 'rollwright_releases_omitted{kind="custom", phase="failed"}', values: 0x9 2x20}
      - {series: 'rollwright_releases_omitted{kind="native", phase="holding"}', values: 3x30}
    alert_rule_test:
      - {alertname: RollwrightManyRolloutsStalled, eval_time: 12m}
      - alertname: RollwrightManyRolloutsStalled
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, kind: custom}
            exp_annotations:
              summary: "Failed Deployments of the custom kind that have no alert of their own: 2."
              description: Too many have failed for the metrics to name them all. Run `rollwright list -A`.

  - name: Four hours at one manual step is an alert, and a partition or a timed step is not
    interval: 1m
    input_series:
      - series: 'rollwright_release_phase{deployment_namespace="shop", deployment="web", kind="custom", phase="holding", awaits="promotion"}'
        values: 1x300
      - series: 'rollwright_release_phase_start_time_seconds{deployment_namespace="shop", deployment="web", kind="custom"}'
        values: 0x300
      - series: 'rollwright_release_phase{deployment_namespace="shop", deployment="promoted", kind="custom", phase="holding", awaits="promotion"}'
        values: 1x300
      - series: 'rollwright_release_phase_start_time_seconds{deployment_namespace="shop", deployment="promoted", kind="custom"}'
        values: 0x119 7200x180
      - series: 'rollwright_release_phase{deployment_namespace="shop", deployment="split", kind="custom", phase="holding", awaits="partition"}'
        values: 1x300
      - series: 'rollwright_release_phase_start_time_seconds{deployment_namespace="shop", deployment="split", kind="custom"}'
        values: 0x300
      - series: 'rollwright_release_phase{deployment_namespace="shop", deployment="timed", kind="custom", phase="holding", awaits="time"}'
        values: 1x300
      - series: 'rollwright_release_phase_start_time_seconds{deployment_namespace="shop", deployment="timed", kind="custom"}'
        values: 0x300
    alert_rule_test:
      - {alertname: RollwrightPromotionOverdue, eval_time: 239m}
      - alertname: RollwrightPromotionOverdue
        eval_time: 245m
        exp_alerts:
          - exp_labels: {severity: warning, kind: custom, deployment_namespace: shop, deployment: web}
            exp_annotations:
              summary: The rollout of shop/web has waited 4h 5m 0s for a promotion.
              description: >-
                Run `rollwright promote rwd/web -n shop` to go on, or `rollwright abort rwd/web -n shop` to go back.

  - name: Standing by is an alert only once a handover should be over
    interval: 1m
    input_series:
      - {series: 'rollwright_native_standing_by{instance="leader"}', values: 1x30}
      - {series: 'rollwright_native_standing_by{instance="standby"}', values: 0x30}
    alert_rule_test:
      - {alertname: RollwrightStandingBy, eval_time: 10m}
      - alertname: RollwrightStandingBy
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: rollwright runs with --native, but leaves apps/v1 Deployments to the built-in controller.
              description: Turn the built-in Deployment controller off, or drop --native.

  - name: The third collision in an hour is an alert, across a restart
    interval: 1m
    input_series:
      - {series: rollwright_collisions_total, values: 0x69 2x9 0x9 1x90}
    alert_rule_test:
      - {alertname: RollwrightRepeatedCollisions, eval_time: 85m}
      - alertname: RollwrightRepeatedCollisions
        eval_time: 95m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The names of new ReplicaSets keep turning out to be taken.
              description: >-
                Something else creates, relabels or releases ReplicaSets. Look for events with the reason
                ReplicaSetCollision.
      - {alertname: RollwrightRepeatedCollisions, eval_time: 170m}

  - name: A gate that lacks data for five minutes is an alert, and a short outage or a dry run is not
    interval: 1m
    input_series:
      - series: 'rollwright_gate_no_data{deployment_namespace="shop", deployment="web", kind="custom", gate="errors", dry_run="false"}'
        values: 1x3 0x5 1x10
      - series: 'rollwright_gate_no_data{deployment_namespace="shop", deployment="web", kind="custom", gate="trial", dry_run="true"}'
        values: 1x20
    alert_rule_test:
      - {alertname: RollwrightGateHasNoData, eval_time: 8m}
      - alertname: RollwrightGateHasNoData
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, kind: custom, deployment_namespace: shop, deployment: web, gate: errors}
            exp_annotations:
              summary: Gate errors of shop/web has no data.
              description: >-
                Run `rollwright status rwd/web -n shop` for the cause, and for when the gate's timeout rolls the
                release back.
