# Gives the gpu worker an NVIDIA card. The host needs the NVIDIA Container Toolkit.
#   docker compose -f infra/compose.yaml -f infra/compose.cuda.yaml up --build --wait
services:
  gpu:
    build:
      args: { DEVICE: cuda }
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]
