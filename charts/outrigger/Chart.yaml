apiVersion: v2
name: outrigger
description: Five small controllers that fix what Kubernetes operators leave behind. Each is off until you enable it.
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.25.0-0"
keywords: [jobs, network-policy, olm, compliance, finalizers]
annotations:
  artifacthub.io/license: Apache-2.0
