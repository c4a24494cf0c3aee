# Rolls back a release of shop.yaml that fails more of its requests than the stable revision does.
apiVersion: rollwright.dev/v1alpha1
kind: RolloutPolicy
metadata:
  name: shop
spec:
  selector:
    matchLabels: {app: shop}
  steps:
    - {weight: 25, hold: 5s} # In production, hold for minutes.
  gates:
    - name: errors
      interval: 1s # In production, leave these two at their default of 30s.
      warmUp: 1s
      compare:
        endpoint: prometheus
        bad: http_requests_total{namespace="$namespace",pod=~"$pods",code=~"5.."}
        total: http_requests_total{namespace="$namespace",pod=~"$pods"}
