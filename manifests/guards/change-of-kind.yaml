# A tool that changes a Deployment's kind creates the new one and at once deletes the old one, with every pod.
# The first two policies refuse that delete. They mirror each other, each with the other kind as its parameter.
#
# A policy that cannot be evaluated is ignored, as while the custom kind is not installed.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: rollwright-keep-native-pods
  labels:
    app.kubernetes.io/name: rollwright
spec:
  failurePolicy: Ignore
  paramKind: {apiVersion: rollwright.dev/v1alpha1, kind: Deployment}
  matchConstraints:
    resourceRules:
      - {apiGroups: [apps], apiVersions: ["*"], resources: [deployments], operations: [DELETE]}
  matchConditions:
    # A request to delete a collection has no name.
    - name: has-a-namesake
      expression: params.metadata.name == oldObject.metadata.name
    # `migrate` deletes its source with orphaning, which lasts until the garbage collector gets to it.
    - name: namesake-not-deleted-by-migrate
      expression: |-
        !(has(params.metadata.deletionTimestamp) && 'orphan' in params.metadata.?finalizers.orValue([]))
    - name: has-ready-pods
      expression: oldObject.?status.?readyReplicas.orValue(0) > 0 && oldObject.spec.?replicas.orValue(1) != 0
    - name: deletes-its-pods
      expression: |-
        request.?options.?propagationPolicy.orValue('') != 'Orphan'
        && !request.?options.?orphanDependents.orValue(false)
    # The garbage collector's user differs between clusters. It deletes only what has an owner, by uid.
    - name: not-the-garbage-collector
      expression: |-
        !(has(oldObject.metadata.ownerReferences) && request.?options.?preconditions.?uid.hasValue())
  variables:
    # The status of one that `migrate` has paused may still count pods that it has handed over.
    - name: namesakeInCharge
      expression: |-
        !has(params.metadata.deletionTimestamp) && !(params.spec.?paused.orValue(false) == true
          && params.metadata.?labels[?'rollwright.dev/migration'].hasValue())
    - name: handedOver
      expression: |-
        oldObject.spec.?paused.orValue(false) == true
        && oldObject.metadata.?labels[?'rollwright.dev/migration'].orValue('') == 'source'
        && (params.?status.?replicas.orValue(0) > 0 || params.spec.?replicas.orValue(1) == 0)
  validations:
    - expression: |-
        has(namespaceObject.metadata.deletionTimestamp)
        || variables.namesakeInCharge && (params.?status.?availableReplicas.orValue(0) > 0 || variables.handedOver)
      reason: Forbidden
      messageExpression: |-
        'this would stop its pods, and the rollwright.dev/v1alpha1 Deployment of the same name has none available. '
        + 'If that one is starting its own, wait for them. Otherwise first run `rollwright migrate ' + oldObject.metadata.name
        + ' -n ' + oldObject.metadata.namespace + ' --to custom`. To delete this one on purpose, first scale it to 0'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: rollwright-keep-native-pods
  labels:
    app.kubernetes.io/name: rollwright
spec:
  policyName: rollwright-keep-native-pods
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: rollwright-keep-custom-pods
  labels:
    app.kubernetes.io/name: rollwright
spec:
  failurePolicy: Ignore
  paramKind: {apiVersion: apps/v1, kind: Deployment}
  matchConstraints:
    resourceRules:
      - {apiGroups: [rollwright.dev], apiVersions: ["*"], resources: [deployments], operations: [DELETE]}
  matchConditions:
    - name: has-a-namesake
      expression: params.metadata.name == oldObject.metadata.name
    - name: namesake-not-deleted-by-migrate
      expression: |-
        !(has(params.metadata.deletionTimestamp) && 'orphan' in params.metadata.?finalizers.orValue([]))
    - name: has-ready-pods
      expression: oldObject.?status.?readyReplicas.orValue(0) > 0 && oldObject.spec.?replicas.orValue(1) != 0
    - name: deletes-its-pods
      expression: |-
        request.?options.?propagationPolicy.orValue('') != 'Orphan'
        && !request.?options.?orphanDependents.orValue(false)
    - name: not-the-garbage-collector
      expression: |-
        !(has(oldObject.metadata.ownerReferences) && request.?options.?preconditions.?uid.hasValue())
  variables:
    - name: namesakeInCharge
      expression: |-
        !has(params.metadata.deletionTimestamp) && !(params.spec.?paused.orValue(false) == true
          && params.metadata.?labels[?'rollwright.dev/migration'].hasValue())
    - name: handedOver
      expression: |-
        oldObject.spec.?paused.orValue(false) == true
        && oldObject.metadata.?labels[?'rollwright.dev/migration'].orValue('') == 'source'
        && (params.?status.?replicas.orValue(0) > 0 || params.spec.?replicas.orValue(1) == 0)
  validations:
    - expression: |-
        has(namespaceObject.metadata.deletionTimestamp)
        || variables.namesakeInCharge && (params.?status.?availableReplicas.orValue(0) > 0 || variables.handedOver)
      reason: Forbidden
      messageExpression: |-
        'this would stop its pods, and the apps/v1 Deployment of the same name has none available. '
        + 'If that one is starting its own, wait for them. Otherwise first run `rollwright migrate ' + oldObject.metadata.name
        + ' -n ' + oldObject.metadata.namespace + ' --to native`. To delete this one on purpose, first scale it to 0'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: rollwright-keep-custom-pods
  labels:
    app.kubernetes.io/name: rollwright
spec:
  policyName: rollwright-keep-custom-pods
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
  validationActions: [Deny]
---
# Helm 3 ignores a refused delete. It would report success, and leave the old pods running beside the new ones,
# outside the release. So Helm is refused a step earlier.
#
# This policy has no mirror. A custom Deployment that comes too early starts no pods. And a server's cache of
# apps/v1 parameters stops for good once no policy uses it, so a mirror could refuse for a Deployment long gone.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: rollwright-migrate-to-native-first
  labels:
    app.kubernetes.io/name: rollwright
spec:
  failurePolicy: Ignore
  paramKind: {apiVersion: rollwright.dev/v1alpha1, kind: Deployment}
  matchConstraints:
    resourceRules:
      - {apiGroups: [apps], apiVersions: ["*"], resources: [deployments], operations: [CREATE]}
    objectSelector:
      matchExpressions:
        - {key: app.kubernetes.io/managed-by, operator: In, values: [Helm]}
        - {key: rollwright.dev/migration, operator: DoesNotExist}
  matchConditions:
    - name: has-a-namesake-in-its-release
      expression: |-
        params.metadata.name == object.metadata.name
        && object.metadata.?annotations[?'meta.helm.sh/release-name'].hasValue()
        && object.metadata.annotations[?'meta.helm.sh/release-name']
          == params.metadata.?annotations[?'meta.helm.sh/release-name']
  validations:
    # Also at zero pods: the custom one would yield to a stray namesake, and never scale up again.
    - expression: |-
        has(params.metadata.deletionTimestamp) || params.spec.?paused.orValue(false) == true
          && params.metadata.?labels[?'rollwright.dev/migration'].hasValue()
      reason: Forbidden
      messageExpression: |-
        'the pods belong to the rollwright.dev/v1alpha1 Deployment of the same name, which Helm would delete next. '
        + 'To keep the kind, upgrade with the post-renderer. '
        + 'To change it, first run `rollwright migrate --release '
        + object.metadata.annotations['meta.helm.sh/release-name'] + ' -n ' + request.namespace + ' --to native`'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: rollwright-migrate-to-native-first
  labels:
    app.kubernetes.io/name: rollwright
spec:
  policyName: rollwright-migrate-to-native-first
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
  validationActions: [Deny]
