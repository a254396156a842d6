# One process. The first-run link is in `docker compose logs`.
name: xsession
services:
  web:
    build: { context: .., dockerfile: deploy/Dockerfile }
    image: xsession
    restart: unless-stopped
    # Longer than XSESSION_DRAIN_SECONDS, so that answers under way can finish.
    stop_grace_period: 310s
    # The name by which a container reaches a model on its host.
    extra_hosts: ["host.docker.internal:host-gateway"]
    env_file: [{ path: .env, required: false }]
    environment:
      XSESSION_PUBLIC_URL: ${XSESSION_PUBLIC_URL:-http://127.0.0.1:8000}
      # Whatever .env says: anywhere but in the volume, the data would end with the container.
      XSESSION_DATA_DIR: /data
      XSESSION_ARCHIVE_DIR: /data/archives
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["data:/data"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s
volumes:
  data:
