name: counterplay

x-product: &product
  build:
    context: .
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  init: true
  stop_grace_period: 20s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment:
    COUNTERPLAY_REDIS_URL: redis://redis:6379
    COUNTERPLAY_ARTIFACTS_URL: /data
    COUNTERPLAY_TOKEN: ${COUNTERPLAY_TOKEN:-}
  volumes: ["artifacts:/data"]
  depends_on:
    redis: {condition: service_healthy}

x-check: &check
  interval: 15s
  timeout: 10s
  start_period: 120s

x-service: &service
  <<: *product
  networks: [calls, stores]
  entrypoint:
    [python, -m, counterplay_services.hosting, service, --host=0.0.0.0, --metrics-port=9464, --behind-gateway]
  healthcheck:
    <<: *check
    test: [CMD, python, -m, counterplay_services.hosting, check-service]

x-worker: &worker
  <<: *product
  networks: [stores]
  healthcheck:
    <<: *check
    test: [CMD, python, -m, counterplay_services.hosting, check-worker]

services:
  games: {<<: *service, command: [games]}
  solver: {<<: *service, command: [solver]}
  portfolios: {<<: *service, command: [portfolios]}
  training: {<<: *service, command: [training]}
  jobs: {<<: *service, command: [jobs]}

  games-worker: {<<: *worker, command: [worker, games]}
  solver-worker: {<<: *worker, command: [worker, solver]}
  portfolios-worker: {<<: *worker, command: [worker, portfolios]}
  training-worker: {<<: *worker, command: [worker, training]}

  gateway:
    image: nginxinc/nginx-unprivileged:1.28-alpine
    restart: unless-stopped
    entrypoint: [sh, /gateway/start.sh]
    environment:
      COUNTERPLAY_BIND: ${COUNTERPLAY_BIND:-127.0.0.1}
      COUNTERPLAY_TOKEN: ${COUNTERPLAY_TOKEN:-}
    ports: ["${COUNTERPLAY_BIND:-127.0.0.1}:${COUNTERPLAY_PORT:-50051}:50051"]
    networks: [edge, calls]
    volumes: ["./deploy/gateway:/gateway:ro", "./deploy/tls:/tls:ro"]
    depends_on:
      jobs: {condition: service_healthy}
    healthcheck:
      <<: *check
      test: [CMD, nc, -z, 127.0.0.1, "50051"]

  redis:
    image: redis:8.10.1-alpine
    restart: unless-stopped
    user: redis
    command: [redis-server, --appendonly, "yes", --appendfsync, always, --maxmemory-policy, noeviction, --save, ""]
    networks: [stores]
    volumes: ["redis:/data"]
    healthcheck:
      <<: *check
      interval: 3s
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]

  prometheus:
    image: prom/prometheus:v3.13.1
    restart: unless-stopped
    networks: [calls, monitoring]
    volumes: ["./deploy/prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
    healthcheck:
      <<: *check
      test: [CMD, promtool, check, ready]

  grafana:
    image: grafana/grafana:13.2.3
    restart: unless-stopped
    # There are no accounts, so there is no password. Whoever can reach the loopback port can only look.
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/counterplay/dashboards/training.json
    ports: ["127.0.0.1:${COUNTERPLAY_GRAFANA_PORT:-3000}:3000"]
    networks: [viewing, monitoring]
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/etc/counterplay/dashboards:ro
    healthcheck:
      <<: *check
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:3000/api/health"]

# Only edge and viewing lead outside, and only services and workers can reach Redis.
networks:
  edge: {}
  viewing: {}
  calls: {internal: true}
  stores: {internal: true}
  monitoring: {internal: true}

volumes:
  artifacts: {}
  redis: {}
  prometheus: {}
