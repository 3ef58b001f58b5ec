# For `promtool test rules`, whose clock starts at 0.
rule_files: [../../monitoring/alerts.yml]
evaluation_interval: 1h
tests:
  - interval: 5m
    input_series:
      - {series: 'kgbot_last_good_run_timestamp_seconds{genome="stuck"}', values: 1x4600}
      - {series: 'kgbot_last_good_run_timestamp_seconds{genome="never"}', values: 0x4600}
      - {series: 'kgbot_last_good_run_timestamp_seconds{genome="new"}', values: _x2000 0x2600}
      - {series: 'kgbot_last_good_run_timestamp_seconds{genome="fine"}', values: 1x2000 604800x2600}
      - {series: 'kgbot_oldest_held_timestamp_seconds{genome="stuck"}', values: 1x4600}
      - {series: 'kgbot_oldest_held_timestamp_seconds{genome="fine"}', values: 604800x4600}
      - {series: 'kgbot_budget_spent{genome="stuck"}', values: 0x100 1x100}
    alert_rule_test:
      - {eval_time: 7d23h, alertname: KgbotNoGoodRun}
      - eval_time: 8d1h
        alertname: KgbotNoGoodRun
        exp_alerts:
          - exp_labels: {genome: stuck, severity: warning}
            exp_annotations: {summary: stuck has had no good run in eight days. See kgbot status.}
          - exp_labels: {genome: never, severity: warning}
            exp_annotations: {summary: never has had no good run in eight days. See kgbot status.}
      - {eval_time: 13d23h, alertname: KgbotHeldTooLong}
      - eval_time: 14d1h
        alertname: KgbotHeldTooLong
        exp_alerts:
          - exp_labels: {genome: stuck, severity: info}
            exp_annotations: {summary: A pull request of stuck has been held for over two weeks.}
      - {eval_time: 2h, alertname: KgbotBudgetSpent}
      - eval_time: 10h
        alertname: KgbotBudgetSpent
        exp_alerts:
          - exp_labels: {genome: stuck, severity: info}
            exp_annotations: {summary: A budget stopped the last run on stuck. See kgbot report.}
      - {eval_time: 15d, alertname: KgbotMetricsMissing}
      - eval_time: 25d
        alertname: KgbotMetricsMissing
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: Prometheus has had no metrics from kgbot in eight days.}
