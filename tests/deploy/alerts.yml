rule_files: [../../deploy/prometheus/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'counterplay_run_idle_seconds{run="stuck"}', values: 0+60x30}
      - {series: 'counterplay_run_round_seconds{run="stuck"}', values: 5+0x30}
      - {series: 'counterplay_run_idle_seconds{run="slow"}', values: 0+60x30}
      - {series: 'counterplay_run_round_seconds{run="slow"}', values: 1000+0x30}
      - {series: 'counterplay_workers{queue="solver",state="alive"}', values: 1+0x5 0+0x25}
      - {series: 'counterplay_workers{queue="games",state="alive"}', values: 1+0x30}
      - {series: 'counterplay_jobs{queue="solver",state="queued"}', values: 0+5x30}
      - {series: 'counterplay_jobs{queue="games",state="queued"}', values: 500-5x30}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 2m, exp_samples: []}
      - expr: ALERTS
        eval_time: 25m
        exp_samples:
          - {labels: 'ALERTS{alertname="RunStalled",alertstate="firing",run="stuck"}', value: 1}
          - {labels: 'ALERTS{alertname="WorkerDead",alertstate="firing",queue="solver"}', value: 1}
          - {labels: 'ALERTS{alertname="QueueGrowing",alertstate="firing",queue="solver"}', value: 1}
