groups:
  - name: kgbot
    rules:
      - alert: KgbotNoGoodRun
        # A genome that has never had one counts from when Prometheus first saw it.
        expr: time() - (kgbot_last_good_run_timestamp_seconds > 0) > 8 * 86400
          or (kgbot_last_good_run_timestamp_seconds == 0
          and kgbot_last_good_run_timestamp_seconds offset 8d == 0)
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.genome }} has had no good run in eight days. See kgbot status."
      - alert: KgbotHeldTooLong
        expr: time() - kgbot_oldest_held_timestamp_seconds > 14 * 86400
        labels:
          severity: info
        annotations:
          summary: "A pull request of {{ $labels.genome }} has been held for over two weeks."
      - alert: KgbotBudgetSpent
        expr: kgbot_budget_spent == 1
        labels:
          severity: info
        annotations:
          summary: "A budget stopped the last run on {{ $labels.genome }}. See kgbot report."
      - alert: KgbotMetricsMissing
        expr: absent(kgbot_last_good_run_timestamp_seconds)
        for: 8d
        labels:
          severity: warning
        annotations:
          summary: "Prometheus has had no metrics from kgbot in eight days."
