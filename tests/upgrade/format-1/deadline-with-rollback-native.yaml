# Stored by 726fe1e. Written by `make fixtures`.
savedAt: '2026-12-25T13:06:56Z'
summary: {revision: 2, state: progressing, awaits: null, paused: false, aborted: false, replicas: {desired: 4, available: 4, updatedAvailable: 0}, step: null, deadline: '2026-12-25T14:06:26Z'}
deployment:
  kind: Deployment
  apiVersion: apps/v1
  metadata:
    name: deadline-with-rollback-native
    uid: f5698bb2-ec24-45c9-ad59-56a64a7b0906
    generation: 3
    annotations:
      deployment.kubernetes.io/revision: '2'
      rollwright.dev/auto-rollback: 'true'
    managedFields:
    - {manager: tests, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:25Z', fieldsType: FieldsV1, fieldsV1: {'f:metadata': {'f:annotations': {'f:rollwright.dev/auto-rollback': {}}}, 'f:spec': {'f:progressDeadlineSeconds': {}, 'f:replicas': {}, 'f:revisionHistoryLimit': {}, 'f:selector': {}, 'f:strategy': {'f:rollingUpdate': {.: {}, 'f:maxSurge': {}, 'f:maxUnavailable': {}}, 'f:type': {}}, 'f:template': {'f:metadata': {'f:labels': {.: {}, 'f:app': {}}}, 'f:spec': {'f:containers': {'k:{"name":"app"}': {.: {}, 'f:image': {}, 'f:imagePullPolicy': {}, 'f:name': {}, 'f:resources': {}, 'f:terminationMessagePath': {}, 'f:terminationMessagePolicy': {}}}, 'f:dnsPolicy': {}, 'f:restartPolicy': {}, 'f:schedulerName': {}, 'f:securityContext': {}, 'f:terminationGracePeriodSeconds': {}}}}}}
    - {manager: rollwright, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:31Z', fieldsType: FieldsV1, fieldsV1: {'f:metadata': {'f:annotations': {.: {}, 'f:deployment.kubernetes.io/revision': {}}}, 'f:status': {'f:availableReplicas': {}, 'f:conditions': {.: {}, 'k:{"type":"Available"}': {.: {}, 'f:lastTransitionTime': {}, 'f:lastUpdateTime': {}, 'f:message': {}, 'f:reason': {}, 'f:status': {}, 'f:type': {}}, 'k:{"type":"Progressing"}': {.: {}, 'f:lastTransitionTime': {}, 'f:lastUpdateTime': {}, 'f:message': {}, 'f:reason': {}, 'f:status': {}, 'f:type': {}}}, 'f:observedGeneration': {}, 'f:readyReplicas': {}, 'f:replicas': {}, 'f:unavailableReplicas': {}, 'f:updatedReplicas': {}}}, subresource: status}
  spec:
    replicas: 4
    selector: {matchLabels: {app: deadline-with-rollback-native}}
    template: {metadata: {labels: {app: deadline-with-rollback-native}}, spec: {containers: [{name: app, image: 'app:bad', resources: {}, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File, imagePullPolicy: IfNotPresent}], restartPolicy: Always, terminationGracePeriodSeconds: 30, dnsPolicy: ClusterFirst, securityContext: {}, schedulerName: default-scheduler}}
    strategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 0, maxSurge: 1}}
    revisionHistoryLimit: 10
    progressDeadlineSeconds: 3600
  status:
    observedGeneration: 3
    replicas: 5
    updatedReplicas: 1
    readyReplicas: 4
    availableReplicas: 4
    unavailableReplicas: 1
    conditions:
    - type: Available
      status: 'True'
      lastUpdateTime: '2026-12-25T13:06:25Z'
      lastTransitionTime: '2026-12-25T13:06:25Z'
      reason: MinimumReplicasAvailable
      message: Enough pods are available.
    - type: Progressing
      status: 'True'
      lastUpdateTime: '2026-12-25T13:06:25Z'
      lastTransitionTime: '2026-12-25T13:06:24Z'
      reason: ReplicaSetUpdated
      message: 'Revision 2 (deadline-with-rollback-native-ztk7xch7jw), begun 2026-12-25T13:06:25Z, at best 0 ready and 0 available: waiting for pods to become available'
replicaSets:
- metadata:
    name: deadline-with-rollback-native-p2w5c8n4cs
    uid: 9ecc79ec-3bf6-403f-ab2f-c4229a90e784
    generation: 1
    labels:
      app: deadline-with-rollback-native
      pod-template-hash: p2w5c8n4cs
      rollwright.dev/first-seen: 9ac3a5d82798652871e763d89781a26c09dca2bd
      rollwright.dev/revision: '1'
      rollwright.dev/stable: '1'
      rollwright.dev/template: 9ac3a5d82798652871e763d89781a26c09dca2bd
    annotations:
      deployment.kubernetes.io/desired-replicas: '4'
      deployment.kubernetes.io/max-replicas: '5'
      deployment.kubernetes.io/revision: '1'
      rollwright.dev/auto-rollback: 'true'
    ownerReferences:
    - {apiVersion: apps/v1, kind: Deployment, name: deadline-with-rollback-native, uid: f5698bb2-ec24-45c9-ad59-56a64a7b0906, controller: true, blockOwnerDeletion: true}
    managedFields:
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:24Z', fieldsType: FieldsV1, fieldsV1: {'f:status': {'f:availableReplicas': {}, 'f:fullyLabeledReplicas': {}, 'f:observedGeneration': {}, 'f:readyReplicas': {}, 'f:replicas': {}}}, subresource: status}
    - {manager: rollwright, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:25Z', fieldsType: FieldsV1, fieldsV1: {'f:metadata': {'f:annotations': {.: {}, 'f:deployment.kubernetes.io/desired-replicas': {}, 'f:deployment.kubernetes.io/max-replicas': {}, 'f:deployment.kubernetes.io/revision': {}, 'f:rollwright.dev/auto-rollback': {}}, 'f:labels': {.: {}, 'f:app': {}, 'f:pod-template-hash': {}, 'f:rollwright.dev/first-seen': {}, 'f:rollwright.dev/revision': {}, 'f:rollwright.dev/stable': {}, 'f:rollwright.dev/template': {}}, 'f:ownerReferences': {.: {}, 'k:{"uid":"f5698bb2-ec24-45c9-ad59-56a64a7b0906"}': {}}}, 'f:spec': {'f:replicas': {}, 'f:selector': {}, 'f:template': {'f:metadata': {'f:labels': {.: {}, 'f:app': {}, 'f:pod-template-hash': {}}}, 'f:spec': {'f:containers': {'k:{"name":"app"}': {.: {}, 'f:image': {}, 'f:imagePullPolicy': {}, 'f:name': {}, 'f:resources': {}, 'f:terminationMessagePath': {}, 'f:terminationMessagePolicy': {}}}, 'f:dnsPolicy': {}, 'f:restartPolicy': {}, 'f:schedulerName': {}, 'f:securityContext': {}, 'f:terminationGracePeriodSeconds': {}}}}}}
  spec:
    replicas: 4
    selector: {matchLabels: {app: deadline-with-rollback-native, pod-template-hash: p2w5c8n4cs}}
    template: {metadata: {labels: {app: deadline-with-rollback-native, pod-template-hash: p2w5c8n4cs}}, spec: {containers: [{name: app, image: 'app:v1', resources: {}, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File, imagePullPolicy: IfNotPresent}], restartPolicy: Always, terminationGracePeriodSeconds: 30, dnsPolicy: ClusterFirst, securityContext: {}, schedulerName: default-scheduler}}
- metadata:
    name: deadline-with-rollback-native-ztk7xch7jw
    uid: 3375e3f4-cf08-40b5-9554-74f5a4d0600e
    generation: 1
    labels:
      app: deadline-with-rollback-native
      pod-template-hash: ztk7xch7jw
      rollwright.dev/first-seen: db356da4dd85cdc90b170588be69512f13f2b29e
      rollwright.dev/revision: '2'
      rollwright.dev/template: db356da4dd85cdc90b170588be69512f13f2b29e
    annotations:
      deployment.kubernetes.io/desired-replicas: '4'
      deployment.kubernetes.io/max-replicas: '5'
      deployment.kubernetes.io/revision: '2'
      rollwright.dev/auto-rollback: 'true'
    ownerReferences:
    - {apiVersion: apps/v1, kind: Deployment, name: deadline-with-rollback-native, uid: f5698bb2-ec24-45c9-ad59-56a64a7b0906, controller: true, blockOwnerDeletion: true}
    managedFields:
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:25Z', fieldsType: FieldsV1, fieldsV1: {'f:status': {'f:fullyLabeledReplicas': {}, 'f:observedGeneration': {}, 'f:replicas': {}}}, subresource: status}
    - {manager: rollwright, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:25Z', fieldsType: FieldsV1, fieldsV1: {'f:metadata': {'f:annotations': {.: {}, 'f:deployment.kubernetes.io/desired-replicas': {}, 'f:deployment.kubernetes.io/max-replicas': {}, 'f:deployment.kubernetes.io/revision': {}, 'f:rollwright.dev/auto-rollback': {}}, 'f:labels': {.: {}, 'f:app': {}, 'f:pod-template-hash': {}, 'f:rollwright.dev/first-seen': {}, 'f:rollwright.dev/revision': {}, 'f:rollwright.dev/template': {}}, 'f:ownerReferences': {.: {}, 'k:{"uid":"f5698bb2-ec24-45c9-ad59-56a64a7b0906"}': {}}}, 'f:spec': {'f:replicas': {}, 'f:selector': {}, 'f:template': {'f:metadata': {'f:labels': {.: {}, 'f:app': {}, 'f:pod-template-hash': {}}}, 'f:spec': {'f:containers': {'k:{"name":"app"}': {.: {}, 'f:image': {}, 'f:imagePullPolicy': {}, 'f:name': {}, 'f:resources': {}, 'f:terminationMessagePath': {}, 'f:terminationMessagePolicy': {}}}, 'f:dnsPolicy': {}, 'f:restartPolicy': {}, 'f:schedulerName': {}, 'f:securityContext': {}, 'f:terminationGracePeriodSeconds': {}}}}}}
  spec:
    replicas: 1
    selector: {matchLabels: {app: deadline-with-rollback-native, pod-template-hash: ztk7xch7jw}}
    template: {metadata: {labels: {app: deadline-with-rollback-native, pod-template-hash: ztk7xch7jw}}, spec: {containers: [{name: app, image: 'app:bad', resources: {}, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File, imagePullPolicy: IfNotPresent}], restartPolicy: Always, terminationGracePeriodSeconds: 30, dnsPolicy: ClusterFirst, securityContext: {}, schedulerName: default-scheduler}}
