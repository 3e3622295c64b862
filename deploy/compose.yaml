# Put POSTGRES_PASSWORD and leadgen's settings in deploy/.env, then: docker compose --file deploy/compose.yaml up
# `logs prepare` shows the admin's password after the first start.
name: leadgen

x-leadgen: &leadgen
  build: { context: .., dockerfile: deploy/Dockerfile }
  env_file: .env
  environment:
    DATABASE_URL: postgres://leadgen@postgres/leadgen
    PGPASSWORD: "${POSTGRES_PASSWORD:?}"  # Not in the URL, where some characters would need escaping.
    REDIS_URL: redis://redis
  volumes: [data:/data]

x-role: &role
  <<: *leadgen
  restart: always
  depends_on:
    prepare: { condition: service_completed_successfully }
    redis: { condition: service_started }

services:
  prepare:
    <<: *leadgen
    command: prepare
    depends_on:
      postgres: { condition: service_healthy }
  web: { <<: *role, command: run web --host 0.0.0.0, ports: ["127.0.0.1:8000:8000"] }
  worker: { <<: *role, command: run worker }
  chores: { <<: *role, command: run chores }
  scheduler: { <<: *role, command: run scheduler }
  jobs: { <<: *role, command: run jobs }
  postgres:
    image: postgres:17
    restart: always
    environment: { POSTGRES_USER: leadgen, POSTGRES_PASSWORD: "${POSTGRES_PASSWORD:?}" }
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck: { test: pg_isready --host 127.0.0.1 --username leadgen, interval: 2s, retries: 30 }
  redis:
    image: redis:7
    restart: always
    command: redis-server --appendonly yes --maxmemory-policy noeviction
    volumes: [redis:/data]

volumes: { data: {}, postgres: {}, redis: {} }
