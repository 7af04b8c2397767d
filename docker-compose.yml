# A shared server. First run `./run deployment init`, which writes deploy/. See docs/operations.md.
name: precedentes

x-service: &service
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local} # rotates by itself

x-app: &app
  <<: *service
  build: .
  init: true
  networks: [stores, default]
  env_file:
    - {path: deploy/settings.env, required: false}
    - deploy/app.env
  environment: &app-environment
    PRECEDENTES_PREFIX: precedentes # the roles in deploy/opensearch/security name it
    PRECEDENTES_HOST: 0.0.0.0
    PRECEDENTES_OPENSEARCH_URL: https://opensearch:9200
    PRECEDENTES_OPENSEARCH_CA: /etc/precedentes/ca.pem
    PRECEDENTES_PUBLIC_URL: ${PAGE_URL:-http://localhost:${PAGE_PORT:-8420}}
    FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-127.0.0.1}
  volumes:
    - storage:/var/lib/precedentes/storage
    - cache:/var/cache/precedentes
    - ./deploy/ca.pem:/etc/precedentes/ca.pem:ro,z
  depends_on:
    opensearch: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  opensearch:
    <<: *service
    image: opensearchproject/opensearch:3.5.0
    networks: [stores]
    environment:
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      DISABLE_PERFORMANCE_ANALYZER_AGENT_CLI: "true"
      OPENSEARCH_JAVA_OPTS: -Xms${OPENSEARCH_HEAP:-2g} -Xmx${OPENSEARCH_HEAP:-2g} -XX:-HeapDumpOnOutOfMemoryError
    ulimits:
      nofile: 65536
    volumes:
      - opensearch:/usr/share/opensearch/data
      - ./deploy/opensearch/opensearch.yml:/usr/share/opensearch/config/opensearch.yml:ro,z
      - ./deploy/opensearch/certificates:/usr/share/opensearch/config/certificates:ro,z
      - ./deploy/opensearch/security:/usr/share/opensearch/config/opensearch-security:ro,z
    healthcheck:
      test: curl -fsS --cacert config/certificates/ca.pem https://localhost:9200/_plugins/_security/health
      interval: 10s
      start_period: 3m

  redis:
    <<: *service
    image: redis:8.2
    user: redis
    command: [redis-server, /etc/redis/redis.conf]
    networks: [stores]
    env_file: deploy/redis/health.env
    volumes:
      - redis:/data
      - ./deploy/redis/redis.conf:/etc/redis/redis.conf:ro,z
    healthcheck:
      test: redis-cli ping | grep -q PONG
      interval: 5s

  worker:
    <<: *app
    command: [precedentes, worker]
    stop_grace_period: 1m

  api:
    <<: *app
    command: [precedentes, serve, --port, "8420"]
    ports: ["${PUBLISH_ON:-127.0.0.1}:${PAGE_PORT:-8420}:8420"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8420/v1/ready')"]
      interval: 15s
      start_period: 10m # the first start downloads and exports the encoder

  dashboards:
    <<: *service
    image: opensearchproject/opensearch-dashboards:3.5.0
    networks: [stores, default]
    ports: ["${PUBLISH_ON:-127.0.0.1}:${DASHBOARDS_PORT:-5601}:5601"]
    volumes:
      - ./deploy/dashboards/opensearch_dashboards.yml:/usr/share/opensearch-dashboards/config/opensearch_dashboards.yml:ro,z
      - ./deploy/ca.pem:/etc/precedentes/ca.pem:ro,z
    depends_on:
      opensearch: {condition: service_healthy}
    healthcheck:
      test: curl -fsS -o /dev/null http://localhost:5601/app/login
      interval: 10s
      start_period: 3m

  dashboards-import:
    <<: *app
    command: [precedentes, dashboards, import, --url, "http://dashboards:5601"]
    restart: "on-failure:5"
    env_file:
      - {path: deploy/settings.env, required: false}
      - deploy/app.env
      - deploy/dashboards/import.env
    environment:
      <<: *app-environment
      PRECEDENTES_DASHBOARDS_URL: http://dashboards:5601
    depends_on:
      dashboards: {condition: service_healthy}

networks:
  stores: {internal: true}

volumes:
  cache:
  opensearch:
  redis:
  storage:
