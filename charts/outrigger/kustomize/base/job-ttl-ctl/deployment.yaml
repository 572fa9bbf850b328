apiVersion: apps/v1
kind: Deployment
metadata:
  name: job-ttl-ctl
spec:
  template:
    spec:
      serviceAccountName: job-ttl-ctl
      enableServiceLinks: false
      # No runAsUser: the image has a numeric user, and OpenShift assigns its own.
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: controller
        image: localhost/outrigger/job-ttl-ctl
        # Jobs opt in by label, so that installing this deletes nothing by surprise.
        args: [run, --leader-elect, -A, -l, outrigger.dev/cleanup=true]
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
