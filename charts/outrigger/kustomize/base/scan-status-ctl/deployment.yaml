apiVersion: apps/v1
kind: Deployment
metadata:
  name: scan-status-ctl
spec:
  template:
    spec:
      serviceAccountName: scan-status-ctl
      enableServiceLinks: false
      # No runAsUser: the image has a numeric user, and OpenShift assigns its own.
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: controller
        image: localhost/outrigger/scan-status-ctl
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
          requests: {cpu: 5m, memory: 16Mi}
          limits: {memory: 128Mi}
        securityContext:
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
          readOnlyRootFilesystem: true
