# docker compose -f docker-compose.yml -f docker-compose.gpu.yml up --build
services:
  training-worker:
    build:
      args:
        TORCH_INDEX: ""
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: all, capabilities: [gpu]}
