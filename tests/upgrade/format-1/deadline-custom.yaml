# Stored by 726fe1e. Written by `make fixtures`.
savedAt: '2026-12-25T13:06:56Z'
summary: {revision: 2, state: progressing, awaits: null, paused: false, aborted: false, replicas: {desired: 4, available: 4, updatedAvailable: 0}, step: null, deadline: '2026-12-25T14:06:24Z'}
deployment:
  apiVersion: rollwright.dev/v1alpha1
  kind: Deployment
  metadata:
    generation: 3
    managedFields:
    - {apiVersion: rollwright.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: {'f:spec': {.: {}, 'f:progressDeadlineSeconds': {}, 'f:replicas': {}, 'f:revisionHistoryLimit': {}, 'f:rollout': {.: {}, 'f:autoRollback': {}}, 'f:selector': {}, 'f:strategy': {.: {}, 'f:rollingUpdate': {.: {}, 'f:maxSurge': {}, 'f:maxUnavailable': {}}, 'f:type': {}}, 'f:template': {.: {}, 'f:metadata': {.: {}, 'f:labels': {.: {}, 'f:app': {}}}, 'f:spec': {.: {}, 'f:containers': {.: {}, 'k:{"name":"app"}': {.: {}, 'f:image': {}, 'f:name': {}}}}}}}, manager: tests, operation: Update, time: '2026-12-25T13:06:23Z'}
    - {apiVersion: rollwright.dev/v1alpha1, fieldsType: FieldsV1, fieldsV1: {'f:status': {'f:availableReplicas': {}, 'f:conditions': {.: {}, 'k:{"type":"Available"}': {.: {}, 'f:lastTransitionTime': {}, 'f:lastUpdateTime': {}, 'f:message': {}, 'f:reason': {}, 'f:status': {}, 'f:type': {}}, 'k:{"type":"Progressing"}': {.: {}, 'f:lastTransitionTime': {}, 'f:lastUpdateTime': {}, 'f:message': {}, 'f:reason': {}, 'f:status': {}, 'f:type': {}}, 'k:{"type":"Reconciling"}': {.: {}, 'f:lastTransitionTime': {}, 'f:lastUpdateTime': {}, 'f:message': {}, 'f:reason': {}, 'f:status': {}, 'f:type': {}}}, 'f:observedGeneration': {}, 'f:readyReplicas': {}, 'f:replicas': {}, 'f:revision': {}, 'f:selector': {}, 'f:unavailableReplicas': {}, 'f:updatedReplicas': {}}}, manager: rollwright, operation: Update, subresource: status, time: '2026-12-25T13:06:29Z'}
    name: deadline-custom
    uid: 619c4e70-9313-403d-ae12-1042a114b186
  spec:
    progressDeadlineSeconds: 3600
    replicas: 4
    revisionHistoryLimit: 10
    rollout: {autoRollback: false}
    selector: {matchLabels: {app: deadline-custom}}
    strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}, type: RollingUpdate}
    template: {metadata: {labels: {app: deadline-custom}}, spec: {containers: [{image: 'app:bad', name: app}]}}
  status:
    availableReplicas: 4
    conditions:
    - lastTransitionTime: '2026-12-25T13:06:23Z'
      lastUpdateTime: '2026-12-25T13:06:23Z'
      message: Enough pods are available.
      reason: MinimumReplicasAvailable
      status: 'True'
      type: Available
    - lastTransitionTime: '2026-12-25T13:06:22Z'
      lastUpdateTime: '2026-12-25T13:06:23Z'
      message: 'Revision 2 (deadline-custom-8wkh6nfj9b), begun 2026-12-25T13:06:23Z, at best 0 ready and 0 available: waiting for pods to become available'
      reason: ReplicaSetUpdated
      status: 'True'
      type: Progressing
    - lastTransitionTime: '2026-12-25T13:06:23Z'
      lastUpdateTime: '2026-12-25T13:06:23Z'
      message: Not every pod is up to date and available.
      reason: Incomplete
      status: 'True'
      type: Reconciling
    observedGeneration: 3
    readyReplicas: 4
    replicas: 5
    revision: '2'
    selector: app=deadline-custom
    unavailableReplicas: 1
    updatedReplicas: 1
replicaSets:
- metadata:
    name: deadline-custom-f6fsvgj72m
    uid: b9776350-69ac-4c8d-9293-99686402c0ba
    generation: 1
    labels:
      app: deadline-custom
      pod-template-hash: f6fsvgj72m
      rollwright.dev/first-seen: fdf5426a3d9186ae0dbeb932d845411af8a2a8cf
      rollwright.dev/revision: '1'
      rollwright.dev/stable: '1'
      rollwright.dev/template: fdf5426a3d9186ae0dbeb932d845411af8a2a8cf
    annotations:
      deployment.kubernetes.io/desired-replicas: '4'
      deployment.kubernetes.io/max-replicas: '5'
      deployment.kubernetes.io/revision: '1'
    ownerReferences:
    - {apiVersion: rollwright.dev/v1alpha1, kind: Deployment, name: deadline-custom, uid: 619c4e70-9313-403d-ae12-1042a114b186, controller: true, blockOwnerDeletion: true}
    managedFields:
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:22Z', fieldsType: FieldsV1, fieldsV1: {'f:status': {'f:availableReplicas': {}, 'f:fullyLabeledReplicas': {}, 'f:observedGeneration': {}, 'f:readyReplicas': {}, 'f:replicas': {}}}, subresource: status}
    - {manager: rollwright, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:23Z', fieldsType: FieldsV1, fieldsV1: {'f:metadata': {'f:annotations': {.: {}, 'f:deployment.kubernetes.io/desired-replicas': {}, 'f:deployment.kubernetes.io/max-replicas': {}, 'f:deployment.kubernetes.io/revision': {}}, 'f:labels': {.: {}, 'f:app': {}, 'f:pod-template-hash': {}, 'f:rollwright.dev/first-seen': {}, 'f:rollwright.dev/revision': {}, 'f:rollwright.dev/stable': {}, 'f:rollwright.dev/template': {}}, 'f:ownerReferences': {.: {}, 'k:{"uid":"619c4e70-9313-403d-ae12-1042a114b186"}': {}}}, 'f:spec': {'f:replicas': {}, 'f:selector': {}, 'f:template': {'f:metadata': {'f:labels': {.: {}, 'f:app': {}, 'f:pod-template-hash': {}}}, 'f:spec': {'f:containers': {'k:{"name":"app"}': {.: {}, 'f:image': {}, 'f:imagePullPolicy': {}, 'f:name': {}, 'f:resources': {}, 'f:terminationMessagePath': {}, 'f:terminationMessagePolicy': {}}}, 'f:dnsPolicy': {}, 'f:restartPolicy': {}, 'f:schedulerName': {}, 'f:securityContext': {}, 'f:terminationGracePeriodSeconds': {}}}}}}
  spec:
    replicas: 4
    selector: {matchLabels: {app: deadline-custom, pod-template-hash: f6fsvgj72m}}
    template: {metadata: {labels: {app: deadline-custom, pod-template-hash: f6fsvgj72m}}, spec: {containers: [{name: app, image: 'app:v1', resources: {}, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File, imagePullPolicy: IfNotPresent}], restartPolicy: Always, terminationGracePeriodSeconds: 30, dnsPolicy: ClusterFirst, securityContext: {}, schedulerName: default-scheduler}}
- metadata:
    name: deadline-custom-8wkh6nfj9b
    uid: 691cc196-cc10-40f3-9672-d4bcc486acd0
    generation: 1
    labels:
      app: deadline-custom
      pod-template-hash: 8wkh6nfj9b
      rollwright.dev/first-seen: 2b70d2411087dbfec3b410ff8773f957473cc223
      rollwright.dev/revision: '2'
      rollwright.dev/template: 2b70d2411087dbfec3b410ff8773f957473cc223
    annotations:
      deployment.kubernetes.io/desired-replicas: '4'
      deployment.kubernetes.io/max-replicas: '5'
      deployment.kubernetes.io/revision: '2'
    ownerReferences:
    - {apiVersion: rollwright.dev/v1alpha1, kind: Deployment, name: deadline-custom, uid: 619c4e70-9313-403d-ae12-1042a114b186, controller: true, blockOwnerDeletion: true}
    managedFields:
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:23Z', fieldsType: FieldsV1, fieldsV1: {'f:status': {'f:fullyLabeledReplicas': {}, 'f:observedGeneration': {}, 'f:replicas': {}}}, subresource: status}
    - {manager: rollwright, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:23Z', fieldsType: FieldsV1, fieldsV1: {'f:metadata': {'f:annotations': {.: {}, 'f:deployment.kubernetes.io/desired-replicas': {}, 'f:deployment.kubernetes.io/max-replicas': {}, 'f:deployment.kubernetes.io/revision': {}}, 'f:labels': {.: {}, 'f:app': {}, 'f:pod-template-hash': {}, 'f:rollwright.dev/first-seen': {}, 'f:rollwright.dev/revision': {}, 'f:rollwright.dev/template': {}}, 'f:ownerReferences': {.: {}, 'k:{"uid":"619c4e70-9313-403d-ae12-1042a114b186"}': {}}}, 'f:spec': {'f:replicas': {}, 'f:selector': {}, 'f:template': {'f:metadata': {'f:labels': {.: {}, 'f:app': {}, 'f:pod-template-hash': {}}}, 'f:spec': {'f:containers': {'k:{"name":"app"}': {.: {}, 'f:image': {}, 'f:imagePullPolicy': {}, 'f:name': {}, 'f:resources': {}, 'f:terminationMessagePath': {}, 'f:terminationMessagePolicy': {}}}, 'f:dnsPolicy': {}, 'f:restartPolicy': {}, 'f:schedulerName': {}, 'f:securityContext': {}, 'f:terminationGracePeriodSeconds': {}}}}}}
  spec:
    replicas: 1
    selector: {matchLabels: {app: deadline-custom, pod-template-hash: 8wkh6nfj9b}}
    template: {metadata: {labels: {app: deadline-custom, pod-template-hash: 8wkh6nfj9b}}, spec: {containers: [{name: app, image: 'app:bad', resources: {}, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File, imagePullPolicy: IfNotPresent}], restartPolicy: Always, terminationGracePeriodSeconds: 30, dnsPolicy: ClusterFirst, securityContext: {}, schedulerName: default-scheduler}}
