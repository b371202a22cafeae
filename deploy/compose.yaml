# One container, with its classifiers in SQLite on a volume. See docs/deploy.md.
name: cutwise

services:
  cutwise:
    build: ..
    image: cutwise
    environment:
      CUTWISE_API_KEY: ${CUTWISE_API_KEY:?set it to a long random text, such as the output of openssl rand -hex 32}
      CUTWISE_CLASSIFY_API_KEY: ${CUTWISE_CLASSIFY_API_KEY:-}
    ports:
      - ${CUTWISE_PUBLISH:-127.0.0.1:8000}:8000
    volumes:
      - data:/data
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    init: true
    restart: unless-stopped
    stop_grace_period: 70s

volumes:
  data:
