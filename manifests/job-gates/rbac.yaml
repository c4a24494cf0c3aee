apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rollwright-job-gates
  labels:
    app.kubernetes.io/name: rollwright
rules:
  # A gate's Job is made from the template of a suspended CronJob.
  - apiGroups: [batch]
    resources: [cronjobs]
    verbs: [get]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [create, get, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rollwright-job-gates
  labels:
    app.kubernetes.io/name: rollwright
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: rollwright-job-gates}
subjects:
  - {kind: ServiceAccount, name: rollwright, namespace: rollwright-system}
