# Whoever may view or edit apps/v1 Deployments may do the same with the custom kind and policies.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rollwright-view
  labels:
    app.kubernetes.io/name: rollwright
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [rollwright.dev]
    resources: [deployments, deployments/scale, deployments/status, rolloutpolicies]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rollwright-edit
  labels:
    app.kubernetes.io/name: rollwright
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [rollwright.dev]
    resources: [deployments, deployments/scale, rolloutpolicies]
    verbs: [create, update, patch, delete, deletecollection]
  # For `migrate`, in both directions: OwnerReferencesPermissionEnforcement asks it of whoever gives a
  # ReplicaSet to a Deployment. It lets them delay that Deployment's deletion, as `patch` does already.
  - apiGroups: [rollwright.dev, apps]
    resources: [deployments/finalizers]
    verbs: [update]
