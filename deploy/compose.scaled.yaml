# Two web processes and two workers, for nginx.conf on the host. docs/deploying.md says what goes in .env.
name: xsession
x-xsession: &xsession
  build: { context: .., dockerfile: deploy/Dockerfile }
  restart: unless-stopped
  # Longer than XSESSION_DRAIN_SECONDS, so that answers under way can finish.
  stop_grace_period: 310s
  # The name by which a container reaches a model on its host.
  extra_hosts: ["host.docker.internal:host-gateway"]
  env_file: .env
  environment:
    DATABASE_URL: ${DATABASE_URL:-postgres://xsession:${POSTGRES_PASSWORD:?}@postgres/xsession}
    REDIS_URL: ${REDIS_URL:-redis://redis:6379/0}
    XSESSION_PUBLIC_URL: ${XSESSION_PUBLIC_URL:?}
    XSESSION_ENCRYPTION_KEYS: ${XSESSION_ENCRYPTION_KEYS:?}
    XSESSION_SECRET_KEY: ${XSESSION_SECRET_KEY:?}
    XSESSION_TRUSTED_PROXIES: ${XSESSION_TRUSTED_PROXIES:-1}
    # Whatever .env says: anywhere but in a volume, the data would end with the container.
    XSESSION_DATA_DIR: /data
    XSESSION_ARCHIVE_DIR: /archives
  volumes: ["archives:/archives"]
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }
x-web: &web
  <<: *xsession
  healthcheck:
    test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/readyz')"]
    interval: 10s
services:
  web-1:
    <<: *web
    ports: ["127.0.0.1:8001:8000"]
  web-2:
    <<: *web
    ports: ["127.0.0.1:8002:8000"]
  worker:
    <<: *xsession
    command: [worker]
    scale: 2
  postgres:
    image: postgres:17
    restart: unless-stopped
    command: [postgres, -c, max_connections=200]
    environment:
      POSTGRES_USER: xsession
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, xsession]
      interval: 3s
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]
volumes:
  archives:
  postgres:
