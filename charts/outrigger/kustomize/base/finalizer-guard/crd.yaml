apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: finalizerguards.outrigger.dev
spec:
  group: outrigger.dev
  names:
    categories:
    - outrigger
    kind: FinalizerGuard
    plural: finalizerguards
    singular: finalizerguard
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.objects
      name: Objects
      type: integer
    - jsonPath: .status.terminating
      name: Terminating
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Removes the finalizers that an uninstalled operator leaves behind.
        properties:
          spec:
            description: Which finalizers to remove once an operator is gone.
            properties:
              assumeInstalled:
                default: false
                description: >-
                  Act on terminating objects even if the operator was never seen. Use this on a
                  cluster that is already stuck.
                type: boolean
              gracePeriod:
                default: 5m
                description: >-
                  How long the operator must be gone before a finalizer is removed, such as 0s,
                  90s or 5m.
                type: string
              hold:
                default: false
                description: |-
                  Keep a finalizer on the operator's workloads, so that after an uninstall their pods keep running until they have
                  finalized the terminating objects.
                type: boolean
              operators:
                description: >-
                  The operator's workloads. The operator counts as uninstalled when all of them
                  and their pods are gone.
                items:
                  description: A Deployment or a StatefulSet.
                  properties:
                    kind:
                      description: Deployment or StatefulSet.
                      enum:
                      - Deployment
                      - StatefulSet
                      type: string
                    name:
                      description: The workload's name.
                      type: string
                    namespace:
                      description: The workload's namespace.
                      type: string
                  required:
                  - kind
                  - name
                  - namespace
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                maxItems: 32
                minItems: 1
                type: array
              release:
                default: Terminating
                description: |-
                  Which objects lose their finalizers. Terminating means only objects that are being deleted, and All means every
                  object.
                enum:
                - Terminating
                - All
                type: string
              releaseOnCrdDeletion:
                default: false
                description: >-
                  When a CRD is being deleted, remove its objects' finalizers after gracePeriod,
                  even if the operator exists.
                type: boolean
              resources:
                description: The kinds on which the operator sets finalizers.
                items:
                  description: The finalizers to remove from the objects of one resource.
                  properties:
                    finalizers:
                      description: The finalizers to remove. No others are touched.
                      items:
                        description: A finalizer's name, or a prefix of names that ends in /*.
                        maxLength: 317
                        pattern: ^[-\w.]+(/([-\w.]+|\*))?$
                        type: string
                        x-kubernetes-validations:
                        - message: the finalizers of Kubernetes and of Outrigger are refused
                          rule: "!self.matches('^(orphan|foregroundDeletion|kubernetes)$|^([^/]*[.])?(kubernetes[.]io|outrigger[.]dev)(/|$)')"
                        - message: the finalizers of Kubernetes and of Outrigger are refused
                          rule: "!(self.split('/', 2)[0] in ['k8s.io', 'apiextensions.k8s.io', 'customresourcecleanup.apiextensions.k8s.io', 'dra.k8s.io', 'networking.k8s.io', 'resource.k8s.io', 'scheduling.k8s.io', 'storage.k8s.io'])"
                      maxItems: 16
                      minItems: 1
                      type: array
                    group:
                      default: ""
                      description: The API group. Empty for the core group.
                      type: string
                    namespaces:
                      description: >-
                        Limits this entry to objects in these namespaces. Use it if the operator is
                        installed more than once.
                      items:
                        type: string
                      minItems: 1
                      nullable: true
                      type: array
                    resource:
                      description: The lowercase plural name of the resource, as in an RBAC rule.
                      type: string
                  required:
                  - finalizers
                  - resource
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                maxItems: 128
                minItems: 1
                type: array
            required:
            - operators
            - resources
            type: object
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: What the guard has seen, and what it is doing.
            nullable: true
            properties:
              conditions:
                description: The conditions Armed and Ready.
                items:
                  description: One aspect of the object's state, in the form that `kubectl wait` and Flux read.
                  properties:
                    lastTransitionTime:
                      description: When status last changed.
                      format: date-time
                      type: string
                    message:
                      description: The cause, for a person.
                      type: string
                    observedGeneration:
                      description: The metadata.generation that the condition describes.
                      format: int64
                      type: integer
                    reason:
                      description: A stable CamelCase name for the cause.
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: What the condition is about.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - observedGeneration
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              objects:
                description: How many objects have a finalizer that the guard lists.
                format: uint32
                minimum: 0.0
                nullable: true
                type: integer
              observedGeneration:
                description: The metadata.generation that the status describes.
                format: int64
                nullable: true
                type: integer
              operators:
                description: Each listed operator, and whether it has been seen to exist.
                items:
                  properties:
                    seen:
                      description: Whether it has existed since spec.operators last changed.
                      type: boolean
                    workload:
                      description: The entry of spec.operators.
                      properties:
                        kind:
                          description: Deployment or StatefulSet.
                          enum:
                          - Deployment
                          - StatefulSet
                          type: string
                        name:
                          description: The workload's name.
                          type: string
                        namespace:
                          description: The workload's namespace.
                          type: string
                      required:
                      - kind
                      - name
                      - namespace
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - seen
                  - workload
                  type: object
                type: array
              pending:
                description: How many of those objects have finalizers that are due to be removed.
                format: uint32
                minimum: 0.0
                nullable: true
                type: integer
              phase:
                description: Unarmed, Guarding, Waiting, Releasing, Released or Blocked.
                enum:
                - Unarmed
                - Guarding
                - Waiting
                - Releasing
                - Released
                - Blocked
                - null
                nullable: true
                type: string
              putBack:
                description: Set if a listed finalizer was added to an object after the operator was gone.
                nullable: true
                properties:
                  generation:
                    description: >-
                      The guard's metadata.generation at the time. No finalizer is removed until that
                      changes.
                    format: int64
                    type: integer
                  object:
                    description: The object that got the finalizer.
                    type: string
                required:
                - generation
                - object
                type: object
              removals:
                description: The latest removals of finalizers, up to 20, with the latest first.
                items:
                  properties:
                    finalizers:
                      description: The finalizers that were removed.
                      items:
                        type: string
                      type: array
                    name:
                      description: The object's name.
                      type: string
                    namespace:
                      description: The object's namespace, if it has one.
                      nullable: true
                      type: string
                    resource:
                      description: The object's resource and API group, such as scaledobjects.keda.sh.
                      type: string
                    time:
                      description: When the finalizers were removed.
                      type: string
                  required:
                  - finalizers
                  - name
                  - resource
                  - time
                  type: object
                type: array
              terminating:
                description: How many of those objects are terminating.
                format: uint32
                minimum: 0.0
                nullable: true
                type: integer
            type: object
        required:
        - spec
        title: FinalizerGuard
        type: object
        x-kubernetes-preserve-unknown-fields: true
        x-kubernetes-validations:
        - message: a guard's name has at most 63 characters
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources:
      status: {}
