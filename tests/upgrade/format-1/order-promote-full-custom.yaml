# Stored by 726fe1e. Written by `make fixtures`.
savedAt: '2026-12-25T13:06:56Z'
summary: {revision: 2, state: pending, awaits: null, paused: false, aborted: false, replicas: {desired: 4, available: 4, updatedAvailable: 1}, step: {number: 1, of: 3, newPods: 1, heldSince: '2026-12-25T13:06:35Z', endsAt: null}, deadline: null}
deployment:
  apiVersion: rollwright.dev/v1alpha1
  kind: Deployment
  metadata:
    generation: 3
    managedFields:
    - {apiVersion: rollwright.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: {'f:spec': {.: {}, 'f:progressDeadlineSeconds': {}, 'f:replicas': {}, 'f:revisionHistoryLimit': {}, 'f:rollout': {.: {}, 'f:steps': {}}, 'f:selector': {}, 'f:strategy': {.: {}, 'f:rollingUpdate': {.: {}, 'f:maxSurge': {}, 'f:maxUnavailable': {}}, 'f:type': {}}, 'f:template': {.: {}, 'f:metadata': {.: {}, 'f:labels': {.: {}, 'f:app': {}}}, 'f:spec': {.: {}, 'f:containers': {.: {}, 'k:{"name":"app"}': {.: {}, 'f:image': {}, 'f:name': {}}}}}}}, manager: tests, operation: Update, time: '2026-12-25T13:06:34Z'}
    - {apiVersion: rollwright.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: {'f:status': {'f:availableReplicas': {}, 'f:conditions': {.: {}, 'k:{"type":"Available"}': {.: {}, 'f:lastTransitionTime': {}, 'f:lastUpdateTime': {}, 'f:message': {}, 'f:reason': {}, 'f:status': {}, 'f:type': {}}, 'k:{"type":"Progressing"}': {.: {}, 'f:lastTransitionTime': {}, 'f:lastUpdateTime': {}, 'f:message': {}, 'f:reason': {}, 'f:status': {}, 'f:type': {}}, 'k:{"type":"Reconciling"}': {.: {}, 'f:lastTransitionTime': {}, 'f:lastUpdateTime': {}, 'f:message': {}, 'f:reason': {}, 'f:status': {}, 'f:type': {}}}, 'f:observedGeneration': {}, 'f:readyReplicas': {}, 'f:replicas': {}, 'f:revision': {}, 'f:selector': {}, 'f:unavailableReplicas': {}, 'f:updatedReplicas': {}}}, manager: rollwright, operation: Update, subresource: status, time: '2026-12-25T13:06:42Z'}
    name: order-promote-full-custom
    uid: 86309e26-9fb4-49fd-8562-c09c3b8595e3
  spec:
    progressDeadlineSeconds: 600
    replicas: 4
    revisionHistoryLimit: 10
    rollout: {steps: [{partition: 3}, {partition: 2}, {partition: 1}]}
    selector: {matchLabels: {app: order-promote-full-custom}}
    strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}, type: RollingUpdate}
    template: {metadata: {labels: {app: order-promote-full-custom}}, spec: {containers: [{image: 'app:v2', name: app}]}}
  status:
    availableReplicas: 4
    conditions:
    - lastTransitionTime: '2026-12-25T13:06:34Z'
      lastUpdateTime: '2026-12-25T13:06:34Z'
      message: Enough pods are available.
      reason: MinimumReplicasAvailable
      status: 'True'
      type: Available
    - lastTransitionTime: '2026-12-25T13:06:34Z'
      lastUpdateTime: '2026-12-25T13:06:34Z'
      message: 'Revision 2 (order-promote-full-custom-bz9szn7pzp), begun 2026-12-25T13:06:34Z, at best 1 ready and 1 available: at step 1 of 3, 1 of 4 pods are new, and revision 1 stays stable until `rollwright promote`'
      reason: RolloutHeld
      status: Unknown
      type: Progressing
    - lastTransitionTime: '2026-12-25T13:06:34Z'
      lastUpdateTime: '2026-12-25T13:06:34Z'
      message: 'Revision 2 (order-promote-full-custom-bz9szn7pzp), begun 2026-12-25T13:06:34Z, at best 1 ready and 1 available: at step 1 of 3, 1 of 4 pods are new, and revision 1 stays stable until `rollwright promote`'
      reason: RolloutHeld
      status: 'True'
      type: Reconciling
    observedGeneration: 3
    readyReplicas: 4
    replicas: 4
    revision: '2'
    selector: app=order-promote-full-custom
    unavailableReplicas: 0
    updatedReplicas: 1
replicaSets:
- metadata:
    name: order-promote-full-custom-67825nm226
    uid: 0190a186-e716-413d-b64f-18a2919da74d
    generation: 2
    labels:
      app: order-promote-full-custom
      pod-template-hash: 67825nm226
      rollwright.dev/first-seen: 4ee4a394b4e3993bb278202c96961bb19bc01cfc
      rollwright.dev/revision: '1'
      rollwright.dev/stable: '1'
      rollwright.dev/template: 4ee4a394b4e3993bb278202c96961bb19bc01cfc
    annotations:
      deployment.kubernetes.io/desired-replicas: '4'
      deployment.kubernetes.io/max-replicas: '5'
      deployment.kubernetes.io/revision: '1'
    ownerReferences:
    - {apiVersion: rollwright.dev/v1alpha1, kind: Deployment, name: order-promote-full-custom, uid: 86309e26-9fb4-49fd-8562-c09c3b8595e3, controller: true, blockOwnerDeletion: true}
    managedFields:
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:34Z', fieldsType: FieldsV1, fieldsV1: {'f:status': {'f:availableReplicas': {}, 'f:fullyLabeledReplicas': {}, 'f:observedGeneration': {}, 'f:readyReplicas': {}, 'f:replicas': {}}}, subresource: status}
    - {manager: rollwright, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:34Z', fieldsType: FieldsV1, fieldsV1: {'f:metadata': {'f:annotations': {.: {}, 'f:deployment.kubernetes.io/desired-replicas': {}, 'f:deployment.kubernetes.io/max-replicas': {}, 'f:deployment.kubernetes.io/revision': {}}, 'f:labels': {.: {}, 'f:app': {}, 'f:pod-template-hash': {}, 'f:rollwright.dev/first-seen': {}, 'f:rollwright.dev/revision': {}, 'f:rollwright.dev/stable': {}, 'f:rollwright.dev/template': {}}, 'f:ownerReferences': {.: {}, 'k:{"uid":"86309e26-9fb4-49fd-8562-c09c3b8595e3"}': {}}}, 'f:spec': {'f:replicas': {}, 'f:selector': {}, 'f:template': {'f:metadata': {'f:labels': {.: {}, 'f:app': {}, 'f:pod-template-hash': {}}}, 'f:spec': {'f:containers': {'k:{"name":"app"}': {.: {}, 'f:image': {}, 'f:imagePullPolicy': {}, 'f:name': {}, 'f:resources': {}, 'f:terminationMessagePath': {}, 'f:terminationMessagePolicy': {}}}, 'f:dnsPolicy': {}, 'f:restartPolicy': {}, 'f:schedulerName': {}, 'f:securityContext': {}, 'f:terminationGracePeriodSeconds': {}}}}}}
  spec:
    replicas: 3
    selector: {matchLabels: {app: order-promote-full-custom, pod-template-hash: 67825nm226}}
    template: {metadata: {labels: {app: order-promote-full-custom, pod-template-hash: 67825nm226}}, spec: {containers: [{name: app, image: 'app:v1', resources: {}, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File, imagePullPolicy: IfNotPresent}], restartPolicy: Always, terminationGracePeriodSeconds: 30, dnsPolicy: ClusterFirst, securityContext: {}, schedulerName: default-scheduler}}
- metadata:
    name: order-promote-full-custom-bz9szn7pzp
    uid: f72bc813-17f9-4c65-be0d-82612a8034f2
    generation: 1
    labels:
      app: order-promote-full-custom
      pod-template-hash: bz9szn7pzp
      rollwright.dev/first-seen: 2ceede8747b7e5e32efc18cccfe2a2e7e8ba709b
      rollwright.dev/held-since: '1798203994597'
      rollwright.dev/order: promote-fully.2.0
      rollwright.dev/revision: '2'
      rollwright.dev/rollout-of: '2'
      rollwright.dev/template: 2ceede8747b7e5e32efc18cccfe2a2e7e8ba709b
    annotations:
      deployment.kubernetes.io/desired-replicas: '4'
      deployment.kubernetes.io/max-replicas: '5'
      deployment.kubernetes.io/revision: '2'
    ownerReferences:
    - {apiVersion: rollwright.dev/v1alpha1, kind: Deployment, name: order-promote-full-custom, uid: 86309e26-9fb4-49fd-8562-c09c3b8595e3, controller: true, blockOwnerDeletion: true}
    managedFields:
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:34Z', fieldsType: FieldsV1, fieldsV1: {'f:status': {'f:availableReplicas': {}, 'f:fullyLabeledReplicas': {}, 'f:observedGeneration': {}, 'f:readyReplicas': {}, 'f:replicas': {}}}, subresource: status}
    - {manager: rollwright, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:49Z', fieldsType: FieldsV1, fieldsV1: {'f:metadata': {'f:annotations': {.: {}, 'f:deployment.kubernetes.io/desired-replicas': {}, 'f:deployment.kubernetes.io/max-replicas': {}, 'f:deployment.kubernetes.io/revision': {}}, 'f:labels': {.: {}, 'f:app': {}, 'f:pod-template-hash': {}, 'f:rollwright.dev/first-seen': {}, 'f:rollwright.dev/held-since': {}, 'f:rollwright.dev/order': {}, 'f:rollwright.dev/revision': {}, 'f:rollwright.dev/rollout-of': {}, 'f:rollwright.dev/template': {}}, 'f:ownerReferences': {.: {}, 'k:{"uid":"86309e26-9fb4-49fd-8562-c09c3b8595e3"}': {}}}, 'f:spec': {'f:replicas': {}, 'f:selector': {}, 'f:template': {'f:metadata': {'f:labels': {.: {}, 'f:app': {}, 'f:pod-template-hash': {}}}, 'f:spec': {'f:containers': {'k:{"name":"app"}': {.: {}, 'f:image': {}, 'f:imagePullPolicy': {}, 'f:name': {}, 'f:resources': {}, 'f:terminationMessagePath': {}, 'f:terminationMessagePolicy': {}}}, 'f:dnsPolicy': {}, 'f:restartPolicy': {}, 'f:schedulerName': {}, 'f:securityContext': {}, 'f:terminationGracePeriodSeconds': {}}}}}}
  spec:
    replicas: 1
    selector: {matchLabels: {app: order-promote-full-custom, pod-template-hash: bz9szn7pzp}}
    template: {metadata: {labels: {app: order-promote-full-custom, pod-template-hash: bz9szn7pzp}}, spec: {containers: [{name: app, image: 'app:v2', resources: {}, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File, imagePullPolicy: IfNotPresent}], restartPolicy: Always, terminationGracePeriodSeconds: 30, dnsPolicy: ClusterFirst, securityContext: {}, schedulerName: default-scheduler}}
