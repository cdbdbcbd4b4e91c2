global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: counterplay
    dns_sd_configs:
      - names: [games, solver, portfolios, training, jobs]
        type: A
        port: 9464
        refresh_interval: 10s
