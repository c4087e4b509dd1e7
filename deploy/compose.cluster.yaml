# Three NATS nodes, one core, and workers that have no access to the ledger.
#   deploy/make-secrets.sh
#   docker compose -f deploy/compose.cluster.yaml up --scale classifier=4
#   docker compose -f deploy/compose.cluster.yaml exec core cat /data/reviewer.token
name: memwarden-cluster

x-nats: &nats
  image: nats:2.14.6
  command: [--config, /etc/memwarden/nats.conf]
  restart: unless-stopped
  configs:
    - {source: nats, target: /etc/memwarden/nats.conf}
    - {source: backends, target: /etc/memwarden/nats-backends.conf}
  secrets: [ca, node-cert, node-key]

x-nats-environment: &nats-environment
  NATS_LISTEN: '"0.0.0.0:4222"'
  NATS_CLUSTER_LISTEN: '"0.0.0.0:6222"'
  NATS_ROUTES: '["nats://nats-1:6222", "nats://nats-2:6222", "nats://nats-3:6222"]'
  NATS_STORE: '"/data"'
  NATS_CA: '"/run/secrets/ca"'
  NATS_CERT: '"/run/secrets/node-cert"'
  NATS_KEY: '"/run/secrets/node-key"'
  NATS_STORE_KEY: ${NATS_STORE_KEY:?run deploy/make-secrets.sh}
  NATS_CORE_PASSWORD: ${NATS_CORE_PASSWORD:?run deploy/make-secrets.sh}
  NATS_WORKER_PASSWORD: ${NATS_WORKER_PASSWORD:?run deploy/make-secrets.sh}
  NATS_PRODUCER_PASSWORD: ${NATS_PRODUCER_PASSWORD:?run deploy/make-secrets.sh}
  NATS_FEED_PASSWORD: ${NATS_FEED_PASSWORD:-}
  NATS_CHECKER_PASSWORD: ${NATS_CHECKER_PASSWORD:-}

x-memwarden: &memwarden
  image: memwarden
  init: true
  restart: unless-stopped
  secrets: [ca]

x-memwarden-environment: &memwarden-environment
  MEMWARDEN_NATS_URL: tls://nats-1:4222,tls://nats-2:4222,tls://nats-3:4222
  MEMWARDEN_NATS_CA: /run/secrets/ca

x-worker: &worker
  <<: *memwarden
  pull_policy: never
  depends_on: [core]
  healthcheck: {disable: true}
  volumes: ["cache:/cache"]
  environment:
    <<: *memwarden-environment
    MEMWARDEN_NATS_USER: worker
    MEMWARDEN_NATS_PASSWORD: ${NATS_WORKER_PASSWORD}

services:
  nats-1:
    <<: *nats
    environment: {<<: *nats-environment, NATS_NAME: nats-1}
    ports: ["127.0.0.1:4222:4222"]
    volumes: ["nats-1:/data"]
  nats-2:
    <<: *nats
    environment: {<<: *nats-environment, NATS_NAME: nats-2}
    ports: ["127.0.0.1:4223:4222"]
    volumes: ["nats-2:/data"]
  nats-3:
    <<: *nats
    environment: {<<: *nats-environment, NATS_NAME: nats-3}
    ports: ["127.0.0.1:4224:4222"]
    volumes: ["nats-3:/data"]

  core:
    <<: *memwarden
    build: {context: .., dockerfile: deploy/Dockerfile}
    command: [serve, core]
    depends_on: [nats-1, nats-2, nats-3]
    ports: ["127.0.0.1:8420:8420"]
    volumes: ["data:/data", "cache:/cache"]
    environment:
      <<: *memwarden-environment
      MEMWARDEN_NATS_USER: core
      MEMWARDEN_NATS_PASSWORD: ${NATS_CORE_PASSWORD}
      MEMWARDEN_NATS_REPLICAS: "3"
  extractor:
    <<: *worker
    command: [serve, extractor]
    deploy: {replicas: 2}
  classifier:
    <<: *worker
    command: [serve, classifier]
    deploy: {replicas: 2}

configs:
  nats: {file: nats.conf}
  backends: {file: nats-backends.conf}

secrets:
  ca: {file: tls/ca.pem}
  node-cert: {file: tls/node.pem}
  node-key: {file: tls/node.key}

volumes:
  data:
  cache:
  nats-1:
  nats-2:
  nats-3:
