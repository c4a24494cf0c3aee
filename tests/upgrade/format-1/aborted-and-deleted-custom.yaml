# Stored by 726fe1e. Written by `make fixtures`.
savedAt: '2026-12-25T13:06:56Z'
summary: {revision: null, state: failed, awaits: null, paused: false, aborted: false, replicas: {desired: 4, available: 4, updatedAvailable: 0}, step: {number: 1, of: 3, newPods: 1, heldSince: null, endsAt: null}, deadline: null}
deployment:
  apiVersion: rollwright.dev/v1alpha1
  kind: Deployment
  metadata:
    generation: 3
    managedFields:
    - {apiVersion: rollwright.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: {'f:spec': {.: {}, 'f:progressDeadlineSeconds': {}, 'f:replicas': {}, 'f:revisionHistoryLimit': {}, 'f:rollout': {.: {}, 'f:steps': {}}, 'f:selector': {}, 'f:strategy': {.: {}, 'f:rollingUpdate': {.: {}, 'f:maxSurge': {}, 'f:maxUnavailable': {}}, 'f:type': {}}, 'f:template': {.: {}, 'f:metadata': {.: {}, 'f:labels': {.: {}, 'f:app': {}}}, 'f:spec': {.: {}, 'f:containers': {.: {}, 'k:{"name":"app"}': {.: {}, 'f:image': {}, 'f:name': {}}}}}}}, manager: tests, operation: Update, time: '2026-12-25T13:06:28Z'}
    - {apiVersion: rollwright.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: {'f:status': {'f:availableReplicas': {}, 'f:conditions': {.: {}, 'k:{"type":"Available"}': {.: {}, 'f:lastTransitionTime': {}, 'f:lastUpdateTime': {}, 'f:message': {}, 'f:reason': {}, 'f:status': {}, 'f:type': {}}, 'k:{"type":"Progressing"}': {.: {}, 'f:lastTransitionTime': {}, 'f:lastUpdateTime': {}, 'f:message': {}, 'f:reason': {}, 'f:status': {}, 'f:type': {}}, 'k:{"type":"Stalled"}': {.: {}, 'f:lastTransitionTime': {}, 'f:lastUpdateTime': {}, 'f:message': {}, 'f:reason': {}, 'f:status': {}, 'f:type': {}}}, 'f:observedGeneration': {}, 'f:readyReplicas': {}, 'f:replicas': {}, 'f:revision': {}, 'f:selector': {}, 'f:unavailableReplicas': {}, 'f:updatedReplicas': {}}}, manager: rollwright, operation: Update, subresource: status, time: '2026-12-25T13:06:44Z'}
    name: aborted-and-deleted-custom
    uid: b4c347de-7308-4b71-98ad-e79b8aad9116
  spec:
    progressDeadlineSeconds: 600
    replicas: 4
    revisionHistoryLimit: 10
    rollout: {steps: [{partition: 3}, {partition: 2}, {partition: 1}]}
    selector: {matchLabels: {app: aborted-and-deleted-custom}}
    strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}, type: RollingUpdate}
    template: {metadata: {labels: {app: aborted-and-deleted-custom}}, spec: {containers: [{image: 'app:v2', name: app}]}}
  status:
    availableReplicas: 4
    conditions:
    - lastTransitionTime: '2026-12-25T13:06:28Z'
      lastUpdateTime: '2026-12-25T13:06:28Z'
      message: Enough pods are available.
      reason: MinimumReplicasAvailable
      status: 'True'
      type: Available
    - lastTransitionTime: '2026-12-25T13:06:37Z'
      lastUpdateTime: '2026-12-25T13:06:28Z'
      message: 'Revision 2 (aborted-and-deleted-custom-qlgxstph2q), begun 2026-12-25T13:06:28Z, at best 0 ready and 0 available: aborted on request, so pods return to revision 1; change the template, or run `rollwright retry`'
      reason: ProgressDeadlineExceeded
      status: 'False'
      type: Progressing
    - lastTransitionTime: '2026-12-25T13:06:37Z'
      lastUpdateTime: '2026-12-25T13:06:44Z'
      message: 'Revision 2 (aborted-and-deleted-custom-qlgxstph2q), begun 2026-12-25T13:06:28Z, at best 0 ready and 0 available: aborted on request, so pods return to revision 1; change the template, or run `rollwright retry`'
      reason: ProgressDeadlineExceeded
      status: 'True'
      type: Stalled
    observedGeneration: 3
    readyReplicas: 4
    replicas: 4
    revision: '2'
    selector: app=aborted-and-deleted-custom
    unavailableReplicas: 0
    updatedReplicas: 0
replicaSets:
- metadata:
    name: aborted-and-deleted-custom-2hjb7x24pc
    uid: caf33538-d870-438e-bf40-18b96d7d4558
    generation: 3
    labels:
      app: aborted-and-deleted-custom
      pod-template-hash: 2hjb7x24pc
      rollwright.dev/first-seen: 8c794b1cf03427f98fbb7b91a5077c26833401a9
      rollwright.dev/revision: '1'
      rollwright.dev/stable: '1'
      rollwright.dev/template: 8c794b1cf03427f98fbb7b91a5077c26833401a9
    annotations:
      deployment.kubernetes.io/desired-replicas: '4'
      deployment.kubernetes.io/max-replicas: '5'
      deployment.kubernetes.io/revision: '1'
    ownerReferences:
    - {apiVersion: rollwright.dev/v1alpha1, kind: Deployment, name: aborted-and-deleted-custom, uid: b4c347de-7308-4b71-98ad-e79b8aad9116, controller: true, blockOwnerDeletion: true}
    managedFields:
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:37Z', fieldsType: FieldsV1, fieldsV1: {'f:status': {'f:availableReplicas': {}, 'f:fullyLabeledReplicas': {}, 'f:observedGeneration': {}, 'f:readyReplicas': {}, 'f:replicas': {}}}, subresource: status}
    - {manager: rollwright, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:37Z', fieldsType: FieldsV1, fieldsV1: {'f:metadata': {'f:annotations': {.: {}, 'f:deployment.kubernetes.io/desired-replicas': {}, 'f:deployment.kubernetes.io/max-replicas': {}, 'f:deployment.kubernetes.io/revision': {}}, 'f:labels': {.: {}, 'f:app': {}, 'f:pod-template-hash': {}, 'f:rollwright.dev/first-seen': {}, 'f:rollwright.dev/revision': {}, 'f:rollwright.dev/stable': {}, 'f:rollwright.dev/template': {}}, 'f:ownerReferences': {.: {}, 'k:{"uid":"b4c347de-7308-4b71-98ad-e79b8aad9116"}': {}}}, 'f:spec': {'f:replicas': {}, 'f:selector': {}, 'f:template': {'f:metadata': {'f:labels': {.: {}, 'f:app': {}, 'f:pod-template-hash': {}}}, 'f:spec': {'f:containers': {'k:{"name":"app"}': {.: {}, 'f:image': {}, 'f:imagePullPolicy': {}, 'f:name': {}, 'f:resources': {}, 'f:terminationMessagePath': {}, 'f:terminationMessagePolicy': {}}}, 'f:dnsPolicy': {}, 'f:restartPolicy': {}, 'f:schedulerName': {}, 'f:securityContext': {}, 'f:terminationGracePeriodSeconds': {}}}}}}
  spec:
    replicas: 4
    selector: {matchLabels: {app: aborted-and-deleted-custom, pod-template-hash: 2hjb7x24pc}}
    template: {metadata: {labels: {app: aborted-and-deleted-custom, pod-template-hash: 2hjb7x24pc}}, spec: {containers: [{name: app, image: 'app:v1', resources: {}, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File, imagePullPolicy: IfNotPresent}], restartPolicy: Always, terminationGracePeriodSeconds: 30, dnsPolicy: ClusterFirst, securityContext: {}, schedulerName: default-scheduler}}
