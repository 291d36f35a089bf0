# echo "NEXTBAG_TOKEN=$(openssl rand -hex 32)" > .env
# docker compose up --build

name: nextbag

x-nextbag: &nextbag
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  volumes:
    - files:/data
  depends_on:
    redis:
      condition: service_healthy
    queue:
      condition: service_healthy

x-databases: &databases
  NEXTBAG_REDIS_URL: redis://redis:6379
  NEXTBAG_QUEUE_URL: redis://queue:6379

x-valkey: &valkey
  image: valkey/valkey:9
  restart: unless-stopped
  networks: [private]
  healthcheck:
    test: valkey-cli ping | grep -q PONG
    interval: 2s
    start_period: 5m # a long log takes a while to load

services:
  api:
    <<: *nextbag
    command: api
    environment:
      <<: *databases
      NEXTBAG_TOKEN: ${NEXTBAG_TOKEN:?Set it to a long random secret}
    ports:
      - 127.0.0.1:8000:8000
    networks: [default, private]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as http; http.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s

  worker:
    <<: *nextbag
    command: worker
    environment: *databases
    networks: [private]
    deploy:
      replicas: 2

  redis:
    <<: *valkey
    command: valkey-server --appendonly yes --appendfsync always --aof-use-rdb-preamble no --save ""
    volumes:
      - labels:/data

  queue:
    <<: *valkey
    command: valkey-server --save ""
    tmpfs: /data

networks:
  private:
    internal: true

volumes:
  files:
  labels:
