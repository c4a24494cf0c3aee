apiVersion: rollwright.dev/v1alpha1
kind: Deployment
metadata:
  name: manual-step-custom
spec:
  progressDeadlineSeconds: 600
  replicas: 4
  revisionHistoryLimit: 10
  rollout:
    steps:
    - partition: 3
    - partition: 2
    - partition: 1
  selector:
    matchLabels:
      app: manual-step-custom
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
    type: RollingUpdate
  template:
    metadata:
      labels:
        app: manual-step-custom
    spec:
      containers:
      - image: app:v2
        name: app
