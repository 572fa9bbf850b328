apiVersion: apps/v1
kind: Deployment
metadata:
  name: finalizer-guard
spec:
  template:
    spec:
      serviceAccountName: finalizer-guard
      enableServiceLinks: false
      # No runAsUser: the image has a numeric user, and OpenShift assigns its own.
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: controller
        image: localhost/outrigger/finalizer-guard
        args: [run, --leader-elect]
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
          requests: {cpu: 5m, memory: 24Mi}
          limits: {memory: 256Mi}
        securityContext:
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
          readOnlyRootFilesystem: true
