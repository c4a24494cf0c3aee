# A plain Deployment, which shop-policy.yaml gates. In the sandbox, 1% of this image's requests fail.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
  labels: {app: shop}
spec:
  replicas: 8
  selector:
    matchLabels: {app: shop}
  template:
    metadata:
      labels: {app: shop}
      annotations:
        sandbox.rollwright.dev/traffic: rps5000 # Busy pods give a verdict within seconds.
    spec:
      containers:
        - name: shop
          image: shop:1.0-errors1
