# The policy of canary.yaml on an apps/v1 Deployment. Only `rollwright run --native` follows it:
# the built-in controller would replace every pod.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: canary-native
  annotations:
    rollwright.dev/fail-fast: "true"
    rollwright.dev/auto-rollback: "true"
    rollwright.dev/rollback-window: "2"
    rollwright.dev/steps: |
      - {weight: 20, hold: 5m}
      - {weight: 50}
spec:
  replicas: 10
  progressDeadlineSeconds: 120
  selector:
    matchLabels: {app: canary-native}
  template:
    metadata:
      labels: {app: canary-native}
    spec:
      containers:
        - name: nginx
          image: nginx:1.27
          readinessProbe:
            httpGet: {path: /, port: 80}
