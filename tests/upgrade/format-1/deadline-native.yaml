# Stored by 726fe1e. Written by `make fixtures`.
savedAt: '2026-12-25T13:06:56Z'
summary: {revision: 2, state: progressing, awaits: null, paused: false, aborted: false, replicas: {desired: 4, available: 4, updatedAvailable: 0}, step: null, deadline: '2026-12-25T14:06:23Z'}
deployment:
  kind: Deployment
  apiVersion: apps/v1
  metadata:
    name: deadline-native
    uid: c1c17b8b-35f8-437e-91d1-74f27efcfa18
    generation: 3
    annotations:
      deployment.kubernetes.io/revision: '2'
      rollwright.dev/auto-rollback: 'false'
    managedFields:
    - {manager: tests, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:22Z', fieldsType: FieldsV1, fieldsV1: {'f:metadata': {'f:annotations': {'f:rollwright.dev/auto-rollback': {}}}, 'f:spec': {'f:progressDeadlineSeconds': {}, 'f:replicas': {}, 'f:revisionHistoryLimit': {}, 'f:selector': {}, 'f:strategy': {'f:rollingUpdate': {.: {}, 'f:maxSurge': {}, 'f:maxUnavailable': {}}, 'f:type': {}}, 'f:template': {'f:metadata': {'f:labels': {.: {}, 'f:app': {}}}, 'f:spec': {'f:containers': {'k:{"name":"app"}': {.: {}, 'f:image': {}, 'f:imagePullPolicy': {}, 'f:name': {}, 'f:resources': {}, 'f:terminationMessagePath': {}, 'f:terminationMessagePolicy': {}}}, 'f:dnsPolicy': {}, 'f:restartPolicy': {}, 'f:schedulerName': {}, 'f:securityContext': {}, 'f:terminationGracePeriodSeconds': {}}}}}}
    - {manager: rollwright, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:28Z', fieldsType: FieldsV1, fieldsV1: {'f:metadata': {'f:annotations': {.: {}, 'f:deployment.kubernetes.io/revision': {}}}, 'f:status': {'f:availableReplicas': {}, 'f:conditions': {.: {}, 'k:{"type":"Available"}': {.: {}, 'f:lastTransitionTime': {}, 'f:lastUpdateTime': {}, 'f:message': {}, 'f:reason': {}, 'f:status': {}, 'f:type': {}}, 'k:{"type":"Progressing"}': {.: {}, 'f:lastTransitionTime': {}, 'f:lastUpdateTime': {}, 'f:message': {}, 'f:reason': {}, 'f:status': {}, 'f:type': {}}}, 'f:observedGeneration': {}, 'f:readyReplicas': {}, 'f:replicas': {}, 'f:unavailableReplicas': {}, 'f:updatedReplicas': {}}}, subresource: status}
  spec:
    replicas: 4
    selector: {matchLabels: {app: deadline-native}}
    template: {metadata: {labels: {app: deadline-native}}, spec: {containers: [{name: app, image: 'app:bad', resources: {}, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File, imagePullPolicy: IfNotPresent}], restartPolicy: Always, terminationGracePeriodSeconds: 30, dnsPolicy: ClusterFirst, securityContext: {}, schedulerName: default-scheduler}}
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
      lastUpdateTime: '2026-12-25T13:06:22Z'
      lastTransitionTime: '2026-12-25T13:06:22Z'
      reason: MinimumReplicasAvailable
      message: Enough pods are available.
    - type: Progressing
      status: 'True'
      lastUpdateTime: '2026-12-25T13:06:22Z'
      lastTransitionTime: '2026-12-25T13:06:22Z'
      reason: ReplicaSetUpdated
      message: 'Revision 2 (deadline-native-wj5nnlbxr6), begun 2026-12-25T13:06:22Z, at best 0 ready and 0 available: waiting for pods to become available'
replicaSets:
- metadata:
    name: deadline-native-9s8dddg89b
    uid: 0a4c1692-7551-4afd-8dc3-cc1611e73ddd
    generation: 1
    labels:
      app: deadline-native
      pod-template-hash: 9s8dddg89b
      rollwright.dev/first-seen: 18d1563b2431f8401e75dd8e77a840f3e6869c78
      rollwright.dev/revision: '1'
      rollwright.dev/stable: '1'
      rollwright.dev/template: 18d1563b2431f8401e75dd8e77a840f3e6869c78
    annotations:
      deployment.kubernetes.io/desired-replicas: '4'
      deployment.kubernetes.io/max-replicas: '5'
      deployment.kubernetes.io/revision: '1'
      rollwright.dev/auto-rollback: 'false'
    ownerReferences:
    - {apiVersion: apps/v1, kind: Deployment, name: deadline-native, uid: c1c17b8b-35f8-437e-91d1-74f27efcfa18, controller: true, blockOwnerDeletion: true}
    managedFields:
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:22Z', fieldsType: FieldsV1, fieldsV1: {'f:status': {'f:availableReplicas': {}, 'f:fullyLabeledReplicas': {}, 'f:observedGeneration': {}, 'f:readyReplicas': {}, 'f:replicas': {}}}, subresource: status}
    - {manager: rollwright, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:22Z', fieldsType: FieldsV1, fieldsV1: {'f:metadata': {'f:annotations': {.: {}, 'f:deployment.kubernetes.io/desired-replicas': {}, 'f:deployment.kubernetes.io/max-replicas': {}, 'f:deployment.kubernetes.io/revision': {}, 'f:rollwright.dev/auto-rollback': {}}, 'f:labels': {.: {}, 'f:app': {}, 'f:pod-template-hash': {}, 'f:rollwright.dev/first-seen': {}, 'f:rollwright.dev/revision': {}, 'f:rollwright.dev/stable': {}, 'f:rollwright.dev/template': {}}, 'f:ownerReferences': {.: {}, 'k:{"uid":"c1c17b8b-35f8-437e-91d1-74f27efcfa18"}': {}}}, 'f:spec': {'f:replicas': {}, 'f:selector': {}, 'f:template': {'f:metadata': {'f:labels': {.: {}, 'f:app': {}, 'f:pod-template-hash': {}}}, 'f:spec': {'f:containers': {'k:{"name":"app"}': {.: {}, 'f:image': {}, 'f:imagePullPolicy': {}, 'f:name': {}, 'f:resources': {}, 'f:terminationMessagePath': {}, 'f:terminationMessagePolicy': {}}}, 'f:dnsPolicy': {}, 'f:restartPolicy': {}, 'f:schedulerName': {}, 'f:securityContext': {}, 'f:terminationGracePeriodSeconds': {}}}}}}
  spec:
    replicas: 4
    selector: {matchLabels: {app: deadline-native, pod-template-hash: 9s8dddg89b}}
    template: {metadata: {labels: {app: deadline-native, pod-template-hash: 9s8dddg89b}}, spec: {containers: [{name: app, image: 'app:v1', resources: {}, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File, imagePullPolicy: IfNotPresent}], restartPolicy: Always, terminationGracePeriodSeconds: 30, dnsPolicy: ClusterFirst, securityContext: {}, schedulerName: default-scheduler}}
- metadata:
    name: deadline-native-wj5nnlbxr6
    uid: 916d03bd-1937-49b4-9862-0c1c64dcd2e7
    generation: 1
    labels:
      app: deadline-native
      pod-template-hash: wj5nnlbxr6
      rollwright.dev/first-seen: ffa82ec5e88812887c0da3a841ce4fdfee68de80
      rollwright.dev/revision: '2'
      rollwright.dev/template: ffa82ec5e88812887c0da3a841ce4fdfee68de80
    annotations:
      deployment.kubernetes.io/desired-replicas: '4'
      deployment.kubernetes.io/max-replicas: '5'
      deployment.kubernetes.io/revision: '2'
      rollwright.dev/auto-rollback: 'false'
    ownerReferences:
    - {apiVersion: apps/v1, kind: Deployment, name: deadline-native, uid: c1c17b8b-35f8-437e-91d1-74f27efcfa18, controller: true, blockOwnerDeletion: true}
    managedFields:
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:22Z', fieldsType: FieldsV1, fieldsV1: {'f:status': {'f:fullyLabeledReplicas': {}, 'f:observedGeneration': {}, 'f:replicas': {}}}, subresource: status}
    - {manager: rollwright, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:22Z', fieldsType: FieldsV1, fieldsV1: {'f:metadata': {'f:annotations': {.: {}, 'f:deployment.kubernetes.io/desired-replicas': {}, 'f:deployment.kubernetes.io/max-replicas': {}, 'f:deployment.kubernetes.io/revision': {}, 'f:rollwright.dev/auto-rollback': {}}, 'f:labels': {.: {}, 'f:app': {}, 'f:pod-template-hash': {}, 'f:rollwright.dev/first-seen': {}, 'f:rollwright.dev/revision': {}, 'f:rollwright.dev/template': {}}, 'f:ownerReferences': {.: {}, 'k:{"uid":"c1c17b8b-35f8-437e-91d1-74f27efcfa18"}': {}}}, 'f:spec': {'f:replicas': {}, 'f:selector': {}, 'f:template': {'f:metadata': {'f:labels': {.: {}, 'f:app': {}, 'f:pod-template-hash': {}}}, 'f:spec': {'f:containers': {'k:{"name":"app"}': {.: {}, 'f:image': {}, 'f:imagePullPolicy': {}, 'f:name': {}, 'f:resources': {}, 'f:terminationMessagePath': {}, 'f:terminationMessagePolicy': {}}}, 'f:dnsPolicy': {}, 'f:restartPolicy': {}, 'f:schedulerName': {}, 'f:securityContext': {}, 'f:terminationGracePeriodSeconds': {}}}}}}
  spec:
    replicas: 1
    selector: {matchLabels: {app: deadline-native, pod-template-hash: wj5nnlbxr6}}
    template: {metadata: {labels: {app: deadline-native, pod-template-hash: wj5nnlbxr6}}, spec: {containers: [{name: app, image: 'app:bad', resources: {}, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File, imagePullPolicy: IfNotPresent}], restartPolicy: Always, terminationGracePeriodSeconds: 30, dnsPolicy: ClusterFirst, securityContext: {}, schedulerName: default-scheduler}}
