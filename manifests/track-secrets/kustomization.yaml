# Lets the controller restart pods when a Secret changes. Apply it beside track-config/.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - rbac.yaml
