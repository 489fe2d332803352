# Each alert is something that needs a person. They expect the daemon to be scraped as job "sweeper".
groups:
  - name: sweeper
    rules:
      - alert: SweeperDown
        expr: up{job="sweeper"} == 0 or absent(up{job="sweeper"})
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Sweeper does not answer. See `systemctl status sweeper`.

      - alert: SweeperOverdue
        expr: time() > (sweeper_next_run_timestamp_seconds > 0)
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: A scheduled run has not started. See `journalctl -u sweeper`.

      # For a schedule that runs at least daily. It fires after two bad nights, or after the first on a
      # new host, where the timestamp is 0.
      - alert: SweeperNotSucceeding
        expr: time() - sweeper_last_success_timestamp_seconds > 26 * 3600
        for: 26h
        labels: {severity: warning}
        annotations:
          summary: No scheduled run has succeeded for over a day. See `journalctl -u sweeper`.

      - alert: SweeperCannotScan
        expr: sweeper_errors > 0
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: Sweeper has errors in {{ $labels.account }} {{ $labels.region }}. The status page names them.

      # The window keeps it up after the next observation has replaced the outcome.
      - alert: SweeperDeleteFailed
        expr: sum without (kind, outcome) (max_over_time(sweeper_resources{outcome="failed"}[12h])) > 0
        labels: {severity: warning}
        annotations:
          summary: A delete failed in {{ $labels.account }} {{ $labels.region }}. See `sweeper history`.

      - alert: SweeperBlocked
        expr: sweeper_oldest_blocked_age_seconds > 24 * 3600
        labels: {severity: warning}
        annotations:
          summary: Something in {{ $labels.account }} {{ $labels.region }} has been blocked for over a day. `sweeper plan` names what holds it.

      - alert: SweeperQuotaNearlyFull
        expr: sweeper_quota_used / (sweeper_quota_limit > 0) >= 0.9
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.kind }} quota in {{ $labels.account }} {{ $labels.region }} is {{ $value | humanizePercentage }} full. See `sweeper quotas`.

      - alert: SweeperThrottled
        expr: >-
          sum without (action) (rate(sweeper_aws_throttles_total[1h]))
          / sum without (action) (rate(sweeper_aws_calls_total[1h])) > 0.2
        for: 2h
        labels: {severity: info}
        annotations:
          summary: AWS throttles over a fifth of Sweeper's calls. Other clients are using up the rate limits.

      - alert: SweeperConfigRejected
        expr: sweeper_config_last_reload_successful == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Sweeper runs on its old config, and would not start again with the new one. See `sweeper validate`.
