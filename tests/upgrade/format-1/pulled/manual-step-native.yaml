apiVersion: apps/v1
kind: Deployment
metadata:
  name: manual-step-native
  annotations:
    rollwright.dev/steps: '[{"partition": 3}, {"partition": 2}, {"partition": 1}]'
spec:
  replicas: 4
  selector:
    matchLabels:
      app: manual-step-native
  template:
    metadata:
      labels:
        app: manual-step-native
    spec:
      containers:
      - name: app
        image: app:v2
        resources: {}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
        imagePullPolicy: IfNotPresent
      restartPolicy: Always
      terminationGracePeriodSeconds: 30
      dnsPolicy: ClusterFirst
      securityContext: {}
      schedulerName: default-scheduler
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  revisionHistoryLimit: 10
  progressDeadlineSeconds: 600
