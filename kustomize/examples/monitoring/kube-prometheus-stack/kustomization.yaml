# The alerts, for kube-prometheus-stack. It needs the same changes as OpenShift does, and one label.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../openshift
labels:
# By default, its Prometheus selects only the monitors and rules that are labelled with the name of its Helm release.
- pairs: {release: kube-prometheus-stack}
