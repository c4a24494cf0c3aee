{{- range $name, $service := .Values }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  annotations:
spec:
  {{- with $service.replicas }}
  replicas: {{ . }}
  {{- end }}
  strategy:
    type: {{ $service.strategy | default "RollingUpdate" }}
  selector:
    matchLabels: {app: {{ $name }}}
  template:
    metadata:
      labels: {app: {{ $name }}}
    spec:
      containers:
        - name: app
          image: {{ $name }}:{{ $service.tag }}
          env:
          ports:
            - {name: http, containerPort: 8080}
      volumes:
{{- end }}
