apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: deployments.rollwright.dev
  labels:
    app.kubernetes.io/name: rollwright
  annotations:
    # Deleting this definition deletes every custom Deployment, and their pods with them.
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: rollwright.dev
  scope: Namespaced
  names:
    kind: Deployment
    listKind: DeploymentList
    plural: deployments
    singular: deployment
    shortNames: [rwd]
    categories: [all]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
        scale:
          specReplicasPath: .spec.replicas
          statusReplicasPath: .status.replicas
          labelSelectorPath: .status.selector
      additionalPrinterColumns:
        - {name: Desired, type: integer, jsonPath: .spec.replicas}
        - {name: Ready, type: integer, jsonPath: .status.readyReplicas}
        - {name: Up-to-date, type: integer, jsonPath: .status.updatedReplicas}
        - {name: Available, type: integer, jsonPath: .status.availableReplicas}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        # After Age, so that a script which counts columns goes on working.
        - {name: State, type: string, jsonPath: .status.rollout.state}
        - {name: Step, type: string, jsonPath: .status.rollout.step}
        - {name: Revision, type: string, priority: 1, jsonPath: .status.revision}
        - {name: Image, type: string, priority: 1, jsonPath: ".spec.template.spec.containers[0].image"}
        - {name: Selector, type: string, priority: 1, jsonPath: .status.selector}
      schema:
        openAPIV3Schema:
          description: >-
            A Deployment that rollwright rolls out, on any cluster. It is written like an apps/v1
            Deployment, and runs its pods through ordinary ReplicaSets.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            # Charts render null for a value that is not set, and apps/v1 takes that. So every optional field
            # is nullable or has a default, which replaces a null. In a map or list of strings, null means "".
            spec:
              description: Which pods should run, how many, and how to replace them.
              type: object
              required: [selector, template]
              x-kubernetes-validations:
                - rule: >-
                    self.progressDeadlineSeconds > (has(self.minReadySeconds) ? self.minReadySeconds : 0)
                  fieldPath: .progressDeadlineSeconds
                  message: must be greater than minReadySeconds
                - rule: |-
                    !has(self.selector.matchLabels) || self.selector.matchLabels.all(key,
                      has(self.template.metadata) && has(self.template.metadata.labels)
                      && key in self.template.metadata.labels
                      && self.template.metadata.labels[key] == self.selector.matchLabels[key])
                  fieldPath: .template.metadata.labels
                  message: must include every label of selector.matchLabels
                - rule: |-
                    !has(self.selector.matchExpressions) || self.selector.matchExpressions.all(e,
                      (e.operator in ['In', 'Exists']) == (
                        has(self.template.metadata) && has(self.template.metadata.labels)
                        && e.key in self.template.metadata.labels
                        && (!has(e.values) || size(e.values) == 0
                          || self.template.metadata.labels[e.key] in e.values)))
                  fieldPath: .template.metadata.labels
                  message: must satisfy every one of selector.matchExpressions
                - rule: >-
                    self.strategy.type != 'Recreate' || !has(self.rollout)
                    || !(has(self.rollout.partition) || (has(self.rollout.steps) && size(self.rollout.steps) > 0))
                  fieldPath: .rollout
                  message: a partition or steps need the RollingUpdate strategy, since Recreate never runs two templates
                - rule: self.strategy.type != 'Recreate' || !has(self.rollout) || !has(self.rollout.blueGreen)
                  fieldPath: .rollout
                  message: blueGreen needs the RollingUpdate strategy, since Recreate never runs two templates
              properties:
                replicas:
                  description: How many pods should run. Defaults to 1. Leave it out if an autoscaler sets it.
                  type: integer
                  format: int32
                  minimum: 0
                  default: 1
                minReadySeconds:
                  description: How long a pod must stay ready before it counts as available. Defaults to 0.
                  type: integer
                  nullable: true
                  format: int32
                  minimum: 0
                progressDeadlineSeconds:
                  description: How long a rollout may make no progress before it is reported as failed. Defaults to 600.
                  type: integer
                  format: int32
                  default: 600
                revisionHistoryLimit:
                  description: How many old ReplicaSets to keep for rollbacks. Defaults to 10.
                  type: integer
                  format: int32
                  minimum: 0
                  default: 10
                paused:
                  description: While true, a change of the template starts no rollout. Scaling goes on.
                  type: boolean
                  nullable: true
                selector:
                  description: >-
                    The labels of this Deployment's pods and ReplicaSets. It must match the template,
                    and can never change.
                  type: object
                  x-kubernetes-map-type: atomic
                  x-kubernetes-validations:
                    - rule: >-
                        (has(self.matchLabels) && size(self.matchLabels) > 0)
                        || (has(self.matchExpressions) && size(self.matchExpressions) > 0)
                      message: must not be empty, which would select every pod
                    # As in apps/v1, an empty map or list is the same as none.
                    - rule: |-
                        (has(self.matchLabels) ? self.matchLabels : {})
                          == (has(oldSelf.matchLabels) ? oldSelf.matchLabels : {})
                        && (has(self.matchExpressions) ? self.matchExpressions : [])
                            .map(e, [[e.key, e.operator], has(e.values) ? e.values : []])
                          == (has(oldSelf.matchExpressions) ? oldSelf.matchExpressions : [])
                            .map(e, [[e.key, e.operator], has(e.values) ? e.values : []])
                      message: field is immutable
                  properties:
                    matchLabels:
                      description: Labels that a pod must have, each with exactly this value.
                      type: object
                      nullable: true
                      maxProperties: 64
                      additionalProperties:
                        type: string
                        default: ""
                        maxLength: 63
                        pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                      x-kubernetes-validations:
                        - rule: >-
                            self.all(key, key.matches(
                            '^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                          message: each key must be a label name, such as app or example.com/tier
                    matchExpressions:
                      description: Conditions that a pod's labels must all meet.
                      type: array
                      nullable: true
                      maxItems: 64
                      x-kubernetes-list-type: atomic
                      items:
                        type: object
                        required: [key, operator]
                        x-kubernetes-validations:
                          - rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                            message: In and NotIn need values; Exists and DoesNotExist take none
                        properties:
                          key:
                            description: The name of the label.
                            type: string
                            maxLength: 317
                            pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                          operator:
                            description: How the label is tested.
                            type: string
                            maxLength: 12
                            enum: [In, NotIn, Exists, DoesNotExist]
                          values:
                            description: The values for In and NotIn.
                            type: array
                            nullable: true
                            maxItems: 256
                            x-kubernetes-list-type: atomic
                            items:
                              type: string
                              default: ""
                              maxLength: 63
                              pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                strategy:
                  description: How old pods are replaced by new ones.
                  type: object
                  # rollingUpdate gets no default here, or a switch to Recreate would be refused.
                  default: {}
                  x-kubernetes-validations:
                    - rule: self.type != 'Recreate' || !has(self.rollingUpdate)
                      fieldPath: .rollingUpdate
                      message: must be left out when type is Recreate
                  properties:
                    type:
                      description: >-
                        RollingUpdate, the default, replaces pods a few at a time. Recreate stops every
                        old pod before it starts a new one.
                      type: string
                      enum: [RollingUpdate, Recreate, ""]
                      default: RollingUpdate
                    rollingUpdate:
                      description: The limits of a rolling update. If left out, both are 25%.
                      type: object
                      nullable: true
                      x-kubernetes-validations:
                        - rule: >-
                            !(string(self.maxSurge).matches('^0+%?$') && string(self.maxUnavailable).matches('^0+%?$'))
                          fieldPath: .maxUnavailable
                          message: must not be 0 when maxSurge is 0, or no pod could ever be replaced
                      properties:
                        maxSurge:
                          description: >-
                            How many pods may run beyond replicas: a count, or a percentage that is
                            rounded up. Defaults to 25%.
                          x-kubernetes-int-or-string: true
                          maxLength: 16
                          default: 25%
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self >= 0 && self <= 2147483647 : self.matches('^[0-9]+%$')"
                              message: must be a count such as 2, or a percentage such as 25%
                        maxUnavailable:
                          description: >-
                            How many of replicas may be unavailable: a count, or a percentage that is
                            rounded down. Defaults to 25%.
                          x-kubernetes-int-or-string: true
                          maxLength: 16
                          default: 25%
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self >= 0 && self <= 2147483647 : self.matches('^0*(100|[0-9]{1,2})%$')"
                              message: must be a count such as 2, or a percentage from 0% to 100%
                rollout:
                  description: Canaries, blue-green, gates and automatic rollback. Without it or a RolloutPolicy, every pod is replaced in one go.
                  type: object
                  nullable: true
                  x-kubernetes-validations:
                    - rule: "!(has(self.partition) && has(self.steps) && size(self.steps) > 0)"
                      message: partition and steps cannot be used together
                    - rule: "!has(self.gates) || size(self.gates) == 0 || has(self.blueGreen) || (has(self.steps) && size(self.steps) > 0)"
                      message: "gates need steps to judge; add one, such as {weight: 10, hold: 5m}"
                    - rule: |-
                        !has(self.steps) || self.steps.all(step, !has(step.gates) || step.gates.all(name,
                          has(self.gates) && self.gates.exists(gate, gate.name == name)))
                      message: a step can only name gates that are declared in gates
                    - rule: "!has(self.blueGreen) || !(has(self.partition) || (has(self.steps) && size(self.steps) > 0))"
                      message: blueGreen takes the place of steps and a partition; remove one
                    - rule: "!has(self.blueGreen) || has(self.traffic)"
                      message: "blueGreen needs a Service to switch; add traffic: {service: NAME}"
                    - rule: |-
                        !has(self.blueGreen) || !has(self.blueGreen.gates) || self.blueGreen.gates.all(name,
                          has(self.gates) && self.gates.exists(gate, gate.name == name))
                      message: blueGreen can only name gates that are declared in gates
                  properties:
                    partition:
                      description: How many pods stay on the stable revision; a count, or a percentage that is rounded up.
                      x-kubernetes-int-or-string: true
                      nullable: true
                      maxLength: 16
                      x-kubernetes-validations:
                        - rule: "type(self) == int ? self >= 0 && self <= 2147483647 : self.matches('^(100|[0-9]{1,2})%$')"
                          message: must be a count such as 3, or a percentage from 0% to 100%
                    steps:
                      description: The splits that each new template passes through, in order.
                      type: array
                      nullable: true
                      maxItems: 100
                      x-kubernetes-list-type: atomic
                      items:
                        type: object
                        x-kubernetes-validations:
                          - rule: has(self.weight) != has(self.partition)
                            message: a step needs a weight or a partition, and not both
                        properties:
                          weight:
                            description: The new revision's share in percent; of the requests if traffic has a route, else of the pods, rounded up to at least one.
                            type: integer
                            nullable: true
                            format: int32
                            minimum: 0
                            maximum: 100
                          partition:
                            description: In place of a weight, how many pods stay on the stable revision; a count, or a percentage that is rounded up.
                            x-kubernetes-int-or-string: true
                            nullable: true
                            # Not a rule: 1.30 prices one as if the text had no limit, and refuses the CRD.
                            pattern: ^(100|[0-9]{1,2})%$
                            minimum: 0
                            maximum: 2147483647
                          hold:
                            description: How long to wait once the new pods are available. If left out, until `rollwright promote`.
                            type: string
                            nullable: true
                            maxLength: 48
                            x-kubernetes-validations:
                              - rule: self.matches('^([0-9]{1,6}([.][0-9]{1,3})?(ms|s|m|h)){1,4}$')
                                message: must be a duration such as 30s, 5m or 1h30m
                          gates:
                            description: The names of the gates that this step must pass. If left out, all of them; [] means none.
                            type: array
                            nullable: true
                            maxItems: 10
                            x-kubernetes-list-type: atomic
                            items: {type: string, maxLength: 63}
                    autoRollback:
                      description: Whether pods return to the stable revision when a release fails.
                      type: boolean
                      nullable: true
                    failFast:
                      description: >-
                        Whether a release fails as soon as its pods show that they cannot work, and becomes
                        stable only after they have run for 30 seconds without a restart.
                      type: boolean
                      nullable: true
                    rollbackWindow:
                      description: A return to one of this many revisions that succeeded before the stable one skips the steps.
                      type: integer
                      nullable: true
                      format: int32
                      minimum: 0
                    # Helm and Argo CD do not refuse an unknown field, and the server would drop it. So a gate keeps
                    # what is misspelt, and the controller reports it and holds the release.
                    gates:
                      description: Checks that a step must pass. If one fails, the pods return to the stable revision.
                      type: array
                      nullable: true
                      maxItems: 10
                      x-kubernetes-list-type: atomic
                      x-kubernetes-validations:
                        - rule: self.all(gate, self.exists_one(other, other.name == gate.name))
                          message: two gates cannot have the same name
                      items:
                        type: object
                        required: [name]
                        x-kubernetes-preserve-unknown-fields: true
                        x-kubernetes-validations:
                          - rule: "[has(self.compare), has(self.threshold), has(self.job), has(self.webhook)].exists_one(given, given)"
                            message: a gate needs exactly one of compare, threshold, job and webhook
                        properties:
                          name:
                            description: What steps and messages call this gate.
                            type: string
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                          interval:
                            description: How often to measure, or to ask again. Defaults to 30s, and is at least 1s.
                            type: string
                            nullable: true
                            maxLength: 48
                            x-kubernetes-validations:
                              - rule: self.matches('^([0-9]{1,6}([.][0-9]{1,3})?(ms|s|m|h)){1,4}$')
                                message: must be a duration such as 30s, 5m or 1h30m
                          warmUp:
                            description: How long new pods run before they are judged. Defaults to 30s for compare and threshold, else 0s.
                            type: string
                            nullable: true
                            maxLength: 48
                            x-kubernetes-validations:
                              - rule: self.matches('^([0-9]{1,6}([.][0-9]{1,3})?(ms|s|m|h)){1,4}$')
                                message: must be a duration such as 30s, 5m or 1h30m
                          timeout:
                            description: How long the gate may stay undecided in a step before it fails. Defaults to 30m.
                            type: string
                            nullable: true
                            maxLength: 48
                            x-kubernetes-validations:
                              - rule: self.matches('^([0-9]{1,6}([.][0-9]{1,3})?(ms|s|m|h)){1,4}$')
                                message: must be a duration such as 30s, 5m or 1h30m
                          dryRun:
                            description: Whether the gate only reports, and neither holds nor fails a release.
                            type: boolean
                            nullable: true
                          compare:
                            description: Fails when the new pods serve a larger share of bad requests than the stable ones.
                            type: object
                            nullable: true
                            required: [endpoint, bad, total]
                            x-kubernetes-preserve-unknown-fields: true
                            properties:
                              endpoint:
                                description: The name of a prometheus endpoint in the controller's file of endpoints.
                                type: string
                                pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                              bad:
                                description: A counter of bad requests, selected with $pods, $hash or $service; or one such counter minus another.
                                type: string
                                minLength: 1
                                maxLength: 4096
                              total:
                                description: A counter of all requests, selected with $pods, $hash or $service.
                                type: string
                                minLength: 1
                                maxLength: 4096
                              tolerance:
                                description: How many times the stable revision's share of bad requests is still acceptable. Defaults to 1.5.
                                type: number
                                nullable: true
                                minimum: 1
                                maximum: 100
                              negligible:
                                description: A share of bad requests that is small enough to pass. Defaults to 1%.
                                type: string
                                nullable: true
                                maxLength: 16
                                x-kubernetes-validations:
                                  - rule: self.matches('^[0-9]{1,2}([.][0-9]{1,6})?%$')
                                    message: must be a percentage below 100%, such as 0.5%
                          threshold:
                            description: Fails when the result of a query stays outside fixed limits.
                            type: object
                            nullable: true
                            required: [endpoint, query]
                            x-kubernetes-preserve-unknown-fields: true
                            x-kubernetes-validations:
                              - rule: has(self.min) || has(self.max)
                                message: a threshold needs min, max or both
                              - rule: "!has(self.min) || !has(self.max) || self.min <= self.max"
                                message: min must not be above max
                            properties:
                              endpoint:
                                description: The name of a prometheus endpoint in the controller's file of endpoints.
                                type: string
                                pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                              query:
                                description: A PromQL query, which may use $namespace, $name, $pods, $hash and $service.
                                type: string
                                minLength: 1
                                maxLength: 4096
                              min:
                                description: The lowest result that passes.
                                type: number
                                nullable: true
                              max:
                                description: The highest result that passes.
                                type: number
                                nullable: true
                          job:
                            description: Runs a Job in each step, and passes if it completes.
                            type: object
                            nullable: true
                            required: [fromCronJob]
                            x-kubernetes-preserve-unknown-fields: true
                            properties:
                              fromCronJob:
                                description: The suspended CronJob, in this namespace, whose template the Job is made from.
                                type: string
                                pattern: ^[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?$
                          webhook:
                            description: Asks a service in each step. A status of 200 to 202 passes, and 422 fails.
                            type: object
                            nullable: true
                            required: [endpoint]
                            x-kubernetes-preserve-unknown-fields: true
                            properties:
                              endpoint:
                                description: The name of a webhook endpoint in the controller's file of endpoints.
                                type: string
                                pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                              metadata:
                                description: Sent with each request.
                                type: object
                                nullable: true
                                additionalProperties: {type: string, default: ""}
                    gate:
                      description: Not a field. It is refused, since dropping it would leave a release with no gates.
                      type: array
                      items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                      x-kubernetes-validations:
                        - rule: "false"
                          message: the field is called gates
                    notify:
                      description: The endpoints to tell when a release starts, waits for a person, succeeds or fails.
                      type: array
                      nullable: true
                      maxItems: 10
                      x-kubernetes-list-type: atomic
                      items:
                        type: string
                        pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                    # It keeps what is misspelt too, so that the controller can report it.
                    config:
                      description: The ConfigMaps and Secrets that are part of a revision. It needs a controller with --track-config.
                      type: object
                      nullable: true
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        configMaps:
                          description: With pin, each revision gets a copy of its ConfigMaps, so a change can be rolled back. With restart, a change only starts a release.
                          type: string
                          nullable: true
                          enum: [pin, restart, null]
                        secrets:
                          description: With restart, a change replaces the pods. Secrets are never copied.
                          type: string
                          nullable: true
                          enum: [restart, null]
                        ignore:
                          description: The objects that pods reload in place, such as configmap/feature-flags or secret/tls.
                          type: array
                          nullable: true
                          maxItems: 100
                          x-kubernetes-list-type: atomic
                          items:
                            type: string
                            pattern: ^(configmap|secret)/[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?$
                    # Like a gate, these two keep what is misspelt. Dropping httpRoute would turn 1% of requests into a whole pod.
                    traffic:
                      description: The Service, and any route, through which requests reach the pods.
                      type: object
                      nullable: true
                      required: [service]
                      x-kubernetes-preserve-unknown-fields: true
                      x-kubernetes-validations:
                        - rule: "!(has(self.httpRoute) && has(self.grpcRoute))"
                          message: httpRoute and grpcRoute cannot be used together
                        - rule: "!has(self.header) || has(self.httpRoute) || has(self.grpcRoute)"
                          message: header needs httpRoute or grpcRoute
                      properties:
                        service:
                          description: Your Service, in this namespace. NAME-stable and NAME-preview are made from it, and each selects one revision.
                          type: string
                          maxLength: 55
                          pattern: ^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$
                        httpRoute:
                          description: The HTTPRoute, in this namespace, whose requests for the Service are split during a release.
                          type: string
                          nullable: true
                          pattern: ^[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?$
                        grpcRoute:
                          description: In place of httpRoute, a GRPCRoute.
                          type: string
                          nullable: true
                          pattern: ^[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?$
                        drain:
                          description: How long pods stay after requests were turned away from them. Set it above the gateway's lag. Defaults to 10s.
                          type: string
                          nullable: true
                          maxLength: 48
                          x-kubernetes-validations:
                            - rule: self.matches('^([0-9]{1,6}([.][0-9]{1,3})?(ms|s|m|h)){1,4}$')
                              message: must be a duration such as 30s, 5m or 1h30m
                        header:
                          description: Requests with this header go to the new revision, whatever the weight. It needs a route.
                          type: object
                          nullable: true
                          required: [name, value]
                          x-kubernetes-preserve-unknown-fields: true
                          properties:
                            name:
                              description: The name of the header, such as x-canary.
                              type: string
                              pattern: ^[-A-Za-z0-9!#$%&'*+.^_`|~]{1,256}$
                            value:
                              description: Its exact value.
                              type: string
                              minLength: 1
                              maxLength: 4096
                    blueGreen:
                      description: In place of steps, a full set of new pods starts with no requests, and then gets them all at once. It needs traffic.
                      type: object
                      nullable: true
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        hold:
                          description: How long the new pods are previewed before the switch. If left out, until `rollwright promote`.
                          type: string
                          nullable: true
                          maxLength: 48
                          x-kubernetes-validations:
                            - rule: self.matches('^([0-9]{1,6}([.][0-9]{1,3})?(ms|s|m|h)){1,4}$')
                              message: must be a duration such as 30s, 5m or 1h30m
                        keepOld:
                          description: How long the old pods stay after the switch, so that an abort switches back at once. Defaults to 30s.
                          type: string
                          nullable: true
                          maxLength: 48
                          x-kubernetes-validations:
                            - rule: self.matches('^([0-9]{1,6}([.][0-9]{1,3})?(ms|s|m|h)){1,4}$')
                              message: must be a duration such as 30s, 5m or 1h30m
                        gates:
                          description: The names of the gates to pass before the switch; the others must pass after it. If left out, all of them.
                          type: array
                          nullable: true
                          maxItems: 10
                          x-kubernetes-list-type: atomic
                          items: {type: string, maxLength: 63}
                # Only what the rules above and merging by key need is spelled out. The rest is kept as
                # it is, so new pod fields work, and a misspelt one is reported instead of dropped.
                template:
                  description: >-
                    The pods to run; see `kubectl explain deployment.spec.template --api-version apps/v1`.
                    A change of its meaning starts a rollout. If the API server would refuse these pods,
                    a condition says why and the running ones stay.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    metadata:
                      description: The labels and annotations of each pod.
                      type: object
                      nullable: true
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        labels:
                          description: The labels of each pod. They must satisfy the selector.
                          type: object
                          nullable: true
                          maxProperties: 256
                          additionalProperties: {type: string, default: "", maxLength: 63}
                        annotations:
                          description: The annotations of each pod.
                          type: object
                          nullable: true
                          additionalProperties: {type: string, default: ""}
                    spec:
                      description: The spec of each pod; see `kubectl explain pod.spec`.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        containers: &containers
                          description: Containers, merged by name; see `kubectl explain pod.spec.containers`.
                          type: array
                          nullable: true
                          x-kubernetes-list-type: map
                          x-kubernetes-list-map-keys: [name]
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            required: [name]
                            properties:
                              name: {type: string, description: Unique within the pod.}
                              env:
                                description: Environment variables, merged by name. A name may appear only once.
                                type: array
                                nullable: true
                                x-kubernetes-list-type: map
                                x-kubernetes-list-map-keys: [name]
                                items:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                  required: [name]
                                  properties:
                                    name: {type: string, description: The name of the variable.}
                              ports:
                                description: Ports, merged by number and protocol. A pair may appear only once.
                                type: array
                                nullable: true
                                x-kubernetes-list-type: map
                                x-kubernetes-list-map-keys: [containerPort, protocol]
                                items:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                  required: [containerPort]
                                  properties:
                                    containerPort: {type: integer, format: int32, description: The port's number.}
                                    # A merge key must always have a value.
                                    protocol: {type: string, default: TCP, description: "TCP, UDP or SCTP."}
                              volumeMounts:
                                description: Mounted volumes, merged by path.
                                type: array
                                nullable: true
                                x-kubernetes-list-type: map
                                x-kubernetes-list-map-keys: [mountPath]
                                items:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                  required: [mountPath]
                                  properties:
                                    mountPath: {type: string, description: Where the volume appears.}
                        initContainers: *containers
                        volumes:
                          description: Volumes, merged by name; see `kubectl explain pod.spec.volumes`.
                          type: array
                          nullable: true
                          x-kubernetes-list-type: map
                          x-kubernetes-list-map-keys: [name]
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            required: [name]
                            properties:
                              name: {type: string, description: Unique within the pod.}
            status:
              description: What the controller last saw.
              type: object
              # Tools that wait for readiness take an object with no observedGeneration for ready.
              default: {observedGeneration: -1}
              x-kubernetes-validations:
                - rule: >-
                    !has(oldSelf.collisionCount)
                    || (has(self.collisionCount) && self.collisionCount >= oldSelf.collisionCount)
                  fieldPath: .collisionCount
                  message: cannot be lowered or removed
                - rule: >-
                    !has(self.updatedReplicas) || self.updatedReplicas <= (has(self.replicas) ? self.replicas : 0)
                  fieldPath: .updatedReplicas
                  message: cannot be greater than status.replicas
                - rule: >-
                    !has(self.readyReplicas) || self.readyReplicas <= (has(self.replicas) ? self.replicas : 0)
                  fieldPath: .readyReplicas
                  message: cannot be greater than status.replicas
                - rule: >-
                    !has(self.availableReplicas)
                    || self.availableReplicas <= (has(self.readyReplicas) ? self.readyReplicas : 0)
                  fieldPath: .availableReplicas
                  message: cannot be greater than status.readyReplicas
              properties:
                observedGeneration:
                  description: The generation that this status describes, or -1 until a controller has looked.
                  type: integer
                  format: int64
                  minimum: -1
                  default: -1
                replicas:
                  description: Pods of any revision that are not terminating.
                  type: integer
                  format: int32
                  minimum: 0
                updatedReplicas:
                  description: Pods that run the declared template.
                  type: integer
                  format: int32
                  minimum: 0
                readyReplicas:
                  description: Pods that are ready.
                  type: integer
                  format: int32
                  minimum: 0
                availableReplicas:
                  description: Pods that have been ready for minReadySeconds.
                  type: integer
                  format: int32
                  minimum: 0
                unavailableReplicas:
                  description: Pods that are wanted but not available, whether or not they exist yet.
                  type: integer
                  format: int32
                  minimum: 0
                terminatingReplicas:
                  description: Pods that are shutting down, on clusters whose ReplicaSets count them.
                  type: integer
                  format: int32
                  minimum: 0
                collisionCount:
                  description: How often a new ReplicaSet's name was taken. It is part of the hash, and only grows.
                  type: integer
                  format: int32
                  minimum: 0
                selector:
                  description: The selector as a string, for autoscalers and disruption budgets.
                  type: string
                revision:
                  description: The highest revision issued.
                  type: string
                rollout:
                  description: The record of the latest release, which is one attempt to roll out one template.
                  type: object
                  # A later controller may add to the record before this definition is upgraded.
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    version: {type: integer, description: The format of this record.}
                    deployment: {type: string, description: The namespace and name of the Deployment that it is about.}
                    template: {type: string, description: The digest of the template.}
                    attempt: {type: integer, format: int64, description: Counts the releases of this Deployment.}
                    started: {type: string, format: date-time, description: When the release began.}
                    retries: {type: integer, format: int64, description: How often `rollwright retry` started this template again.}
                    state: {type: string, description: "What it is doing, in the words of `rollwright list`."}
                    step: {type: string, description: "The present step, such as 2/3."}
                    stepsDone: {type: integer, format: int64, description: How many steps it has finished.}
                    heldSince: {type: string, format: date-time, description: When the clock of the present step started.}
                    fullyPromoted: {type: boolean, description: Whether the remaining steps are skipped.}
                    best:
                      description: The most new pods that were ready and available. Only beating these is progress.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    outcome:
                      description: How it ended; its result, time, author and cause. Absent while it is under way.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    traffic:
                      description: Where requests go, if the policy has traffic.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        service: {type: string, description: The Service that the policy names.}
                        route: {type: string, description: "The kind and name of the route, such as HTTPRoute web."}
                        weights:
                          description: Each ReplicaSet's share of the requests. Absent while requests follow the pods.
                          type: array
                          x-kubernetes-list-type: atomic
                          items:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                            properties:
                              replicaSet: {type: string, description: The name of the ReplicaSet.}
                              percent: {type: integer, description: Its share of the requests.}
                        preview: {type: string, description: The ReplicaSet that the preview Service selects.}
                        inPlace: {type: boolean, description: Whether requests go where the step wants them.}
                        waiting: {type: string, description: What the next change waits for.}
                        blueGreen: {type: boolean, description: Whether requests are switched in one go.}
                conditions:
                  description: >-
                    Available, Progressing and ReplicaFailure, as in apps/v1; and, only while true,
                    Reconciling and Stalled, which Flux and Helm 4 read, and PolicyWarning.
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type: {type: string, description: What the condition is about.}
                      status: {type: string, description: "True, False or Unknown."}
                      reason: {type: string, description: "The cause, as one word for programs."}
                      message: {type: string, description: "The cause, for people."}
                      lastUpdateTime: {type: string, format: date-time, description: When it was last written.}
                      lastTransitionTime: {type: string, format: date-time, description: When its status last changed.}
