apiVersion: v1
kind: ConfigMap
metadata:
  name: outrigger-settings
data:
  # Each run reads this again, so a change needs no restart.
  outrigger.yaml: |
    ignore: []
