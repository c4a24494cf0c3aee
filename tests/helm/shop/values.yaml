web: {tag: v1}  # Its autoscaler sets the replica count.
api: {tag: v1, replicas: 2}
worker: {tag: v1, replicas: 1, strategy: Recreate}
