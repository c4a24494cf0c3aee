# Stored by 726fe1e. Written by `make fixtures`.
savedAt: '2026-12-25T13:06:56Z'
summary: {revision: 2, state: pending, awaits: null, paused: false, aborted: false, replicas: {desired: 4, available: 4, updatedAvailable: 1}, step: {number: 1, of: 3, newPods: 1, heldSince: '2026-12-25T13:06:30Z', endsAt: null}, deadline: null}
deployment:
  kind: Deployment
  apiVersion: apps/v1
  metadata:
    name: order-promote-native
    uid: e1de6d5c-bae6-48d4-a9ea-dfe91ef8358f
    generation: 3
    annotations:
      deployment.kubernetes.io/revision: '2'
      rollwright.dev/steps: '[{"partition": 3}, {"partition": 2}, {"partition": 1}]'
    managedFields:
    - {manager: tests, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:29Z', fieldsType: FieldsV1, fieldsV1: {'f:metadata': {'f:annotations': {'f:rollwright.dev/steps': {}}}, 'f:spec': {'f:progressDeadlineSeconds': {}, 'f:replicas': {}, 'f:revisionHistoryLimit': {}, 'f:selector': {}, 'f:strategy': {'f:rollingUpdate': {.: {}, 'f:maxSurge': {}, 'f:maxUnavailable': {}}, 'f:type': {}}, 'f:template': {'f:metadata': {'f:labels': {.: {}, 'f:app': {}}}, 'f:spec': {'f:containers': {'k:{"name":"app"}': {.: {}, 'f:image': {}, 'f:imagePullPolicy': {}, 'f:name': {}, 'f:resources': {}, 'f:terminationMessagePath': {}, 'f:terminationMessagePolicy': {}}}, 'f:dnsPolicy': {}, 'f:restartPolicy': {}, 'f:schedulerName': {}, 'f:securityContext': {}, 'f:terminationGracePeriodSeconds': {}}}}}}
    - {manager: rollwright, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:37Z', fieldsType: FieldsV1, fieldsV1: {'f:metadata': {'f:annotations': {.: {}, 'f:deployment.kubernetes.io/revision': {}}}, 'f:status': {'f:availableReplicas': {}, 'f:conditions': {.: {}, 'k:{"type":"Available"}': {.: {}, 'f:lastTransitionTime': {}, 'f:lastUpdateTime': {}, 'f:message': {}, 'f:reason': {}, 'f:status': {}, 'f:type': {}}, 'k:{"type":"Progressing"}': {.: {}, 'f:lastTransitionTime': {}, 'f:lastUpdateTime': {}, 'f:message': {}, 'f:reason': {}, 'f:status': {}, 'f:type': {}}}, 'f:observedGeneration': {}, 'f:readyReplicas': {}, 'f:replicas': {}, 'f:updatedReplicas': {}}}, subresource: status}
  spec:
    replicas: 4
    selector: {matchLabels: {app: order-promote-native}}
    template: {metadata: {labels: {app: order-promote-native}}, spec: {containers: [{name: app, image: 'app:v2', resources: {}, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File, imagePullPolicy: IfNotPresent}], restartPolicy: Always, terminationGracePeriodSeconds: 30, dnsPolicy: ClusterFirst, securityContext: {}, schedulerName: default-scheduler}}
    strategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 0, maxSurge: 1}}
    revisionHistoryLimit: 10
    progressDeadlineSeconds: 600
  status:
    observedGeneration: 3
    replicas: 4
    updatedReplicas: 1
    readyReplicas: 4
    availableReplicas: 4
    conditions:
    - type: Available
      status: 'True'
      lastUpdateTime: '2026-12-25T13:06:29Z'
      lastTransitionTime: '2026-12-25T13:06:29Z'
      reason: MinimumReplicasAvailable
      message: Enough pods are available.
    - type: Progressing
      status: Unknown
      lastUpdateTime: '2026-12-25T13:06:29Z'
      lastTransitionTime: '2026-12-25T13:06:29Z'
      reason: RolloutHeld
      message: 'Revision 2 (order-promote-native-frnbj2fzjf), begun 2026-12-25T13:06:29Z, at best 1 ready and 1 available: at step 1 of 3, 1 of 4 pods are new, and revision 1 stays stable until `rollwright promote`'
replicaSets:
- metadata:
    name: order-promote-native-nrwsffnq7l
    uid: 504a9e45-a18d-4e74-8b8a-786b6f510ae0
    generation: 2
    labels:
      app: order-promote-native
      pod-template-hash: nrwsffnq7l
      rollwright.dev/first-seen: c79d0f7b4328a938490d2cda8742aa0514442665
      rollwright.dev/revision: '1'
      rollwright.dev/stable: '1'
      rollwright.dev/template: c79d0f7b4328a938490d2cda8742aa0514442665
    annotations:
      deployment.kubernetes.io/desired-replicas: '4'
      deployment.kubernetes.io/max-replicas: '5'
      deployment.kubernetes.io/revision: '1'
      rollwright.dev/steps: '[{"partition": 3}, {"partition": 2}, {"partition": 1}]'
    ownerReferences:
    - {apiVersion: apps/v1, kind: Deployment, name: order-promote-native, uid: e1de6d5c-bae6-48d4-a9ea-dfe91ef8358f, controller: true, blockOwnerDeletion: true}
    managedFields:
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:29Z', fieldsType: FieldsV1, fieldsV1: {'f:status': {'f:availableReplicas': {}, 'f:fullyLabeledReplicas': {}, 'f:observedGeneration': {}, 'f:readyReplicas': {}, 'f:replicas': {}}}, subresource: status}
    - {manager: rollwright, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:29Z', fieldsType: FieldsV1, fieldsV1: {'f:metadata': {'f:annotations': {.: {}, 'f:deployment.kubernetes.io/desired-replicas': {}, 'f:deployment.kubernetes.io/max-replicas': {}, 'f:deployment.kubernetes.io/revision': {}, 'f:rollwright.dev/steps': {}}, 'f:labels': {.: {}, 'f:app': {}, 'f:pod-template-hash': {}, 'f:rollwright.dev/first-seen': {}, 'f:rollwright.dev/revision': {}, 'f:rollwright.dev/stable': {}, 'f:rollwright.dev/template': {}}, 'f:ownerReferences': {.: {}, 'k:{"uid":"e1de6d5c-bae6-48d4-a9ea-dfe91ef8358f"}': {}}}, 'f:spec': {'f:replicas': {}, 'f:selector': {}, 'f:template': {'f:metadata': {'f:labels': {.: {}, 'f:app': {}, 'f:pod-template-hash': {}}}, 'f:spec': {'f:containers': {'k:{"name":"app"}': {.: {}, 'f:image': {}, 'f:imagePullPolicy': {}, 'f:name': {}, 'f:resources': {}, 'f:terminationMessagePath': {}, 'f:terminationMessagePolicy': {}}}, 'f:dnsPolicy': {}, 'f:restartPolicy': {}, 'f:schedulerName': {}, 'f:securityContext': {}, 'f:terminationGracePeriodSeconds': {}}}}}}
  spec:
    replicas: 3
    selector: {matchLabels: {app: order-promote-native, pod-template-hash: nrwsffnq7l}}
    template: {metadata: {labels: {app: order-promote-native, pod-template-hash: nrwsffnq7l}}, spec: {containers: [{name: app, image: 'app:v1', resources: {}, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File, imagePullPolicy: IfNotPresent}], restartPolicy: Always, terminationGracePeriodSeconds: 30, dnsPolicy: ClusterFirst, securityContext: {}, schedulerName: default-scheduler}}
- metadata:
    name: order-promote-native-frnbj2fzjf
    uid: ea3dcd8c-f6a9-49cb-aedc-30f2ec77bd86
    generation: 1
    labels:
      app: order-promote-native
      pod-template-hash: frnbj2fzjf
      rollwright.dev/first-seen: 5d2e160a0787f5a1c7ac83ba21fbc61e8733c39d
      rollwright.dev/held-since: '1798203989517'
      rollwright.dev/order: promote.2.0
      rollwright.dev/revision: '2'
      rollwright.dev/rollout-of: '2'
      rollwright.dev/template: 5d2e160a0787f5a1c7ac83ba21fbc61e8733c39d
    annotations:
      deployment.kubernetes.io/desired-replicas: '4'
      deployment.kubernetes.io/max-replicas: '5'
      deployment.kubernetes.io/revision: '2'
      rollwright.dev/steps: '[{"partition": 3}, {"partition": 2}, {"partition": 1}]'
    ownerReferences:
    - {apiVersion: apps/v1, kind: Deployment, name: order-promote-native, uid: e1de6d5c-bae6-48d4-a9ea-dfe91ef8358f, controller: true, blockOwnerDeletion: true}
    managedFields:
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:29Z', fieldsType: FieldsV1, fieldsV1: {'f:status': {'f:availableReplicas': {}, 'f:fullyLabeledReplicas': {}, 'f:observedGeneration': {}, 'f:readyReplicas': {}, 'f:replicas': {}}}, subresource: status}
    - {manager: rollwright, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:49Z', fieldsType: FieldsV1, fieldsV1: {'f:metadata': {'f:annotations': {.: {}, 'f:deployment.kubernetes.io/desired-replicas': {}, 'f:deployment.kubernetes.io/max-replicas': {}, 'f:deployment.kubernetes.io/revision': {}, 'f:rollwright.dev/steps': {}}, 'f:labels': {.: {}, 'f:app': {}, 'f:pod-template-hash': {}, 'f:rollwright.dev/first-seen': {}, 'f:rollwright.dev/held-since': {}, 'f:rollwright.dev/order': {}, 'f:rollwright.dev/revision': {}, 'f:rollwright.dev/rollout-of': {}, 'f:rollwright.dev/template': {}}, 'f:ownerReferences': {.: {}, 'k:{"uid":"e1de6d5c-bae6-48d4-a9ea-dfe91ef8358f"}': {}}}, 'f:spec': {'f:replicas': {}, 'f:selector': {}, 'f:template': {'f:metadata': {'f:labels': {.: {}, 'f:app': {}, 'f:pod-template-hash': {}}}, 'f:spec': {'f:containers': {'k:{"name":"app"}': {.: {}, 'f:image': {}, 'f:imagePullPolicy': {}, 'f:name': {}, 'f:resources': {}, 'f:terminationMessagePath': {}, 'f:terminationMessagePolicy': {}}}, 'f:dnsPolicy': {}, 'f:restartPolicy': {}, 'f:schedulerName': {}, 'f:securityContext': {}, 'f:terminationGracePeriodSeconds': {}}}}}}
  spec:
    replicas: 1
    selector: {matchLabels: {app: order-promote-native, pod-template-hash: frnbj2fzjf}}
    template: {metadata: {labels: {app: order-promote-native, pod-template-hash: frnbj2fzjf}}, spec: {containers: [{name: app, image: 'app:v2', resources: {}, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File, imagePullPolicy: IfNotPresent}], restartPolicy: Always, terminationGracePeriodSeconds: 30, dnsPolicy: ClusterFirst, securityContext: {}, schedulerName: default-scheduler}}
