# Stored by 726fe1e. Written by `make fixtures`.
savedAt: '2026-12-25T13:06:56Z'
summary: {revision: 2, state: pending, awaits: null, paused: false, aborted: true, replicas: {desired: 4, available: 4, updatedAvailable: 0}, step: null, deadline: null}
deployment:
  apiVersion: rollwright.dev/v1alpha1
  kind: Deployment
  metadata:
    generation: 3
    managedFields:
    - {apiVersion: rollwright.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: {'f:spec': {.: {}, 'f:progressDeadlineSeconds': {}, 'f:replicas': {}, 'f:revisionHistoryLimit': {}, 'f:rollout': {.: {}, 'f:steps': {}}, 'f:selector': {}, 'f:strategy': {.: {}, 'f:rollingUpdate': {.: {}, 'f:maxSurge': {}, 'f:maxUnavailable': {}}, 'f:type': {}}, 'f:template': {.: {}, 'f:metadata': {.: {}, 'f:labels': {.: {}, 'f:app': {}}}, 'f:spec': {.: {}, 'f:containers': {.: {}, 'k:{"name":"app"}': {.: {}, 'f:image': {}, 'f:name': {}}}}}}}, manager: tests, operation: Update, time: '2026-12-25T13:06:38Z'}
    - {apiVersion: rollwright.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: {'f:status': {'f:availableReplicas': {}, 'f:conditions': {.: {}, 'k:{"type":"Available"}': {.: {}, 'f:lastTransitionTime': {}, 'f:lastUpdateTime': {}, 'f:message': {}, 'f:reason': {}, 'f:status': {}, 'f:type': {}}, 'k:{"type":"Progressing"}': {.: {}, 'f:lastTransitionTime': {}, 'f:lastUpdateTime': {}, 'f:message': {}, 'f:reason': {}, 'f:status': {}, 'f:type': {}}, 'k:{"type":"Stalled"}': {.: {}, 'f:lastTransitionTime': {}, 'f:lastUpdateTime': {}, 'f:message': {}, 'f:reason': {}, 'f:status': {}, 'f:type': {}}}, 'f:observedGeneration': {}, 'f:readyReplicas': {}, 'f:replicas': {}, 'f:revision': {}, 'f:selector': {}, 'f:unavailableReplicas': {}, 'f:updatedReplicas': {}}}, manager: rollwright, operation: Update, subresource: status, time: '2026-12-25T13:06:46Z'}
    name: order-retry-custom
    uid: 7a156b78-8b4d-4efb-872a-afa4e2f28e65
  spec:
    progressDeadlineSeconds: 600
    replicas: 4
    revisionHistoryLimit: 10
    rollout: {steps: [{partition: 3}, {partition: 2}, {partition: 1}]}
    selector: {matchLabels: {app: order-retry-custom}}
    strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}, type: RollingUpdate}
    template: {metadata: {labels: {app: order-retry-custom}}, spec: {containers: [{image: 'app:v2', name: app}]}}
  status:
    availableReplicas: 4
    conditions:
    - lastTransitionTime: '2026-12-25T13:06:37Z'
      lastUpdateTime: '2026-12-25T13:06:37Z'
      message: Enough pods are available.
      reason: MinimumReplicasAvailable
      status: 'True'
      type: Available
    - lastTransitionTime: '2026-12-25T13:06:46Z'
      lastUpdateTime: '2026-12-25T13:06:38Z'
      message: 'Revision 2 (order-retry-custom-fx9hk46mtv), begun 2026-12-25T13:06:38Z, at best 1 ready and 1 available: aborted on request, so pods return to revision 1; change the template, or run `rollwright retry`'
      reason: ProgressDeadlineExceeded
      status: 'False'
      type: Progressing
    - lastTransitionTime: '2026-12-25T13:06:46Z'
      lastUpdateTime: '2026-12-25T13:06:46Z'
      message: 'Revision 2 (order-retry-custom-fx9hk46mtv), begun 2026-12-25T13:06:38Z, at best 1 ready and 1 available: aborted on request, so pods return to revision 1; change the template, or run `rollwright retry`'
      reason: ProgressDeadlineExceeded
      status: 'True'
      type: Stalled
    observedGeneration: 3
    readyReplicas: 4
    replicas: 4
    revision: '2'
    selector: app=order-retry-custom
    unavailableReplicas: 1
    updatedReplicas: 1
replicaSets:
- metadata:
    name: order-retry-custom-z2vsw2fvw9
    uid: 0e2355b7-5a58-4858-9587-8907ea57908f
    generation: 3
    labels:
      app: order-retry-custom
      pod-template-hash: z2vsw2fvw9
      rollwright.dev/first-seen: 60309fc0e7f411e2af3633b882b8509bfcfd2535
      rollwright.dev/revision: '1'
      rollwright.dev/stable: '1'
      rollwright.dev/template: 60309fc0e7f411e2af3633b882b8509bfcfd2535
    annotations:
      deployment.kubernetes.io/desired-replicas: '4'
      deployment.kubernetes.io/max-replicas: '5'
      deployment.kubernetes.io/revision: '1'
    ownerReferences:
    - {apiVersion: rollwright.dev/v1alpha1, kind: Deployment, name: order-retry-custom, uid: 7a156b78-8b4d-4efb-872a-afa4e2f28e65, controller: true, blockOwnerDeletion: true}
    managedFields:
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:46Z', fieldsType: FieldsV1, fieldsV1: {'f:status': {'f:availableReplicas': {}, 'f:fullyLabeledReplicas': {}, 'f:observedGeneration': {}, 'f:readyReplicas': {}, 'f:replicas': {}}}, subresource: status}
    - {manager: rollwright, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:46Z', fieldsType: FieldsV1, fieldsV1: {'f:metadata': {'f:annotations': {.: {}, 'f:deployment.kubernetes.io/desired-replicas': {}, 'f:deployment.kubernetes.io/max-replicas': {}, 'f:deployment.kubernetes.io/revision': {}}, 'f:labels': {.: {}, 'f:app': {}, 'f:pod-template-hash': {}, 'f:rollwright.dev/first-seen': {}, 'f:rollwright.dev/revision': {}, 'f:rollwright.dev/stable': {}, 'f:rollwright.dev/template': {}}, 'f:ownerReferences': {.: {}, 'k:{"uid":"7a156b78-8b4d-4efb-872a-afa4e2f28e65"}': {}}}, 'f:spec': {'f:replicas': {}, 'f:selector': {}, 'f:template': {'f:metadata': {'f:labels': {.: {}, 'f:app': {}, 'f:pod-template-hash': {}}}, 'f:spec': {'f:containers': {'k:{"name":"app"}': {.: {}, 'f:image': {}, 'f:imagePullPolicy': {}, 'f:name': {}, 'f:resources': {}, 'f:terminationMessagePath': {}, 'f:terminationMessagePolicy': {}}}, 'f:dnsPolicy': {}, 'f:restartPolicy': {}, 'f:schedulerName': {}, 'f:securityContext': {}, 'f:terminationGracePeriodSeconds': {}}}}}}
  spec:
    replicas: 4
    selector: {matchLabels: {app: order-retry-custom, pod-template-hash: z2vsw2fvw9}}
    template: {metadata: {labels: {app: order-retry-custom, pod-template-hash: z2vsw2fvw9}}, spec: {containers: [{name: app, image: 'app:v1', resources: {}, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File, imagePullPolicy: IfNotPresent}], restartPolicy: Always, terminationGracePeriodSeconds: 30, dnsPolicy: ClusterFirst, securityContext: {}, schedulerName: default-scheduler}}
- metadata:
    name: order-retry-custom-fx9hk46mtv
    uid: 989510d6-7826-4a08-8727-6107a598bd16
    generation: 2
    labels:
      app: order-retry-custom
      pod-template-hash: fx9hk46mtv
      rollwright.dev/aborted: on-request
      rollwright.dev/first-seen: 733b086de8b73ab38c8762cff53776ee1d250695
      rollwright.dev/order: retry.2.0
      rollwright.dev/revision: '2'
      rollwright.dev/rollout-of: '2'
      rollwright.dev/template: 733b086de8b73ab38c8762cff53776ee1d250695
    annotations:
      deployment.kubernetes.io/desired-replicas: '4'
      deployment.kubernetes.io/max-replicas: '5'
      deployment.kubernetes.io/revision: '2'
    ownerReferences:
    - {apiVersion: rollwright.dev/v1alpha1, kind: Deployment, name: order-retry-custom, uid: 7a156b78-8b4d-4efb-872a-afa4e2f28e65, controller: true, blockOwnerDeletion: true}
    managedFields:
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:46Z', fieldsType: FieldsV1, fieldsV1: {'f:status': {'f:observedGeneration': {}, 'f:replicas': {}}}, subresource: status}
    - {manager: rollwright, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:49Z', fieldsType: FieldsV1, fieldsV1: {'f:metadata': {'f:annotations': {.: {}, 'f:deployment.kubernetes.io/desired-replicas': {}, 'f:deployment.kubernetes.io/max-replicas': {}, 'f:deployment.kubernetes.io/revision': {}}, 'f:labels': {.: {}, 'f:app': {}, 'f:pod-template-hash': {}, 'f:rollwright.dev/aborted': {}, 'f:rollwright.dev/first-seen': {}, 'f:rollwright.dev/order': {}, 'f:rollwright.dev/revision': {}, 'f:rollwright.dev/rollout-of': {}, 'f:rollwright.dev/template': {}}, 'f:ownerReferences': {.: {}, 'k:{"uid":"7a156b78-8b4d-4efb-872a-afa4e2f28e65"}': {}}}, 'f:spec': {'f:replicas': {}, 'f:selector': {}, 'f:template': {'f:metadata': {'f:labels': {.: {}, 'f:app': {}, 'f:pod-template-hash': {}}}, 'f:spec': {'f:containers': {'k:{"name":"app"}': {.: {}, 'f:image': {}, 'f:imagePullPolicy': {}, 'f:name': {}, 'f:resources': {}, 'f:terminationMessagePath': {}, 'f:terminationMessagePolicy': {}}}, 'f:dnsPolicy': {}, 'f:restartPolicy': {}, 'f:schedulerName': {}, 'f:securityContext': {}, 'f:terminationGracePeriodSeconds': {}}}}}}
  spec:
    replicas: 0
    selector: {matchLabels: {app: order-retry-custom, pod-template-hash: fx9hk46mtv}}
    template: {metadata: {labels: {app: order-retry-custom, pod-template-hash: fx9hk46mtv}}, spec: {containers: [{name: app, image: 'app:v2', resources: {}, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File, imagePullPolicy: IfNotPresent}], restartPolicy: Always, terminationGracePeriodSeconds: 30, dnsPolicy: ClusterFirst, securityContext: {}, schedulerName: default-scheduler}}
