apiVersion: apps/v1
kind: Deployment
metadata:
  name: rollwright
  namespace: rollwright-system
  labels:
    app.kubernetes.io/name: rollwright
spec:
  replicas: 2
  # In native mode rollwright rolls this Deployment itself, so no old replica may go before a new
  # one has proved itself. A standby counts as ready.
  minReadySeconds: 10
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: rollwright
  template:
    metadata:
      labels:
        app.kubernetes.io/name: rollwright
    spec:
      serviceAccountName: rollwright
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        # As in the Dockerfile. The kubelet hands the runtime only the image's user, which leaves group 0.
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: rollwright
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: rollwright
      containers:
        - name: rollwright
          image: rollwright:0.1.0
          args: [run, "--listen=:8080", --endpoints=/etc/rollwright/endpoints.yaml]
          ports:
            - {name: metrics, containerPort: 8080, protocol: TCP}
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
          # No CPU limit: a throttled leader is late to renew its Lease.
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          # The whole folder: the kubelet never updates a subPath.
          volumeMounts:
            - {name: endpoints, mountPath: /etc/rollwright, readOnly: true}
      volumes:
        - name: endpoints
          secret: {secretName: rollwright-endpoints, optional: true}
