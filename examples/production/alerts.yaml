# Prometheus alerting rules, for a scrape job named countersign.

groups:
  - name: countersign
    rules:
      - alert: CountersignDown
        expr: absent(countersign_database_up{job="countersign"} == 1)
        for: 1m
        annotations:
          summary: No replica has a database that answers and stores, so agents are released nothing.
      - alert: CountersignLogUnsealed
        expr: max(countersign_seal_lag_seconds) > 60
        for: 2m
        annotations:
          summary: Audit events are not being sealed.
      - alert: CountersignMessagesStuck
        expr: max(countersign_outbox_lag_seconds) > 60
        for: 2m
        annotations:
          summary: Approvers are not being told of holds.
      - alert: CountersignHoldsExpiring
        expr: sum(increase(countersign_transitions_total{transition="expired"}[30m])) > 3
        annotations:
          summary: Holds are running out unanswered.
      - alert: CountersignChoreFailing
        expr: sum by (chore) (increase(countersign_chore_failures_total[10m])) > 0
        for: 15m
        annotations:
          summary: "{{ $labels.chore }} keeps failing."
