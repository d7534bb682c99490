# Untested: this file has not been run.
# Put PUBLIC_URL, COUNTERSIGN_SECRET and POSTGRES_PASSWORD in .env beside it, making the last two with
# `openssl rand -hex 32`. Serve port 7411 with nginx.conf on the host.
# `docker compose logs console` shows the link that creates the first admin.

name: countersign

services:
  console:
    build:
      context: ../..
      dockerfile: examples/production/Dockerfile
    command: ["--public-url", "${PUBLIC_URL:?}"]
    environment:
      DATABASE_URL: postgresql://countersign:${POSTGRES_PASSWORD:?}@database/countersign
      COUNTERSIGN_SECRET: ${COUNTERSIGN_SECRET:?}
      # The name by which other containers reach it.
      COUNTERSIGN_ALLOWED_HOSTS: console
      # The host's proxy arrives from the network's gateway.
      COUNTERSIGN_TRUSTED_PROXIES: 172.30.74.1
    ports: ["127.0.0.1:7411:7411"]
    volumes: ["console:/data"]
    depends_on:
      database: { condition: service_healthy }
    init: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 60s
    restart: unless-stopped

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: countersign
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "countersign"]
      interval: 5s
    restart: unless-stopped

networks:
  default:
    ipam:
      config: [{ subnet: 172.30.74.0/24, gateway: 172.30.74.1 }]

volumes:
  console:
  database:
