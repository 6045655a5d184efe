# Each alert fires, and stays quiet. Run: promtool test rules test/alerts.yml
rule_files: [../alerts.yml]
evaluation_interval: 1m
tests:
  - name: ArcSlackDown
    interval: 1m
    input_series:
      - series: up{job="arc-slack", instance="a"}
        values: 0x40
      - series: up{job="arc-slack", instance="b"}
        values: 1x10 0x30
    promql_expr_test:
      - expr: ALERTS{alertname="ArcSlackDown", alertstate="firing"}
        eval_time: 10m
        exp_samples: []
      - expr: ALERTS{alertname="ArcSlackDown", alertstate="firing"}
        eval_time: 13m
        exp_samples: []
      - expr: ALERTS{alertname="ArcSlackDown", alertstate="firing"}
        eval_time: 20m
        exp_samples:
          - labels: ALERTS{alertname="ArcSlackDown", alertstate="firing", severity="critical"}
            value: 1

  - name: ArcSlackNotReady
    interval: 1m
    input_series:
      - series: arc_slack_ready
        values: 0x3 1x10 0x30
    promql_expr_test:
      - expr: ALERTS{alertname="ArcSlackNotReady", alertstate="firing"}
        eval_time: 3m
        exp_samples: []
      - expr: ALERTS{alertname="ArcSlackNotReady", alertstate="firing"}
        eval_time: 14m
        exp_samples: []
      - expr: ALERTS{alertname="ArcSlackNotReady", alertstate="firing"}
        eval_time: 30m
        exp_samples:
          - labels: ALERTS{alertname="ArcSlackNotReady", alertstate="firing", severity="critical"}
            value: 1

  - name: ArcSlackCredentialsDead
    interval: 1m
    input_series:
      - series: arc_slack_google_credentials_dead
        values: 0x10 1x10
    promql_expr_test:
      - expr: ALERTS{alertname="ArcSlackCredentialsDead", alertstate="firing"}
        eval_time: 10m
        exp_samples: []
      - expr: ALERTS{alertname="ArcSlackCredentialsDead", alertstate="firing"}
        eval_time: 15m
        exp_samples:
          - labels: ALERTS{alertname="ArcSlackCredentialsDead", alertstate="firing", severity="critical"}
            value: 1

  - name: ArcSlackGoogleFailing
    interval: 1m
    input_series:
      - series: arc_slack_google_calls_total{job="arc-slack", outcome="ok"}
        values: 0+10x60
      - series: arc_slack_google_calls_total{job="arc-slack", outcome="NOT_FOUND"}
        values: 0+10x60
      - series: arc_slack_google_calls_total{job="arc-slack", outcome="UNAVAILABLE"}
        values: 0+1x30 50+20x29
    promql_expr_test:
      - expr: ALERTS{alertname="ArcSlackGoogleFailing", alertstate="firing"}
        eval_time: 30m
        exp_samples: []
      - expr: ALERTS{alertname="ArcSlackGoogleFailing", alertstate="firing"}
        eval_time: 55m
        exp_samples:
          - labels: ALERTS{alertname="ArcSlackGoogleFailing", alertstate="firing", severity="warning", job="arc-slack"}
            value: 1

  - name: ArcSlackFeedBehind
    interval: 1m
    input_series:
      - series: arc_slack_feed_lag_seconds{instance="a", app="x", reads="changes"}
        values: 30x20 90+60x30
      - series: arc_slack_feed_lag_seconds{instance="b", app="x", reads="changes"}
        values: 30x20 90+60x30
    promql_expr_test:
      - expr: ALERTS{alertname="ArcSlackFeedBehind", alertstate="firing"}
        eval_time: 20m
        exp_samples: []
      - expr: ALERTS{alertname="ArcSlackFeedBehind", alertstate="firing"}
        eval_time: 45m
        exp_samples:
          - labels: ALERTS{alertname="ArcSlackFeedBehind", alertstate="firing", severity="warning", app="x", reads="changes"}
            value: 1

  - name: ArcSlackApprovalWaiting
    interval: 1m
    input_series:
      - series: arc_slack_oldest_approval_seconds{instance="a", app="x", kind="release"}
        values: 0+60x250 0x10
      - series: arc_slack_oldest_approval_seconds{instance="b", app="x", kind="release"}
        values: 0+60x250 0x10
    promql_expr_test:
      - expr: ALERTS{alertname="ArcSlackApprovalWaiting", alertstate="firing"}
        eval_time: 230m
        exp_samples: []
      - expr: ALERTS{alertname="ArcSlackApprovalWaiting", alertstate="firing"}
        eval_time: 245m
        exp_samples:
          - labels: ALERTS{alertname="ArcSlackApprovalWaiting", alertstate="firing", severity="info", app="x", kind="release"}
            value: 1
      - expr: ALERTS{alertname="ArcSlackApprovalWaiting", alertstate="firing"}
        eval_time: 255m
        exp_samples: []

  - name: ArcSlackReloadFailed
    interval: 1m
    input_series:
      - series: arc_slack_reload_failed
        values: 0x5 1x5 0x5
    promql_expr_test:
      - expr: ALERTS{alertname="ArcSlackReloadFailed", alertstate="firing"}
        eval_time: 5m
        exp_samples: []
      - expr: ALERTS{alertname="ArcSlackReloadFailed", alertstate="firing"}
        eval_time: 8m
        exp_samples:
          - labels: ALERTS{alertname="ArcSlackReloadFailed", alertstate="firing", severity="warning"}
            value: 1
      - expr: ALERTS{alertname="ArcSlackReloadFailed", alertstate="firing"}
        eval_time: 15m
        exp_samples: []

  - name: ArcSlackRulesDiffer
    interval: 1m
    input_series:
      - series: arc_slack_rules_hash{job="arc-slack", instance="a"}
        values: 7x10 9x30
      - series: arc_slack_rules_hash{job="arc-slack", instance="b"}
        values: 7x20 9x20
    promql_expr_test:
      - expr: ALERTS{alertname="ArcSlackRulesDiffer", alertstate="firing"}
        eval_time: 10m
        exp_samples: []
      - expr: ALERTS{alertname="ArcSlackRulesDiffer", alertstate="firing"}
        eval_time: 12m
        exp_samples: []
      - expr: ALERTS{alertname="ArcSlackRulesDiffer", alertstate="firing"}
        eval_time: 19m
        exp_samples:
          - labels: ALERTS{alertname="ArcSlackRulesDiffer", alertstate="firing", severity="warning", job="arc-slack"}
            value: 1
      - expr: ALERTS{alertname="ArcSlackRulesDiffer", alertstate="firing"}
        eval_time: 25m
        exp_samples: []

  - name: ArcSlackAuditLost
    interval: 1m
    input_series:
      - series: arc_slack_lost_log_lines_total{kind="audit"}
        values: 0x10 1x100
      - series: arc_slack_lost_log_lines_total{kind="other"}
        values: 0+5x110
    promql_expr_test:
      - expr: ALERTS{alertname="ArcSlackAuditLost", alertstate="firing"}
        eval_time: 10m
        exp_samples: []
      - expr: ALERTS{alertname="ArcSlackAuditLost", alertstate="firing"}
        eval_time: 15m
        exp_samples:
          - labels: ALERTS{alertname="ArcSlackAuditLost", alertstate="firing", severity="critical", kind="audit"}
            value: 1
      - expr: ALERTS{alertname="ArcSlackAuditLost", alertstate="firing"}
        eval_time: 90m
        exp_samples: []

  - name: ArcSlackStoreLost
    interval: 1m
    input_series:
      - series: arc_slack_store_lost_timestamp_seconds
        values: 0x10 660x100
    promql_expr_test:
      - expr: ALERTS{alertname="ArcSlackStoreLost", alertstate="firing"}
        eval_time: 10m
        exp_samples: []
      - expr: ALERTS{alertname="ArcSlackStoreLost", alertstate="firing"}
        eval_time: 15m
        exp_samples:
          - labels: ALERTS{alertname="ArcSlackStoreLost", alertstate="firing", severity="critical"}
            value: 1
      - expr: ALERTS{alertname="ArcSlackStoreLost", alertstate="firing"}
        eval_time: 90m
        exp_samples: []

  - name: ArcSlackValueDamaged
    interval: 1m
    input_series:
      - series: arc_slack_damaged_values_total{kind="thread"}
        values: _x10 1x100
    promql_expr_test:
      - expr: ALERTS{alertname="ArcSlackValueDamaged", alertstate="firing"}
        eval_time: 5m
        exp_samples: []
      - expr: ALERTS{alertname="ArcSlackValueDamaged", alertstate="firing"}
        eval_time: 15m
        exp_samples:
          - labels: ALERTS{alertname="ArcSlackValueDamaged", alertstate="firing", severity="warning", kind="thread"}
            value: 1
      - expr: ALERTS{alertname="ArcSlackValueDamaged", alertstate="firing"}
        eval_time: 90m
        exp_samples: []

  - name: ArcSlackAnswerUnreadable
    interval: 1m
    input_series:
      - series: arc_slack_unknowns_total{kind="new"}
        values: 1+1x110
      - series: arc_slack_unknowns_total{kind="unreadable"}
        values: _x10 1x100
    promql_expr_test:
      - expr: ALERTS{alertname="ArcSlackAnswerUnreadable", alertstate="firing"}
        eval_time: 5m
        exp_samples: []
      - expr: ALERTS{alertname="ArcSlackAnswerUnreadable", alertstate="firing"}
        eval_time: 15m
        exp_samples:
          - labels: ALERTS{alertname="ArcSlackAnswerUnreadable", alertstate="firing", severity="warning", kind="unreadable"}
            value: 1
      - expr: ALERTS{alertname="ArcSlackAnswerUnreadable", alertstate="firing"}
        eval_time: 90m
        exp_samples: []
