apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rollwright-track-secrets
  labels:
    app.kubernetes.io/name: rollwright
rules:
  # It reads those that a template refers to, and keeps only a keyed digest. A watch begins with a list.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rollwright-track-secrets
  labels:
    app.kubernetes.io/name: rollwright
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: rollwright-track-secrets}
subjects:
  - {kind: ServiceAccount, name: rollwright, namespace: rollwright-system}
