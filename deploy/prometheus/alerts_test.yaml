# promtool test rules alerts_test.yaml
rule_files: [alerts.yaml]
evaluation_interval: 5m

tests:
  - name: a daemon that stops answering
    interval: 5m
    input_series:
      - {series: 'up{job="sweeper"}', values: 1 0 1 0+0x5}
    alert_rule_test:
      - {alertname: SweeperDown, eval_time: 20m}
      - alertname: SweeperDown
        eval_time: 30m
        exp_alerts: &down
          - exp_labels: {severity: warning, job: sweeper}
            exp_annotations: {summary: Sweeper does not answer. See `systemctl status sweeper`.}

  - name: a daemon that is not scraped
    interval: 5m
    alert_rule_test:
      - {alertname: SweeperDown, eval_time: 20m, exp_alerts: *down}

  - name: a run that never comes
    interval: 5m
    input_series:
      - {series: 'sweeper_next_run_timestamp_seconds{instance="stuck"}', values: 3600+0x30}
      - {series: 'sweeper_next_run_timestamp_seconds{instance="starting"}', values: 0+0x30}
    alert_rule_test:
      - {alertname: SweeperOverdue, eval_time: 80m}
      - alertname: SweeperOverdue
        eval_time: 2h
        exp_alerts:
          - exp_labels: {severity: warning, instance: stuck}
            exp_annotations: {summary: A scheduled run has not started. See `journalctl -u sweeper`.}

  - name: nights that fail
    interval: 5m
    input_series:
      - {series: 'sweeper_last_success_timestamp_seconds{instance="failing"}', values: 0+0x640}
      - {series: 'sweeper_last_success_timestamp_seconds{instance="one-bad-night"}', values: 1+0x576 172800+0x63}
    alert_rule_test:
      - {alertname: SweeperNotSucceeding, eval_time: 47h}
      - alertname: SweeperNotSucceeding
        eval_time: 53h
        exp_alerts:
          - exp_labels: {severity: warning, instance: failing}
            exp_annotations: {summary: No scheduled run has succeeded for over a day. See `journalctl -u sweeper`.}

  - name: errors that last
    interval: 5m
    input_series:
      - {series: 'sweeper_errors{account="111122223333",region="us-west-2"}', values: 1+0x30}
      - {series: 'sweeper_errors{account="111122223333",region="eu-west-1"}', values: 1+0x3 0+0x26}
    alert_rule_test:
      - {alertname: SweeperCannotScan, eval_time: 10m}
      - alertname: SweeperCannotScan
        eval_time: 2h
        exp_alerts:
          - exp_labels: &region {severity: warning, account: "111122223333", region: us-west-2}
            exp_annotations: {summary: Sweeper has errors in 111122223333 us-west-2. The status page names them.}

  - name: a failed delete that the next observation no longer shows
    interval: 5m
    input_series:
      - {series: 'sweeper_resources{account="111122223333",region="us-west-2",kind="vpc",outcome="failed"}', values: 1 1 stale}
      - {series: 'sweeper_resources{account="111122223333",region="eu-west-1",kind="vpc",outcome="blocked"}', values: 1+0x170}
    alert_rule_test:
      - alertname: SweeperDeleteFailed
        eval_time: 8h
        exp_alerts:
          - exp_labels: *region
            exp_annotations: {summary: A delete failed in 111122223333 us-west-2. See `sweeper history`.}
      - {alertname: SweeperDeleteFailed, eval_time: 13h}

  - name: something blocked
    interval: 5m
    input_series:
      - {series: 'sweeper_oldest_blocked_age_seconds{account="111122223333",region="us-west-2"}', values: 86000+300x3}
    alert_rule_test:
      - {alertname: SweeperBlocked, eval_time: 5m}
      - alertname: SweeperBlocked
        eval_time: 10m
        exp_alerts:
          - exp_labels: *region
            exp_annotations:
              summary: Something in 111122223333 us-west-2 has been blocked for over a day. `sweeper plan` names what holds it.

  - name: quotas
    interval: 5m
    input_series:
      - {series: 'sweeper_quota_used{account="111122223333",region="us-west-2",kind="vpc"}', values: 5+0x30}
      - {series: 'sweeper_quota_limit{account="111122223333",region="us-west-2",kind="vpc"}', values: 5+0x30}
      - {series: 'sweeper_quota_used{account="111122223333",region="us-west-2",kind="elastic-ip"}', values: 4+0x30}
      - {series: 'sweeper_quota_limit{account="111122223333",region="us-west-2",kind="elastic-ip"}', values: 5+0x30}
      - {series: 'sweeper_quota_used{account="111122223333",region="us-west-2",kind="nat-gateway"}', values: 1+0x30}
      - {series: 'sweeper_quota_limit{account="111122223333",region="us-west-2",kind="nat-gateway"}', values: 0+0x30}
    alert_rule_test:
      - {alertname: SweeperQuotaNearlyFull, eval_time: 1h}
      - alertname: SweeperQuotaNearlyFull
        eval_time: 2h
        exp_alerts:
          - exp_labels: {<<: *region, kind: vpc}
            exp_annotations: {summary: The vpc quota in 111122223333 us-west-2 is 100% full. See `sweeper quotas`.}

  - name: throttling
    interval: 5m
    input_series:
      - {series: 'sweeper_aws_calls_total{instance="crowded",action="ec2:DescribeVpcs"}', values: 0+100x40}
      - {series: 'sweeper_aws_throttles_total{instance="crowded",action="ec2:DescribeVpcs"}', values: 0+30x40}
      - {series: 'sweeper_aws_calls_total{instance="calm",action="ec2:DescribeVpcs"}', values: 0+100x40}
      - {series: 'sweeper_aws_throttles_total{instance="calm",action="ec2:DescribeVpcs"}', values: 0+2x40}
    alert_rule_test:
      - {alertname: SweeperThrottled, eval_time: 1h}
      - alertname: SweeperThrottled
        eval_time: 3h
        exp_alerts:
          - exp_labels: {severity: info, instance: crowded}
            exp_annotations: {summary: AWS throttles over a fifth of Sweeper's calls. Other clients are using up the rate limits.}

  - name: a rejected config
    interval: 5m
    input_series:
      - {series: sweeper_config_last_reload_successful, values: 1 0 0 0 1}
    alert_rule_test:
      - alertname: SweeperConfigRejected
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Sweeper runs on its old config, and would not start again with the new one. See `sweeper validate`.
      - {alertname: SweeperConfigRejected, eval_time: 20m}
