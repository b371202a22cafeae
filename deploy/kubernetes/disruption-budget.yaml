apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: cutwise
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: cutwise
