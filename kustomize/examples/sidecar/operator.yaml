apiVersion: v1
kind: ServiceAccount
metadata:
  name: scanner-operator
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: scanner-operator
spec:
  selector:
    matchLabels: {app: scanner-operator}
  template:
    metadata:
      labels: {app: scanner-operator}
    spec:
      serviceAccountName: scanner-operator
      containers:
      - name: operator
        image: registry.example.com/scanner-operator:1.0.0
        ports:
        - {name: metrics, containerPort: 8080}
        - {name: probes, containerPort: 8081}
