apiVersion: batch/v1
kind: CronJob
metadata:
  name: every-cronjob
spec:
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 3600
  jobTemplate:
    spec:
      completionMode: Indexed
      completions: 4 # the number of shards
      parallelism: 4
      # Four retries span 150 s, which outlasts the lease that a killed pod leaves.
      backoffLimitPerIndex: 4
      activeDeadlineSeconds: 21600
      podFailurePolicy:
        rules:
          - action: FailJob # a bad config, which no retry mends
            onExitCodes: {operator: In, values: [2]}
      template:
        spec:
          serviceAccountName: sweeper
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            runAsGroup: 65532
            fsGroup: 65532
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: sweeper
              image: sweeper
              env:
                - name: SHARD
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.annotations['batch.kubernetes.io/job-completion-index']
                - name: SHARDS
                  value: copied from completions by kustomization.yaml
              resources:
                requests: {cpu: 250m, memory: 256Mi}
                limits: {memory: 1Gi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: config, mountPath: /etc/sweeper, readOnly: true}
          volumes:
            - name: config
              configMap: {name: sweeper}
