# Stored by 726fe1e. Written by `make fixtures`.
savedAt: '2026-12-25T13:06:55Z'
summary: {revision: 2, state: complete, awaits: null, paused: false, aborted: false, replicas: {desired: 4, available: 4, updatedAvailable: 4}, step: null, deadline: null}
deployment:
  kind: Deployment
  apiVersion: apps/v1
  metadata:
    name: at-rest-native
    uid: 301cb64a-68f0-4ee2-9614-c9bbaec5c34c
    generation: 2
    annotations:
      deployment.kubernetes.io/revision: '2'
    managedFields:
    - {manager: tests, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:15Z', fieldsType: FieldsV1, fieldsV1: {'f:spec': {'f:progressDeadlineSeconds': {}, 'f:replicas': {}, 'f:revisionHistoryLimit': {}, 'f:selector': {}, 'f:strategy': {'f:rollingUpdate': {.: {}, 'f:maxSurge': {}, 'f:maxUnavailable': {}}, 'f:type': {}}, 'f:template': {'f:metadata': {'f:labels': {.: {}, 'f:app': {}}}, 'f:spec': {'f:containers': {'k:{"name":"app"}': {.: {}, 'f:image': {}, 'f:imagePullPolicy': {}, 'f:name': {}, 'f:resources': {}, 'f:terminationMessagePath': {}, 'f:terminationMessagePolicy': {}}}, 'f:dnsPolicy': {}, 'f:restartPolicy': {}, 'f:schedulerName': {}, 'f:securityContext': {}, 'f:terminationGracePeriodSeconds': {}}}}}}
    - {manager: rollwright, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:16Z', fieldsType: FieldsV1, fieldsV1: {'f:metadata': {'f:annotations': {.: {}, 'f:deployment.kubernetes.io/revision': {}}}, 'f:status': {'f:availableReplicas': {}, 'f:conditions': {.: {}, 'k:{"type":"Available"}': {.: {}, 'f:lastTransitionTime': {}, 'f:lastUpdateTime': {}, 'f:message': {}, 'f:reason': {}, 'f:status': {}, 'f:type': {}}, 'k:{"type":"Progressing"}': {.: {}, 'f:lastTransitionTime': {}, 'f:lastUpdateTime': {}, 'f:message': {}, 'f:reason': {}, 'f:status': {}, 'f:type': {}}}, 'f:observedGeneration': {}, 'f:readyReplicas': {}, 'f:replicas': {}, 'f:updatedReplicas': {}}}, subresource: status}
  spec:
    replicas: 4
    selector: {matchLabels: {app: at-rest-native}}
    template: {metadata: {labels: {app: at-rest-native}}, spec: {containers: [{name: app, image: 'app:v2', resources: {}, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File, imagePullPolicy: IfNotPresent}], restartPolicy: Always, terminationGracePeriodSeconds: 30, dnsPolicy: ClusterFirst, securityContext: {}, schedulerName: default-scheduler}}
    strategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 0, maxSurge: 1}}
    revisionHistoryLimit: 10
    progressDeadlineSeconds: 600
  status:
    observedGeneration: 2
    replicas: 4
    updatedReplicas: 4
    readyReplicas: 4
    availableReplicas: 4
    conditions:
    - type: Available
      status: 'True'
      lastUpdateTime: '2026-12-25T13:06:15Z'
      lastTransitionTime: '2026-12-25T13:06:15Z'
      reason: MinimumReplicasAvailable
      message: Enough pods are available.
    - type: Progressing
      status: 'True'
      lastUpdateTime: '2026-12-25T13:06:16Z'
      lastTransitionTime: '2026-12-25T13:06:15Z'
      reason: NewReplicaSetAvailable
      message: 'Revision 2 (at-rest-native-hdsmpg6wlh), begun 2026-12-25T13:06:15Z: rolled out'
replicaSets:
- metadata:
    name: at-rest-native-nm8djrtkxk
    uid: ec732440-1b06-4ba0-ae87-4adbd0fa02f2
    generation: 5
    labels:
      app: at-rest-native
      pod-template-hash: nm8djrtkxk
      rollwright.dev/first-seen: ca010913fb0fd8410714a2b6783e946886bb8a37
      rollwright.dev/revision: '1'
      rollwright.dev/stable: '1'
      rollwright.dev/template: ca010913fb0fd8410714a2b6783e946886bb8a37
    annotations:
      deployment.kubernetes.io/desired-replicas: '4'
      deployment.kubernetes.io/max-replicas: '5'
      deployment.kubernetes.io/revision: '1'
    ownerReferences:
    - {apiVersion: apps/v1, kind: Deployment, name: at-rest-native, uid: 301cb64a-68f0-4ee2-9614-c9bbaec5c34c, controller: true, blockOwnerDeletion: true}
    managedFields:
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:16Z', fieldsType: FieldsV1, fieldsV1: {'f:status': {'f:observedGeneration': {}, 'f:replicas': {}}}, subresource: status}
    - {manager: rollwright, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:16Z', fieldsType: FieldsV1, fieldsV1: {'f:metadata': {'f:annotations': {.: {}, 'f:deployment.kubernetes.io/desired-replicas': {}, 'f:deployment.kubernetes.io/max-replicas': {}, 'f:deployment.kubernetes.io/revision': {}}, 'f:labels': {.: {}, 'f:app': {}, 'f:pod-template-hash': {}, 'f:rollwright.dev/first-seen': {}, 'f:rollwright.dev/revision': {}, 'f:rollwright.dev/stable': {}, 'f:rollwright.dev/template': {}}, 'f:ownerReferences': {.: {}, 'k:{"uid":"301cb64a-68f0-4ee2-9614-c9bbaec5c34c"}': {}}}, 'f:spec': {'f:replicas': {}, 'f:selector': {}, 'f:template': {'f:metadata': {'f:labels': {.: {}, 'f:app': {}, 'f:pod-template-hash': {}}}, 'f:spec': {'f:containers': {'k:{"name":"app"}': {.: {}, 'f:image': {}, 'f:imagePullPolicy': {}, 'f:name': {}, 'f:resources': {}, 'f:terminationMessagePath': {}, 'f:terminationMessagePolicy': {}}}, 'f:dnsPolicy': {}, 'f:restartPolicy': {}, 'f:schedulerName': {}, 'f:securityContext': {}, 'f:terminationGracePeriodSeconds': {}}}}}}
  spec:
    replicas: 0
    selector: {matchLabels: {app: at-rest-native, pod-template-hash: nm8djrtkxk}}
    template: {metadata: {labels: {app: at-rest-native, pod-template-hash: nm8djrtkxk}}, spec: {containers: [{name: app, image: 'app:v1', resources: {}, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File, imagePullPolicy: IfNotPresent}], restartPolicy: Always, terminationGracePeriodSeconds: 30, dnsPolicy: ClusterFirst, securityContext: {}, schedulerName: default-scheduler}}
- metadata:
    name: at-rest-native-hdsmpg6wlh
    uid: 7f4b742e-7034-40cc-9ff4-a4133daec6f3
    generation: 4
    labels:
      app: at-rest-native
      pod-template-hash: hdsmpg6wlh
      rollwright.dev/first-seen: e94dbf04b5e7cb83aa78a9a5030c351541916daa
      rollwright.dev/revision: '2'
      rollwright.dev/stable: '2'
      rollwright.dev/template: e94dbf04b5e7cb83aa78a9a5030c351541916daa
    annotations:
      deployment.kubernetes.io/desired-replicas: '4'
      deployment.kubernetes.io/max-replicas: '5'
      deployment.kubernetes.io/revision: '2'
    ownerReferences:
    - {apiVersion: apps/v1, kind: Deployment, name: at-rest-native, uid: 301cb64a-68f0-4ee2-9614-c9bbaec5c34c, controller: true, blockOwnerDeletion: true}
    managedFields:
    - {manager: kube-controller-manager, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:16Z', fieldsType: FieldsV1, fieldsV1: {'f:status': {'f:availableReplicas': {}, 'f:fullyLabeledReplicas': {}, 'f:observedGeneration': {}, 'f:readyReplicas': {}, 'f:replicas': {}}}, subresource: status}
    - {manager: rollwright, operation: Update, apiVersion: apps/v1, time: '2026-12-25T13:06:16Z', fieldsType: FieldsV1, fieldsV1: {'f:metadata': {'f:annotations': {.: {}, 'f:deployment.kubernetes.io/desired-replicas': {}, 'f:deployment.kubernetes.io/max-replicas': {}, 'f:deployment.kubernetes.io/revision': {}}, 'f:labels': {.: {}, 'f:app': {}, 'f:pod-template-hash': {}, 'f:rollwright.dev/first-seen': {}, 'f:rollwright.dev/revision': {}, 'f:rollwright.dev/stable': {}, 'f:rollwright.dev/template': {}}, 'f:ownerReferences': {.: {}, 'k:{"uid":"301cb64a-68f0-4ee2-9614-c9bbaec5c34c"}': {}}}, 'f:spec': {'f:replicas': {}, 'f:selector': {}, 'f:template': {'f:metadata': {'f:labels': {.: {}, 'f:app': {}, 'f:pod-template-hash': {}}}, 'f:spec': {'f:containers': {'k:{"name":"app"}': {.: {}, 'f:image': {}, 'f:imagePullPolicy': {}, 'f:name': {}, 'f:resources': {}, 'f:terminationMessagePath': {}, 'f:terminationMessagePolicy': {}}}, 'f:dnsPolicy': {}, 'f:restartPolicy': {}, 'f:schedulerName': {}, 'f:securityContext': {}, 'f:terminationGracePeriodSeconds': {}}}}}}
  spec:
    replicas: 4
    selector: {matchLabels: {app: at-rest-native, pod-template-hash: hdsmpg6wlh}}
    template: {metadata: {labels: {app: at-rest-native, pod-template-hash: hdsmpg6wlh}}, spec: {containers: [{name: app, image: 'app:v2', resources: {}, terminationMessagePath: /dev/termination-log, terminationMessagePolicy: File, imagePullPolicy: IfNotPresent}], restartPolicy: Always, terminationGracePeriodSeconds: 30, dnsPolicy: ClusterFirst, securityContext: {}, schedulerName: default-scheduler}}
