apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: rolloutpolicies.rollwright.dev
  labels:
    app.kubernetes.io/name: rollwright
  annotations:
    # Deleting this definition deletes every policy, and later releases would have no gates.
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: rollwright.dev
  scope: Namespaced
  names:
    kind: RolloutPolicy
    listKind: RolloutPolicyList
    plural: rolloutpolicies
    singular: rolloutpolicy
    shortNames: [rwp]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Labels, type: string, jsonPath: .spec.selector.matchLabels}
        - {name: Steps, type: string, jsonPath: .spec.steps}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Expressions, type: string, priority: 1, jsonPath: .spec.selector.matchExpressions}
        - {name: Partition, type: string, priority: 1, jsonPath: .spec.partition}
        # A column shows only the first match of a path.
        - {name: First-gate, type: string, priority: 1, jsonPath: ".spec.gates[0].name"}
        - {name: Notify, type: string, priority: 1, jsonPath: .spec.notify}
      schema:
        openAPIV3Schema:
          description: How the Deployments that it selects are rolled out, with no change to their manifests.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            # Apart from the selector, this is spec.rollout of deployments.yaml. A test keeps the two equal.
            spec:
              description: Which Deployments follow this policy, and its steps, gates, traffic and receivers.
              type: object
              required: [selector]
              x-kubernetes-preserve-unknown-fields: true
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
                selector:
                  description: >-
                    The labels of the Deployments, of either kind and in this namespace, that follow this policy.
                    {} selects them all. A Deployment with a policy of its own follows that instead.
                  type: object
                  x-kubernetes-map-type: atomic
                  # A misspelt field, once dropped, would select the whole namespace.
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    matchLabels:
                      description: Labels that a Deployment must have, each with exactly this value.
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
                      description: Conditions that a Deployment's labels must all meet.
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
