# Each new template gets 2 of 10 pods for five minutes, then 5 until `rollwright promote canary`.
# If its pods crash or stop becoming available, they return to the stable revision.
apiVersion: rollwright.dev/v1alpha1
kind: Deployment
metadata:
  name: canary
spec:
  replicas: 10
  progressDeadlineSeconds: 120
  rollout:
    failFast: true
    autoRollback: true
    rollbackWindow: 2
    steps:
      - {weight: 20, hold: 5m}
      - {weight: 50}
  selector:
    matchLabels: {app: canary}
  template:
    metadata:
      labels: {app: canary}
    spec:
      containers:
        - name: nginx
          image: nginx:1.27
          readinessProbe:
            httpGet: {path: /, port: 80}
