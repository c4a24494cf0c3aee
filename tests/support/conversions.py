"""An application's manifests for each kind of Deployment, to convert."""

from controller.files.conversion import convert
from controller.files.reader import read_bytes
from controller.model.resources import CUSTOM, NATIVE

# VERSION marks what a conversion changes. Every apps/v1 that is written out must stay.
APP = """\
# The web tier, apps/v1.
apiVersion: VERSION  # moved
kind: Deployment
metadata: {name: web}
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: app
          image: app:v1
          env: [{name: A, value: "on"}]
          envFrom: [{configMapRef: {name: settings}}]
        - name: proxy
          image: proxy:v1
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, annotations: {team: a}}
spec:
  scaleTargetRef: {apiVersion: "VERSION", kind: Deployment, name: web}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  annotations:
    example: |
      apiVersion: apps/v1
      kind: Deployment
  name: web
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: database}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: web}
"""
NATIVE_APP, CUSTOM_APP = (APP.replace("VERSION", kind.api_version) for kind in (NATIVE, CUSTOM))
SCALED_OBJECT = """\
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: web}
spec:
  scaleTargetRef:
    name: web
"""


def converted(text, to=CUSTOM):
    content, warnings = convert(read_bytes(text.encode(), "f"), to)
    return content.decode(), warnings


def objects_in(text):
    return [manifest.body for manifest in read_bytes(text.encode(), "output").manifests]
