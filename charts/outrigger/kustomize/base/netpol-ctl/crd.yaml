apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: networkpolicysets.outrigger.dev
spec:
  group: outrigger.dev
  names:
    categories:
    - outrigger
    kind: NetworkPolicySet
    plural: networkpolicysets
    shortNames:
    - netpolset
    singular: networkpolicyset
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.selectedNamespaces
      name: Namespaces
      type: integer
    - jsonPath: .status.readyPolicies
      name: Policies
      type: integer
    - jsonPath: .status.failedPolicies
      name: Failed
      type: integer
    - jsonPath: .status.leftoverPolicies
      name: Leftover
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
        description: Keeps a list of NetworkPolicies in place in every namespace that it selects.
        properties:
          metadata:
            properties:
              name:
                maxLength: 63
                type: string
            type: object
          spec:
            description: >-
              The policies, and the namespaces that get them. If the spec has an unknown
              field, the set becomes Ready=False and none of its policies is changed.
            properties:
              adopt:
                description: >-
                  Take over an existing policy of the same name that no set manages. Defaults to
                  false, which reports a Conflict instead.
                nullable: true
                type: boolean
              allNamespaces:
                description: >-
                  Selects every namespace except kube-*, openshift-* and the controller's own.
                  Use it instead of namespaceSelector.
                nullable: true
                type: boolean
              namespaceSelector:
                description: >-
                  Selects namespaces by label, and must not be empty. The namespaces kube-* and
                  openshift-*, and the controller's own, are selected only if the selector names
                  them with the label kubernetes.io/metadata.name.
                nullable: true
                properties:
                  matchExpressions:
                    description: Requirements that must all hold.
                    items:
                      properties:
                        key:
                          description: The label's key.
                          type: string
                        operator:
                          description: How the label relates to the values.
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          description: >-
                            The values to compare with. In and NotIn require them, and Exists and
                            DoesNotExist forbid them.
                          items:
                            type: string
                          nullable: true
                          type: array
                      required:
                      - key
                      - operator
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    nullable: true
                    type: array
                  matchLabels:
                    additionalProperties:
                      nullable: true
                      type: string
                    description: Labels that must all be present, with these values.
                    nullable: true
                    type: object
                type: object
                x-kubernetes-preserve-unknown-fields: true
                x-kubernetes-validations:
                - message: "an empty selector is refused; set allNamespaces: true if you mean that"
                  rule: >-
                    has(self.matchLabels) && size(self.matchLabels) > 0 ||
                    has(self.matchExpressions) && size(self.matchExpressions) > 0
              onDeselect:
                description: >-
                  Whether to keep or delete a policy once the set's namespaceSelector, or the
                  policy's own, no longer selects its namespace. Keep also keeps a policy that was
                  removed from the set, where its replacement leaves the namespace out. Defaults to
                  Keep.
                enum:
                - Keep
                - Delete
                type: string
              policies:
                description: >-
                  The NetworkPolicies to create in each selected namespace. If you remove an
                  entry from this list, its NetworkPolicies are deleted, except where onDeselect keeps
                  them.
                items:
                  properties:
                    annotations:
                      additionalProperties:
                        nullable: true
                        type: string
                      description: Annotations to set on the NetworkPolicy. Annotations that others add are kept.
                      nullable: true
                      type: object
                    labels:
                      additionalProperties:
                        nullable: true
                        type: string
                      description: Labels to set on the NetworkPolicy. Labels that others add are kept.
                      nullable: true
                      type: object
                    name:
                      description: The NetworkPolicy's name, unique in the set.
                      type: string
                    namespaceSelector:
                      description: >-
                        Limits this policy to some of the set's namespaces, and must not be empty. If
                        the policy already exists in a namespace that this selector excludes, onDeselect
                        decides whether it is kept.
                      nullable: true
                      properties:
                        matchExpressions:
                          description: Requirements that must all hold.
                          items:
                            properties:
                              key:
                                description: The label's key.
                                type: string
                              operator:
                                description: How the label relates to the values.
                                enum:
                                - In
                                - NotIn
                                - Exists
                                - DoesNotExist
                                type: string
                              values:
                                description: >-
                                  The values to compare with. In and NotIn require them, and Exists and
                                  DoesNotExist forbid them.
                                items:
                                  type: string
                                nullable: true
                                type: array
                            required:
                            - key
                            - operator
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          nullable: true
                          type: array
                        matchLabels:
                          additionalProperties:
                            nullable: true
                            type: string
                          description: Labels that must all be present, with these values.
                          nullable: true
                          type: object
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    spec:
                      description: The spec of a networking.k8s.io/v1 NetworkPolicy.
                      properties:
                        egress:
                          description: >-
                            The egress traffic to allow. An empty list allows nothing, and the empty rule
                            {} allows everything.
                          items:
                            properties:
                              ports:
                                description: The allowed ports. An empty list allows all ports.
                                items:
                                  properties:
                                    endPort:
                                      description: The last port of a range that starts at port.
                                      format: int32
                                      nullable: true
                                      type: integer
                                    port:
                                      description: >-
                                        A number, or the name of a container's port. Without it, every port of the
                                        protocol.
                                      nullable: true
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      description: TCP, UDP or SCTP. Defaults to TCP.
                                      nullable: true
                                      type: string
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                nullable: true
                                type: array
                              to:
                                description: >-
                                  The allowed destinations. An empty list allows all destinations. You can refer
                                  to the namespace's name and labels as in an ingress rule.
                                items:
                                  properties:
                                    ipBlock:
                                      description: A range of addresses. It can't be combined with a selector.
                                      nullable: true
                                      properties:
                                        cidr:
                                          description: A range of addresses, such as 10.9.8.0/24 or 2001:db8::/64.
                                          type: string
                                        except:
                                          description: Smaller ranges inside cidr that are left out.
                                          items:
                                            type: string
                                          nullable: true
                                          type: array
                                      required:
                                      - cidr
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    namespaceSelector:
                                      description: Selects namespaces by label. An empty selector selects all of them.
                                      nullable: true
                                      properties:
                                        matchExpressions:
                                          description: Requirements that must all hold.
                                          items:
                                            properties:
                                              key:
                                                description: The label's key.
                                                type: string
                                              operator:
                                                description: How the label relates to the values.
                                                enum:
                                                - In
                                                - NotIn
                                                - Exists
                                                - DoesNotExist
                                                type: string
                                              values:
                                                description: >-
                                                  The values to compare with. In and NotIn require them, and Exists and
                                                  DoesNotExist forbid them.
                                                items:
                                                  type: string
                                                nullable: true
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          nullable: true
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            nullable: true
                                            type: string
                                          description: Labels that must all be present, with these values.
                                          minProperties: 1
                                          nullable: true
                                          type: object
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    podSelector:
                                      description: >-
                                        Selects pods in the policy's namespace or, together with namespaceSelector, in
                                        the selected namespaces.
                                      nullable: true
                                      properties:
                                        matchExpressions:
                                          description: Requirements that must all hold.
                                          items:
                                            properties:
                                              key:
                                                description: The label's key.
                                                type: string
                                              operator:
                                                description: How the label relates to the values.
                                                enum:
                                                - In
                                                - NotIn
                                                - Exists
                                                - DoesNotExist
                                                type: string
                                              values:
                                                description: >-
                                                  The values to compare with. In and NotIn require them, and Exists and
                                                  DoesNotExist forbid them.
                                                items:
                                                  type: string
                                                nullable: true
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          nullable: true
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            nullable: true
                                            type: string
                                          description: Labels that must all be present, with these values.
                                          minProperties: 1
                                          nullable: true
                                          type: object
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                nullable: true
                                type: array
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          nullable: true
                          type: array
                        ingress:
                          description: >-
                            The ingress traffic to allow. An empty list allows nothing, and the empty rule
                            {} allows everything.
                          items:
                            properties:
                              from:
                                description: >-
                                  The allowed sources. An empty list allows all sources. A value in a peer's
                                  selector may be $(namespace.name) or $(namespace.labels.KEY). In a namespace where
                                  that label is missing or empty, the peer is left out, and so is the rule if it has
                                  no other peer.
                                items:
                                  properties:
                                    ipBlock:
                                      description: A range of addresses. It can't be combined with a selector.
                                      nullable: true
                                      properties:
                                        cidr:
                                          description: A range of addresses, such as 10.9.8.0/24 or 2001:db8::/64.
                                          type: string
                                        except:
                                          description: Smaller ranges inside cidr that are left out.
                                          items:
                                            type: string
                                          nullable: true
                                          type: array
                                      required:
                                      - cidr
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    namespaceSelector:
                                      description: Selects namespaces by label. An empty selector selects all of them.
                                      nullable: true
                                      properties:
                                        matchExpressions:
                                          description: Requirements that must all hold.
                                          items:
                                            properties:
                                              key:
                                                description: The label's key.
                                                type: string
                                              operator:
                                                description: How the label relates to the values.
                                                enum:
                                                - In
                                                - NotIn
                                                - Exists
                                                - DoesNotExist
                                                type: string
                                              values:
                                                description: >-
                                                  The values to compare with. In and NotIn require them, and Exists and
                                                  DoesNotExist forbid them.
                                                items:
                                                  type: string
                                                nullable: true
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          nullable: true
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            nullable: true
                                            type: string
                                          description: Labels that must all be present, with these values.
                                          minProperties: 1
                                          nullable: true
                                          type: object
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    podSelector:
                                      description: >-
                                        Selects pods in the policy's namespace or, together with namespaceSelector, in
                                        the selected namespaces.
                                      nullable: true
                                      properties:
                                        matchExpressions:
                                          description: Requirements that must all hold.
                                          items:
                                            properties:
                                              key:
                                                description: The label's key.
                                                type: string
                                              operator:
                                                description: How the label relates to the values.
                                                enum:
                                                - In
                                                - NotIn
                                                - Exists
                                                - DoesNotExist
                                                type: string
                                              values:
                                                description: >-
                                                  The values to compare with. In and NotIn require them, and Exists and
                                                  DoesNotExist forbid them.
                                                items:
                                                  type: string
                                                nullable: true
                                                type: array
                                            required:
                                            - key
                                            - operator
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          nullable: true
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            nullable: true
                                            type: string
                                          description: Labels that must all be present, with these values.
                                          minProperties: 1
                                          nullable: true
                                          type: object
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                nullable: true
                                type: array
                              ports:
                                description: The allowed ports. An empty list allows all ports.
                                items:
                                  properties:
                                    endPort:
                                      description: The last port of a range that starts at port.
                                      format: int32
                                      nullable: true
                                      type: integer
                                    port:
                                      description: >-
                                        A number, or the name of a container's port. Without it, every port of the
                                        protocol.
                                      nullable: true
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      description: TCP, UDP or SCTP. Defaults to TCP.
                                      nullable: true
                                      type: string
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                nullable: true
                                type: array
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          nullable: true
                          type: array
                        podSelector:
                          description: The pods that the policy applies to. Empty means every pod in the namespace.
                          nullable: true
                          properties:
                            matchExpressions:
                              description: Requirements that must all hold.
                              items:
                                properties:
                                  key:
                                    description: The label's key.
                                    type: string
                                  operator:
                                    description: How the label relates to the values.
                                    enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                    type: string
                                  values:
                                    description: >-
                                      The values to compare with. In and NotIn require them, and Exists and
                                      DoesNotExist forbid them.
                                    items:
                                      type: string
                                    nullable: true
                                    type: array
                                required:
                                - key
                                - operator
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              nullable: true
                              type: array
                            matchLabels:
                              additionalProperties:
                                nullable: true
                                type: string
                              description: Labels that must all be present, with these values.
                              nullable: true
                              type: object
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        policyTypes:
                          description: >-
                            The directions in which the pods are isolated. Defaults to Ingress, plus Egress
                            if there is an egress rule.
                          items:
                            enum:
                            - Ingress
                            - Egress
                            type: string
                          nullable: true
                          type: array
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - name
                  - spec
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                maxItems: 200
                type: array
              suspend:
                description: Stop creating, restoring and deleting this set's policies. Defaults to false.
                nullable: true
                type: boolean
            required:
            - policies
            type: object
            x-kubernetes-preserve-unknown-fields: true
            x-kubernetes-validations:
            - message: "set either namespaceSelector or allNamespaces: true"
              rule: has(self.namespaceSelector) != (has(self.allNamespaces) && self.allNamespaces)
          status:
            default:
              observedGeneration: -1
            description: >-
              What the controller last saw. The counts are 0 while the set is invalid or
              suspended.
            properties:
              conditions:
                description: >-
                  Ready is True when every selected namespace has every policy as declared, and
                  nothing is left to delete.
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
                  - type
                  - status
                  - reason
                  - message
                  - observedGeneration
                  - lastTransitionTime
                  type: object
                type: array
              desiredPolicies:
                description: How many NetworkPolicies the set should have, across all of those namespaces.
                minimum: 0
                type: integer
              failedPolicies:
                description: How many NetworkPolicies could not be created, restored or deleted.
                minimum: 0
                type: integer
              failures:
                description: The first 20 NetworkPolicies that failed, sorted by namespace and name.
                items:
                  properties:
                    message:
                      description: A human-readable description of the failure.
                      type: string
                    name:
                      description: The NetworkPolicy's name.
                      type: string
                    namespace:
                      description: The NetworkPolicy's namespace.
                      type: string
                    reason:
                      description: Conflict, WriteFailed, WriteHeld, PruneHeld, NothingSelected or Unreadable.
                      type: string
                  required:
                  - namespace
                  - name
                  - reason
                  - message
                  type: object
                type: array
              leftoverPolicies:
                default: 0
                description: >-
                  How many NetworkPolicies of the set remain in namespaces that the set's
                  namespaceSelector, or the policy's own, no longer selects. They still apply to traffic.
                minimum: 0
                type: integer
              missingLabels:
                description: The first 20 of those namespaces, by name.
                items:
                  properties:
                    labels:
                      description: The keys of the labels that it lacks.
                      items:
                        type: string
                      type: array
                    namespace:
                      description: The namespace's name.
                      type: string
                  required:
                  - namespace
                  - labels
                  type: object
                nullable: true
                type: array
              namespacesMissingLabels:
                description: >-
                  How many namespaces lack a label that a policy refers to. The peers that need
                  it are left out there.
                minimum: 0
                nullable: true
                type: integer
              observedGeneration:
                description: The metadata.generation that this status describes.
                format: int64
                type: integer
              readyPolicies:
                description: How many of those NetworkPolicies exist and match the set.
                minimum: 0
                type: integer
              selectedNamespaces:
                description: How many namespaces the set selects.
                minimum: 0
                type: integer
            type: object
        required:
        - spec
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
    subresources:
      status: {}
