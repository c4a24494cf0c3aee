# Stored by 726fe1e. Written by `make fixtures`.
savedAt: '2026-12-25T13:06:56Z'
summary: {revision: 2, state: pending, awaits: null, paused: false, aborted: false, replicas: {desired: 4, available: 4, updatedAvailable: 1}, step: {number: 1, of: 3, newPods: 1, heldSince: '2026-12-25T13:06:31Z', endsAt: null}, deadline: null}
deployment:
  apiVersion: rollwright.dev/v1alpha1
  kind: Deployment
  metadata:
    generation: 3
    managedFields:
    - {apiVersion: rollwright.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: {'f:spec': {.: {}, 'f:progressDeadlineSeconds': {}, 'f:replicas': {}, 'f:revisionHistoryLimit': {}, 'f:rollout': {.: {}, 'f:steps': {}}, 'f:selector': {}, 'f:strategy': {.: {}, 'f:rollingUpdate': {.: {}, 'f:maxSurge': {}, 'f:maxUnavailable': {}}, 'f:type': {}}, 'f:template': {.: {}, 'f:metadata': {.: {}, 'f:labels': {.: {}, 'f:app': {}}}, 'f:spec': {.: {}, 'f:containers': {.: {}, 'k:{"name":"app"}': {.: {}, 'f:image': {}, 'f:name': {}}}}}}}, manager: tests, operation: Update, time: '2026-12-25T13:06:30Z'}
    - {apiVersion: rollwright.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: {'f:status': {'f:availableReplicas': {}, 'f:conditions': {.: {}, 'k:{"type":"Available"}': {.: {}, 'f:lastTransitionTime': {}, 'f:lastUpdateTime': {}, 'f:message': {}, 'f:reason': {}, 'f:status': {}, 'f:type': {}}, 'k:{"type":"Progressing"}': {.: {}, 'f:lastTransitionTime': {}, 'f:lastUpdateTime': {}, 'f:message': {}, 'f:reason': {}, 'f:status': {}, 'f:type': {}}, 'k:{"type":"Reconciling"}': {.: {}, 'f:lastTransitionTime': {}, 'f:lastUpdateTime': {}, 'f:message': {}, 'f:reason': {}, 'f:status': {}, 'f:type': {}}}, 'f:observedGeneration': {}, 'f:readyReplicas': {}, 'f:replicas': {}, 'f:revision': {}, 'f:selector': {}, 'f:unavailableReplicas': {}, 'f:updatedReplicas': {}}}, manager: rollwright, operation: Update, subresource: status, time: '2026-12-25T13:06:38Z'}
    name: order-promote-custom
    uid: a66ee87b-ac2a-4a86-bcd2-220cb90d4c64
  spec:
    progressDeadlineSeconds: 600
    replicas: 4
    revisionHistoryLimit: 10
    rollout: {steps: [{partition: 3}, {partition: 2}, {partition: 1}]}
    selector: {matchLabels: {app: order-promote-custom}}
    strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}, type: RollingUpdate}
    template: {metadata: {labels: {app: order-promote-custom}}, spec: {containers: [{image: 'app:v2', name: app}]}}
  status:
    availableReplicas: 4
    conditions:
    - lastTransitionTime: '2026-12-25T13:06:30Z'
      lastUpdateTime: '2026-12-25T13:06:30Z'
      message: Enough pods are available.
      reason: MinimumReplicasAvailable
      status: 'True'
      type: Available
    - lastTransitionTime: '2026-12-25T13:06:30Z'
      lastUpdateTime: '2026-12-25T13:06:30Z'
      message: 'Revision 2 (order-promote-custom-9gwwzd4sst), begun 2026-12-25T13:06:30Z, at best 1 ready and 1 available: at step 1 of 3, 1 of 4 pods are new, and revision 1 stays stable until `rollwright promote`'
      reason: RolloutHeld
      status: Unknown
      type: Progressing
    - lastTransitionTime: '2026-12-25T13:06:30Z'
      lastUpdateTime: '2026-12-25T13:06:30Z'
      message: 'Revision 2 (order-promote-custom-9gwwzd4sst), begun 2026-12-25T13:06:30Z, at best 1 ready and 1 available: at step 1 of 3, 1 of 4 pods are new, and revision 1 stays stable until `rollwright promote`'
      reason: RolloutHeld
      status: 'True'
      type: Reconciling
    observedGeneration: 3
    readyReplicas: 4
    replicas: 4
    revision: '2'
    selector: app=order-promote-custom
    unavailableReplicas: 0
    updatedReplicas: 1
replicaSets:
- metadata:
    name: order-promote-custom-b5qhfqh9rg
    uid: 2194aa98-cf03-46a2-962e-30d4dc4563be
    generation: 2
    labels:
      app: order-promote-custom
      pod-template-hash: b5qhfqh9rg
      rollwright.dev/first-seen: a3bc4f4373f0b3db0188b2014ce9d2101d5174a2
      rollwright.dev/revision: '1'
      rollwright.dev/stable: '1'
      rollwright.dev/template: a3bc4f4373f0b3db0188b2014ce9d2101d5174a2
    annotations:
      deployment.kubernetes.io/desired-replicas: '4'
      deployment.kubernetes.io/max-replicas: '5'
      deployment.kubernetes.io/revision: '1'
    ownerReferences:
    - {apiVersion: rollwright.dev/v1alpha1, kind: Deployment, name: order-promote-custom, uid: a66ee87b-ac2a-4a86-bcd2-220cb90d4c64, controller: true, blockOwnerDeletion: true}
    managedFields:
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:30Z', fieldsType: FieldsV1, fieldsV1: {'f:status': {'f:availableReplicas': {}, 'f:fullyLabeledReplicas': {}, 'f:observedGeneration': {}, 'f:readyReplicas': {}, 'f:replicas': {}}}, subresource: status}
    - {manager: rollwright, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:30Z', fieldsType: FieldsV1, fieldsV1: {'f:metadata': {'f:annotations': {.: {}, 'f:deployment.kubernetes.io/desired-replicas': {}, 'f:deployment.kubernetes.io/max-replicas': {}, 'f:deployment.kubernetes.io/revision': {}}, 'f:labels': {.: {}, 'f:app': {}, 'f:pod-template-hash': {}, 'f:rollwright.dev/first-seen': {}, 'f:rollwright.dev/revision': {}, 'f:rollwright.dev/stable': {}, 'f:rollwright.dev/template': {}}, 'f:ownerReferences': {.: {}, 'k:{"uid":"a66ee87b-ac2a-4a86-bcd2-220cb90d4c64"}': {}}}, 'f:spec': {'f:replicas': {}, 'f:selector': {}, 'f:template': {'f:metadata': {'f:labels': {.: {}, 'f:app': {}, 'f:pod-template-hash': {}}}, 'f:spec': {'f:containers': {'k:{"name":"app"}': {.: {}, 'f:image': {}, 'f:imagePullPolicy': {}, 'f:name': {}, 'f:resources': {}, 'f:terminationMessagePath': {}, 'f:terminationMessagePolicy': {}}}, 'f:dnsPolicy': {}, 'f:restartPolicy': {}, 'f:schedulerName': {}, 'f:securityContext': {}, 'f:terminationGracePeriodSeconds': {}}}}}}
  spec:
    replicas: 3
    selector: {matchLabels: {app: order-promote-custom, pod-template-hash: b5qhfqh9rg}}
    template: {metadata: {labels: {app: order-promote-custom, pod-template-hash: b5qhfqh9rg}}, spec: {containers: [{name: app, image: 'app:v1', resources: {}, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File, imagePullPolicy: IfNotPresent}], restartPolicy: Always, terminationGracePeriodSeconds: 30, dnsPolicy: ClusterFirst, securityContext: {}, schedulerName: default-scheduler}}
- metadata:
    name: order-promote-custom-9gwwzd4sst
    uid: 8d601779-98b5-4eea-a75c-221099975b9c
    generation: 1
    labels:
      app: order-promote-custom
      pod-template-hash: 9gwwzd4sst
      rollwright.dev/first-seen: 2da29f082b4e0ede80bdbc034008f5b8b6058350
      rollwright.dev/held-since: '1798203990769'
      rollwright.dev/order: promote.2.0
      rollwright.dev/revision: '2'
      rollwright.dev/rollout-of: '2'
      rollwright.dev/template: 2da29f082b4e0ede80bdbc034008f5b8b6058350
    annotations:
      deployment.kubernetes.io/desired-replicas: '4'
      deployment.kubernetes.io/max-replicas: '5'
      deployment.kubernetes.io/revision: '2'
    ownerReferences:
    - {apiVersion: rollwright.dev/v1alpha1, kind: Deployment, name: order-promote-custom, uid: a66ee87b-ac2a-4a86-bcd2-220cb90d4c64, controller: true, blockOwnerDeletion: true}
    managedFields:
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:30Z', fieldsType: FieldsV1, fieldsV1: {'f:status': {'f:availableReplicas': {}, 'f:fullyLabeledReplicas': {}, 'f:observedGeneration': {}, 'f:readyReplicas': {}, 'f:replicas': {}}}, subresource: status}
    - {manager: rollwright, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:49Z', fieldsType: FieldsV1, fieldsV1: {'f:metadata': {'f:annotations': {.: {}, 'f:deployment.kubernetes.io/desired-replicas': {}, 'f:deployment.kubernetes.io/max-replicas': {}, 'f:deployment.kubernetes.io/revision': {}}, 'f:labels': {.: {}, 'f:app': {}, 'f:pod-template-hash': {}, 'f:rollwright.dev/first-seen': {}, 'f:rollwright.dev/held-since': {}, 'f:rollwright.dev/order': {}, 'f:rollwright.dev/revision': {}, 'f:rollwright.dev/rollout-of': {}, 'f:rollwright.dev/template': {}}, 'f:ownerReferences': {.: {}, 'k:{"uid":"a66ee87b-ac2a-4a86-bcd2-220cb90d4c64"}': {}}}, 'f:spec': {'f:replicas': {}, 'f:selector': {}, 'f:template': {'f:metadata': {'f:labels': {.: {}, 'f:app': {}, 'f:pod-template-hash': {}}}, 'f:spec': {'f:containers': {'k:{"name":"app"}': {.: {}, 'f:image': {}, 'f:imagePullPolicy': {}, 'f:name': {}, 'f:resources': {}, 'f:terminationMessagePath': {}, 'f:terminationMessagePolicy': {}}}, 'f:dnsPolicy': {}, 'f:restartPolicy': {}, 'f:schedulerName': {}, 'f:securityContext': {}, 'f:terminationGracePeriodSeconds': {}}}}}}
  spec:
    replicas: 1
    selector: {matchLabels: {app: order-promote-custom, pod-template-hash: 9gwwzd4sst}}
    template: {metadata: {labels: {app: order-promote-custom, pod-template-hash: 9gwwzd4sst}}, spec: {containers: [{name: app, image: 'app:v2', resources: {}, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File, imagePullPolicy: IfNotPresent}], restartPolicy: Always, terminationGracePeriodSeconds: 30, dnsPolicy: ClusterFirst, securityContext: {}, schedulerName: default-scheduler}}
