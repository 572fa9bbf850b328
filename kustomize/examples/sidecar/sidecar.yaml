apiVersion: apps/v1
kind: Deployment
metadata:
  name: scanner-operator
spec:
  template:
    spec:
      containers:
      - name: operator # named first, so that it stays the pod's default container
      - name: job-ttl-ctl
        image: localhost/outrigger/job-ttl-ctl:0.2.0
        args:
        - run
        - --leader-elect
        - --selector=app.kubernetes.io/managed-by=scanner-operator
        # Containers of a pod share their ports, and most operators have 8080 and 8081.
        - --metrics-bind-address=:9480
        - --health-probe-bind-address=:9481
        env:
        - name: OUTRIGGER_NAMESPACE
          valueFrom:
            fieldRef: {fieldPath: metadata.namespace}
        ports:
        - {name: job-ttl-metrics, containerPort: 9480}
        - {name: job-ttl-probes, containerPort: 9481}
        # No readiness probe: trouble here must not take the operator out of its Services.
        livenessProbe:
          httpGet: {path: /healthz, port: job-ttl-probes}
          timeoutSeconds: 5
        resources:
          requests: {cpu: 5m, memory: 16Mi}
          limits: {memory: 64Mi}
        securityContext:
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
          readOnlyRootFilesystem: true
          runAsNonRoot: true
          seccompProfile: {type: RuntimeDefault}
