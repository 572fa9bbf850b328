apiVersion: v1
kind: Service
metadata:
  name: job-ttl-ctl
  annotations:
    prometheus.io/scrape: "true"
    prometheus.io/port: "8080"
spec:
  clusterIP: None
  # A controller that is not ready has the most to say.
  publishNotReadyAddresses: true
  ports:
  - {name: metrics, port: 8080, targetPort: metrics}
