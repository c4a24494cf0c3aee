web: {tag: v1}  # Its autoscaler sets the replica count.
api: {tag: v1, replicas: 2}
worker: {tag: latest, replicas: 1, strategy: Recreate}  # `convert` warns of this tag.
