# Gives the gpu worker an NVIDIA card. The host needs the NVIDIA Container Toolkit.
#   docker compose -f infra/compose.yaml -f infra/compose.cuda.yaml up --build --wait
services:
  gpu:
    command: worker --queues gpu --device cuda --listen 0.0.0.0:9464
    build:
      args: { DEVICE: cuda }
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]
