# Prometheus alert rules. They expect the scrape job to be named arc-slack. See docs/monitoring.md.
groups:
  - name: arc-slack
    rules:
      - alert: ArcSlackDown
        expr: absent(up{job="arc-slack"} == 1)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No process of the bot answers a scrape. Read its last log lines and its standard error.

      - alert: ArcSlackNotReady
        expr: arc_slack_ready == 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: The bot cannot take work. /readyz says why.

      - alert: ArcSlackCredentialsDead
        expr: arc_slack_google_credentials_dead == 1
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Google refuses the bot's credentials. Run arc-slack doctor.

      - alert: ArcSlackGoogleFailing
        expr: |
          sum by (job) (rate(arc_slack_google_calls_total{outcome=~"UNAVAILABLE|UNREACHABLE|INTERNAL|DEADLINE_EXCEEDED|RESOURCE_EXHAUSTED"}[5m]))
            / sum by (job) (rate(arc_slack_google_calls_total[5m])) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Over a quarter of the calls to Google meet an outage or a quota.

      # Every replica reports the same feeds and approvals, so these two take the maximum and not the sum.
      - alert: ArcSlackFeedBehind
        expr: max by (app, reads) (arc_slack_feed_lag_seconds) > 600
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The feed of {{ $labels.app }} is behind with {{ $labels.reads }}. Look in its channel and the log.

      - alert: ArcSlackApprovalWaiting
        expr: max by (app, kind) (arc_slack_oldest_approval_seconds) > 4 * 3600
        labels: { severity: info }
        annotations:
          summary: A {{ $labels.kind }} on {{ $labels.app }} has waited for approval for over four hours.

      - alert: ArcSlackReloadFailed
        expr: arc_slack_reload_failed == 1
        labels: { severity: warning }
        annotations:
          summary: arc.yml was refused, so the old rules still hold. Fix it before a restart. The log has the cause.

      - alert: ArcSlackRulesDiffer
        expr: max by (job) (arc_slack_rules_hash) != min by (job) (arc_slack_rules_hash)
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Replicas have different rules. Give each the same arc.yml, and send each SIGHUP.

      - alert: ArcSlackAuditLost
        expr: increase(arc_slack_lost_log_lines_total{kind="audit"}[1h]) > 0
        labels: { severity: critical }
        annotations:
          summary: Standard output has dropped audit records. Check the disk and whatever reads the log.

      - alert: ArcSlackStoreLost
        expr: arc_slack_store_lost_timestamp_seconds > 0 and time() - arc_slack_store_lost_timestamp_seconds < 3600
        labels: { severity: critical }
        annotations:
          summary: The store was found empty. See docs/store.md.

      # These counters have no series until their first count, which increase() alone would miss.
      - alert: ArcSlackValueDamaged
        expr: |
          increase(arc_slack_damaged_values_total[1h]) > 0
            or (arc_slack_damaged_values_total unless last_over_time(arc_slack_damaged_values_total[1d] offset 1h))
        labels: { severity: warning }
        annotations:
          summary: A stored value could not be read, and was set aside. See docs/store.md.

      - alert: ArcSlackAnswerUnreadable
        expr: |
          increase(arc_slack_unknowns_total{kind="unreadable"}[1h]) > 0
            or (arc_slack_unknowns_total{kind="unreadable"} unless last_over_time(arc_slack_unknowns_total[1d] offset 1h))
        labels: { severity: warning }
        annotations:
          summary: The bot met something that it cannot read. See docs/troubleshooting.md.
