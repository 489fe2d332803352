apiVersion: v1
kind: Namespace
metadata:
  name: sweeper
  labels:
    pod-security.kubernetes.io/enforce: restricted
