# A kustomization's `namespace:` also sets this label, on the alerts that have it.
namespace:
- {kind: PrometheusRule, path: spec/groups/rules/labels/namespace}
