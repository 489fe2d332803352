apiVersion: v1
kind: ServiceAccount
metadata:
  name: sweeper
  annotations:
    # Replace: a role with the policy from `sweeper policy --runner`. EKS Pod Identity needs no annotation.
    eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/SweeperRunner
# Sweeper never calls the Kubernetes API.
automountServiceAccountToken: false
