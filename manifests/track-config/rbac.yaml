apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rollwright-track-config
  labels:
    app.kubernetes.io/name: rollwright
rules:
  # It reads those that a template refers to, and keeps a copy of each pinned one for each revision.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rollwright-track-config
  labels:
    app.kubernetes.io/name: rollwright
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: rollwright-track-config}
subjects:
  - {kind: ServiceAccount, name: rollwright, namespace: rollwright-system}
