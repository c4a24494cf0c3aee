# Optional admission policies against mistakes that stop or restart pods, or confuse naming. Kubernetes 1.30 or later.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - replica-set-template.yaml
  - collision-count.yaml
  - change-of-kind.yaml
