groups:
  - name: counterplay
    rules:
      - alert: RunStalled
        # A run with no pace yet is judged by the 15 minutes alone.
        expr: |
          counterplay_run_idle_seconds > 900
          unless counterplay_run_idle_seconds < 10 * counterplay_run_round_seconds
        for: 1m
        annotations:
          summary: "Run {{ $labels.run }} has not finished a round for 15 minutes, and ten times its pace"
      - alert: WorkerDead
        expr: |
          max by (queue) (counterplay_workers{state="alive"}) == 0
          or max by (queue) (counterplay_workers{state="dead"}) > 0
        for: 1m
        annotations:
          summary: "The {{ $labels.queue }} queue has lost a worker, or has none"
      - alert: QueueGrowing
        expr: |
          max by (queue) (counterplay_jobs{state="queued"}) > 10
          and max by (queue) (deriv(counterplay_jobs{state="queued"}[5m])) > 0
        for: 10m
        annotations:
          summary: "The {{ $labels.queue }} queue has grown for 10 minutes; add workers"
      - alert: JobMetricsMissing
        expr: absent(counterplay_jobs)
        for: 2m
        annotations:
          summary: "The Jobs service or Redis is down, so the other alerts cannot fire"
