# A whole fleet on one machine: Temporal with its UI, S3, and a worker for each queue.
#   export AWS_ACCESS_KEY_ID=esle AWS_SECRET_ACCESS_KEY=$(openssl rand -hex 16)
#   docker compose -f infra/compose.yaml up --build --wait
# Ports are published on loopback only. See docs/operations.md.
name: esle

x-credentials: &credentials
  AWS_ACCESS_KEY_ID: ${AWS_ACCESS_KEY_ID:?choose an access key for the S3 server}
  AWS_SECRET_ACCESS_KEY: ${AWS_SECRET_ACCESS_KEY:?choose a secret for the S3 server}

x-service: &service
  build: { context: .., dockerfile: infra/Dockerfile, target: services }
  init: true
  restart: unless-stopped

x-worker: &worker
  build: { context: .., dockerfile: infra/Dockerfile }
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  environment:
    <<: *credentials
    AWS_ENDPOINT_URL: http://s3:8333
    AWS_REGION: us-east-1
    TEMPORAL_ADDRESS: temporal:7233
    ESLE_STORE: s3://esle/store
  depends_on:
    temporal: { condition: service_healthy }
    s3: { condition: service_healthy }
  healthcheck:
    test:
      - CMD
      - node
      - --eval
      - fetch('http://127.0.0.1:9464/readyz').then((reply) => process.exit(+!reply.ok))
    interval: 10s
    start_period: 30s

services:
  temporal:
    <<: *service
    command: >-
      temporal server start-dev --ip 0.0.0.0 --db-filename /data/temporal.db
      --dynamic-config-value matching.numTaskqueueReadPartitions=1
      --dynamic-config-value matching.numTaskqueueWritePartitions=1
    ports: ['127.0.0.1:7233:7233', '127.0.0.1:8233:8233']
    volumes: ['temporal:/data']
    healthcheck:
      # This also keeps 30 days of history, which the server has no flag for.
      test: temporal operator namespace update --namespace default --retention 720h
      interval: 5m
      start_period: 1m
      start_interval: 2s

  s3:
    <<: *service
    # The master, volume and filer ports check no credentials, so they stay inside the container.
    command: >-
      weed server -s3 -dir=/data -ip=127.0.0.1 -ip.bind=127.0.0.1 -s3.ip.bind=0.0.0.0
      -s3.port.iceberg=0 -master.telemetry=false -master.volumeSizeLimitMB=1024 -volume.max=0
    environment: *credentials
    ports: ['127.0.0.1:8333:8333']
    volumes: ['s3:/data']
    healthcheck:
      # This also makes the bucket.
      test: >-
        echo s3.bucket.list | weed shell -master 127.0.0.1:9333 | grep -q 'esle.*size' ||
        echo s3.bucket.create -name esle | weed shell -master 127.0.0.1:9333 | grep -q 'created bucket'
      interval: 5m
      start_period: 2m
      start_interval: 2s

  crawl:
    <<: *worker
    command: worker --queues crawl --listen 0.0.0.0:9464

  cpu:
    <<: *worker
    command: worker --queues cpu --listen 0.0.0.0:9464

  # Trains on the CPU, unless compose.cuda.yaml is added.
  gpu:
    <<: *worker
    command: worker --queues gpu --listen 0.0.0.0:9464

volumes:
  temporal:
  s3:
