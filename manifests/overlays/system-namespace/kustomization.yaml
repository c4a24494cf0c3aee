# Keeps the Lease in rollwright-system, for clusters where kube-system is closed. In a copy, name another
# namespace, which must exist, in all three places below, or build on ../native.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
patches:
  - target: {name: rollwright-(election|probe)}
    patch: |
      - {op: replace, path: /metadata/namespace, value: rollwright-system}
  # Pods with Leases in two namespaces would both lead. A selector cannot change, so with this label
  # the server refuses a change of place until the Deployment is deleted.
  - target: {kind: Deployment, name: rollwright}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --system-namespace=rollwright-system}
      - {op: add, path: /spec/selector/matchLabels/system-namespace, value: rollwright-system}
      - op: copy
        from: /spec/selector/matchLabels/system-namespace
        path: /spec/template/metadata/labels/system-namespace
