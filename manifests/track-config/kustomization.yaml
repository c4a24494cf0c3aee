# Lets the controller track ConfigMaps. Apply it beside base/ or an overlay of that, and add --track-config
# to the controller's arguments.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - rbac.yaml
