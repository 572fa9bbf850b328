apiVersion: v1
kind: Service
metadata:
  name: outrigger
  annotations:
    prometheus.io/scrape: "true"
    prometheus.io/port: "8080"
spec:
  clusterIP: None
  # A pod that is not ready has the most to say.
  publishNotReadyAddresses: true
  ports:
  - {name: metrics, port: 8080, targetPort: metrics}
