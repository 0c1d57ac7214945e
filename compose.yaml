# A server, a worker and PostgreSQL. docs/deployment.md says what has been checked.
x-faultcast: &faultcast
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  volumes: [data:/data]
  depends_on:
    database: {condition: service_healthy}

x-database: &database
  FAULTCAST_DATABASE: postgresql://faultcast:${POSTGRES_PASSWORD:?give it with --env-file}@database/faultcast

services:
  server:
    <<: *faultcast
    command: [serve, --host=0.0.0.0, --workers=0]
    ports: ["127.0.0.1:8000:8000"]
    environment:
      <<: *database
      FAULTCAST_TOKEN: ${FAULTCAST_TOKEN:?give it with --env-file}

  worker:
    <<: *faultcast
    command: [worker]
    environment: *database
    healthcheck: {disable: true}

  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: faultcast
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?give it with --env-file}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=faultcast]
      interval: 2s
      retries: 30

volumes:
  data:
  database:
