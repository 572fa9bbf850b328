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
              The policies, and where they belong. An unknown key makes the set Ready=False,
              and nothing is written for it.
            properties:
              adopt:
                description: >-
                  Take over a policy of the same name that no set manages. Defaults to false,
                  which reports a Conflict.
                nullable: true
                type: boolean
              allNamespaces:
                description: "Instead of namespaceSelector: every namespace but kube-*, openshift-* and the controller's own."
                nullable: true
                type: boolean
              namespaceSelector:
                description: >-
                  Selects namespaces by label, and may not be empty. kube-*, openshift-* and the
                  controller's own namespace are selected only if it names them with
                  kubernetes.io/metadata.name.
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
                          description: Needed by In and NotIn, and forbidden with Exists and DoesNotExist.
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
                  What becomes of the policies in a namespace that is no longer selected.
                  Defaults to Keep.
                enum:
                - Keep
                - Delete
                type: string
              policies:
                description: >-
                  Each selected namespace gets each of these, unless its own namespaceSelector
                  says otherwise. One that leaves the list is deleted.
                items:
                  properties:
                    annotations:
                      additionalProperties:
                        nullable: true
                        type: string
                      description: Annotations for the NetworkPolicy. Other people's annotations on it survive.
                      nullable: true
                      type: object
                    labels:
                      additionalProperties:
                        nullable: true
                        type: string
                      description: Labels for the NetworkPolicy. Other people's labels on it survive.
                      nullable: true
                      type: object
                    name:
                      description: The NetworkPolicy's name, unique in the set.
                      type: string
                    namespaceSelector:
                      description: >-
                        Narrows the set's namespaces for this policy alone, and may not be empty. In a
                        namespace that it leaves out, a policy that is already there follows onDeselect.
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
                                description: Needed by In and NotIn, and forbidden with Exists and DoesNotExist.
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
                            Traffic that may go out. No rule allows nothing; the empty rule {} allows
                            everything.
                          items:
                            properties:
                              ports:
                                description: The ports that it may reach. Empty means all.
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
                                  Where the traffic may go. Empty means anywhere. References work as in an
                                  ingress rule.
                                items:
                                  properties:
                                    ipBlock:
                                      description: A range of addresses. It can't be combined with a selector.
                                      nullable: true
                                      properties:
                                        cidr:
                                          description: Such as 10.9.8.0/24 or 2001:db8::/64.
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
                                      description: Namespaces. Empty means all of them.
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
                                                description: Needed by In and NotIn, and forbidden with Exists and DoesNotExist.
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
                                    podSelector:
                                      description: Pods in the policy's namespace or, with namespaceSelector, in those namespaces.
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
                                                description: Needed by In and NotIn, and forbidden with Exists and DoesNotExist.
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
                            Traffic that may come in. No rule allows nothing; the empty rule {} allows
                            everything.
                          items:
                            properties:
                              from:
                                description: >-
                                  Where the traffic may come from. Empty means anywhere. A value in a peer's
                                  selector may be $(namespace.name) or $(namespace.labels.KEY). In a namespace without
                                  that label the peer is dropped, and so is a rule with no other.
                                items:
                                  properties:
                                    ipBlock:
                                      description: A range of addresses. It can't be combined with a selector.
                                      nullable: true
                                      properties:
                                        cidr:
                                          description: Such as 10.9.8.0/24 or 2001:db8::/64.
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
                                      description: Namespaces. Empty means all of them.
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
                                                description: Needed by In and NotIn, and forbidden with Exists and DoesNotExist.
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
                                    podSelector:
                                      description: Pods in the policy's namespace or, with namespaceSelector, in those namespaces.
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
                                                description: Needed by In and NotIn, and forbidden with Exists and DoesNotExist.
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
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                nullable: true
                                type: array
                              ports:
                                description: The ports that it may reach. Empty means all.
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
                                    description: Needed by In and NotIn, and forbidden with Exists and DoesNotExist.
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
                description: How many NetworkPolicies the set calls for, in all of them.
                minimum: 0
                type: integer
              failedPolicies:
                description: How many NetworkPolicies could not be created, restored or deleted.
                minimum: 0
                type: integer
              failures:
                description: The first 20 that failed, by namespace and name.
                items:
                  properties:
                    message:
                      description: The cause, for a person.
                      type: string
                    name:
                      description: The NetworkPolicy's name.
                      type: string
                    namespace:
                      description: The NetworkPolicy's namespace.
                      type: string
                    reason:
                      description: Conflict, WriteFailed, PruneHeld, NothingSelected or Unreadable.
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
                  How many NetworkPolicies the set has left in namespaces that it no longer
                  selects. They still apply to traffic.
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
                description: How many of those are as declared.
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
