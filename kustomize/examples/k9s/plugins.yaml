# Add this to k9s's plugins.yaml, whose place `k9s info` prints. Each shortcut explains why the selected object is stuck.
plugins:
  outrigger-why:
    shortCut: Shift-Y
    description: Why is it stuck?
    scopes: [all]
    command: sh
    # The names are arguments of the script, so the shell does not interpret them.
    args: [-c, 'outrigger why "$@" 2>&1 | less', sh, --context, $CONTEXT, $RESOURCE_NAME.$RESOURCE_GROUP, $NAME, -n, $NAMESPACE]
  # These have no namespace to pass.
  outrigger-why-cluster-scoped:
    shortCut: Shift-Q
    description: Why is it stuck? (cluster-scoped)
    scopes: [namespaces, nodes, persistentvolumes, customresourcedefinitions]
    command: sh
    args: [-c, 'outrigger why "$@" 2>&1 | less', sh, --context, $CONTEXT, $RESOURCE_NAME.$RESOURCE_GROUP, $NAME]
