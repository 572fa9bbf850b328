apiVersion: apps/v1
kind: Deployment
metadata:
  name: netpol-ctl
spec:
  template:
    spec:
      serviceAccountName: netpol-ctl
      enableServiceLinks: false
      # No runAsUser: the image has a numeric user, and OpenShift assigns its own.
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: controller
        image: localhost/outrigger/netpol-ctl
        args: [run, --leader-elect]
        env:
        # Only a selector that names this namespace selects it, so no set locks the controller out by accident.
        - name: OUTRIGGER_OWN_NAMESPACE
          valueFrom:
            fieldRef: {fieldPath: metadata.namespace}
        ports:
        - {name: metrics, containerPort: 8080}
        - {name: probes, containerPort: 8081}
        livenessProbe:
          httpGet: {path: /healthz, port: probes}
          timeoutSeconds: 5
        readinessProbe:
          httpGet: {path: /readyz, port: probes}
          periodSeconds: 5
          timeoutSeconds: 5
        resources:
          requests: {cpu: 5m, memory: 16Mi}
          limits: {memory: 256Mi}
        securityContext:
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
          readOnlyRootFilesystem: true
