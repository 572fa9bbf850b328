apiVersion: apps/v1
kind: Deployment
metadata:
  name: outrigger
spec:
  template:
    spec:
      serviceAccountName: outrigger
      enableServiceLinks: false
      # No runAsUser: the image has a numeric user, and OpenShift assigns its own.
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: controller
        image: localhost/outrigger/outrigger
        args: [serve, --config=/etc/outrigger/outrigger.yaml]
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
          requests: {cpu: 5m, memory: 32Mi}
          # A run holds the metadata of every object in the cluster.
          limits: {memory: 512Mi}
        volumeMounts:
        - {name: settings, mountPath: /etc/outrigger, readOnly: true}
        securityContext:
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
          readOnlyRootFilesystem: true
      volumes:
      - name: settings
        configMap: {name: outrigger-settings}
