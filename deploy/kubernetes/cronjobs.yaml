# shards.yaml holds what the two have in common.

# Starts the idle clocks more than min_age before the sweep, so that a day's leaks go the same night.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: plan
spec:
  schedule: "0 0 * * *"
  jobTemplate:
    spec:
      template:
        spec:
          containers:
            - name: sweeper
              args: [plan, --shard=$(SHARD)/$(SHARDS)]
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: sweep
spec:
  schedule: "0 3 * * *"
  suspend: true # until you trust the plan
  jobTemplate:
    spec:
      template:
        spec:
          containers:
            - name: sweeper
              args: [sweep, --yes, --shard=$(SHARD)/$(SHARDS)]
