# Two replicas that share their work through Valkey. Settings come from .env.
# An arc.yml beside this file is built into the image: after changing it, run `docker compose up -d --build`.
# To reload it without a restart, mount its folder and set ARC_CONFIG (docs/configuration.md#reloading).
services:
  bot:
    build: .
    env_file: .env
    environment:
      REDIS_URL: redis://valkey:6379
      GOOGLE_APPLICATION_CREDENTIALS: /run/secrets/google
    secrets: [google]
    deploy:
      replicas: 2
    restart: unless-stopped
    depends_on:
      valkey:
        condition: service_healthy

  valkey:
    image: valkey/valkey:8-alpine
    command: valkey-server --appendonly yes --appendfsync always --maxmemory-policy noeviction
    volumes: [valkey:/data]
    restart: unless-stopped
    healthcheck:
      test: [CMD, valkey-cli, ping]
      interval: 5s

secrets:
  google:
    file: ./google-credentials.json

volumes:
  valkey:
