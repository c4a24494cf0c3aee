# A change to the ConfigMap gets 1 of 4 pods until `rollwright promote greeter`. The other 3 keep the old data.
apiVersion: v1
kind: ConfigMap
metadata:
  name: greeter
data:
  app.ini: |
    greeting = hello
    timeout = 30
---
apiVersion: rollwright.dev/v1alpha1
kind: Deployment
metadata:
  name: greeter
spec:
  replicas: 4
  rollout:
    config: {configMaps: pin}
    steps:
      - {weight: 25}
  selector:
    matchLabels: {app: greeter}
  template:
    metadata:
      labels: {app: greeter}
    spec:
      containers:
        - name: nginx
          image: nginx:1.27
          volumeMounts:
            - {name: config, mountPath: /etc/greeter}
      volumes:
        - name: config
          configMap: {name: greeter}
