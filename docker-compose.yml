# The team's stack. See docs/how-to/deploy-for-a-team.md. Start with: deploy/add-user NAME

x-lab: &lab
  build: &build
    context: .
    target: lab
  restart: unless-stopped
  init: true
  shm_size: 1gb
  environment: &addresses
    MLFLOW_TRACKING_URI: http://mlflow:5000
    POLLENLAB_OPTUNA_URI: postgresql+psycopg2://pollenlab@postgres:5432/optuna
    POLLENLAB_RECORDS_URI: postgresql+psycopg2://pollenlab@postgres:5432/records
    POLLENLAB_WORKSPACE: /srv/workspace
    POLLENLAB_DATA_FOLDERS: /srv/data
    # The URLs contain no password, because libraries include URLs in their messages.
    PGPASSWORD: &database-password "${POLLENLAB_DATABASE_PASSWORD:?There is no login yet. Run deploy/add-user NAME}"
    RAY_AUTH_MODE: token
    RAY_AUTH_TOKEN: "${POLLENLAB_RAY_TOKEN:?There is no login yet. Run deploy/add-user NAME}"
    RAY_USAGE_STATS_ENABLED: "0"
  volumes:
    - &workspace-volume "${POLLENLAB_WORKSPACE_FOLDER:-workspace}:/srv/workspace"
    - &data-volume "${POLLENLAB_DATA:-data}:/srv/data:ro"
    - weights:/srv/weights

x-worker: &worker
  <<: *lab
  depends_on:
    ray-head: { condition: service_healthy }
  healthcheck:
    test: [CMD, pgrep, -x, raylet]
    interval: 15s

x-maintenance: &maintenance
  build:
    context: .
    target: maintenance
  profiles: [maintenance]
  depends_on:
    postgres: { condition: service_healthy }
  environment:
    DATABASES: postgresql://pollenlab@postgres:5432
    PGPASSWORD: *database-password
    ARTIFACTS: /srv/artifacts
    WORKSPACE: /srv/workspace
    BACKUPS: /srv/backups
  volumes:
    - "${POLLENLAB_WORKSPACE_FOLDER:-workspace}:/srv/workspace"
    - artifacts:/srv/artifacts
    - "${POLLENLAB_BACKUP_FOLDER:-backups}:/srv/backups"

services:
  proxy:
    build:
      context: .
      target: proxy
    restart: unless-stopped
    command: [caddy, run, --config, /opt/deploy/Caddyfile, --adapter, caddyfile]
    ports:
      - "${POLLENLAB_PORT:-8443}:${POLLENLAB_PORT:-8443}"
    environment:
      SITE: "https://${POLLENLAB_HOST:-localhost}:${POLLENLAB_PORT:-8443}"
      HOST: "${POLLENLAB_HOST:-localhost}"
      LISTEN: 0.0.0.0
      DASHBOARD: dashboard:8501
      MLFLOW: mlflow:5000
      ACCESS: access:5001
      USERS: /srv/logins/users
      XDG_DATA_HOME: /srv/certificates
      XDG_CONFIG_HOME: /srv/certificates
      POLLENLAB_PROXY_SECRET: &proxy-secret "${POLLENLAB_PROXY_SECRET:?There is no login yet. Run deploy/add-user NAME}"
    volumes:
      - ./logins:/srv/logins:ro
      - certificates:/srv/certificates
    depends_on:
      access: { condition: service_healthy }
      dashboard: { condition: service_healthy }
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "${POLLENLAB_PORT:-8443}"]
      interval: 15s

  dashboard:
    <<: *lab
    command: [pollenlab, dashboard, --host, 0.0.0.0, --port, "8501", --project, "${POLLENLAB_PROJECT:-pollen}"]
    environment:
      <<: *addresses
      RAY_ADDRESS: http://ray-head:8265
      POLLENLAB_MLFLOW_URL: "https://${POLLENLAB_HOST:-localhost}:${POLLENLAB_PORT:-8443}/mlflow"
      POLLENLAB_PROXY_SECRET: *proxy-secret
      POLLENLAB_ROLES_FILE: /srv/logins/roles
    volumes:
      - *workspace-volume
      - *data-volume
      - weights:/srv/weights
      - ./logins:/srv/logins:ro
    depends_on:
      mlflow: { condition: service_healthy }
      ray-head: { condition: service_healthy }
    healthcheck:
      test: [CMD, curl, -fs, "http://127.0.0.1:8501/_stcore/health"]
      interval: 10s
      start_period: 60s

  # Tells the proxy whether a user's roles allow a write to MLflow.
  access:
    build: *build
    restart: unless-stopped
    init: true
    command: [python, -m, pollenlab.storage.server_access, 0.0.0.0, "5001", "http://mlflow:5000"]
    environment:
      POLLENLAB_ROLES_FILE: /srv/logins/roles
    volumes:
      - ./logins:/srv/logins:ro
    healthcheck:
      test: [CMD, curl, -s, "http://127.0.0.1:5001/"]
      interval: 10s

  mlflow:
    build: *build
    restart: unless-stopped
    init: true
    command:
      - mlflow
      - server
      - --host=0.0.0.0
      - --port=5000
      - --workers=${POLLENLAB_MLFLOW_WORKERS:-2}
      - --backend-store-uri=postgresql+psycopg2://pollenlab@postgres:5432/mlflow
      - --artifacts-destination=/srv/artifacts
      - --allowed-hosts=mlflow:5000,127.0.0.1:5000
    environment:
      PGPASSWORD: *database-password
      MLFLOW_SERVER_CORS_ALLOWED_ORIGINS: "https://${POLLENLAB_HOST:-localhost}:${POLLENLAB_PORT:-8443},https://${POLLENLAB_HOST:-localhost}"
      MLFLOW_SERVER_ENABLE_JOB_EXECUTION: "false"
      MLFLOW_DISABLE_TELEMETRY: "true"
    volumes:
      - artifacts:/srv/artifacts
      # `docker compose cp` needs a container that has the backups.
      - "${POLLENLAB_BACKUP_FOLDER:-backups}:/srv/backups:ro"
    depends_on:
      upgrade: { condition: service_completed_successfully }
    healthcheck:
      test: [CMD, curl, -fs, "http://127.0.0.1:5000/health"]
      interval: 10s
      start_period: 90s

  # Runs once before mlflow. If MLflow's schema is outdated, it backs up and upgrades the database.
  upgrade:
    build: *build
    init: true
    command:
      - python
      - -m
      - pollenlab.storage.server_upgrade
      - postgresql+psycopg2://pollenlab@postgres:5432/mlflow
      - /srv/backups
    environment:
      PGPASSWORD: *database-password
      MLFLOW_DISABLE_TELEMETRY: "true"
    volumes:
      - "${POLLENLAB_BACKUP_FOLDER:-backups}:/srv/backups"
    depends_on:
      postgres: { condition: service_healthy }

  postgres:
    image: postgres:17
    user: postgres
    restart: unless-stopped
    environment:
      POSTGRES_USER: pollenlab
      POSTGRES_PASSWORD: *database-password
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./deploy/databases.sql:/docker-entrypoint-initdb.d/databases.sql:ro
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -p, "5432", -U, pollenlab]
      interval: 5s
      start_period: 30s

  # Queues jobs and coordinates searches. It trains only the final heads of a search.
  ray-head:
    <<: *lab
    command:
      - ray
      - start
      - --head
      - --block
      - --num-cpus=0
      - --port=6379
      - --dashboard-host=0.0.0.0
      - --dashboard-port=8265
      - --object-store-memory=100000000
    depends_on:
      mlflow: { condition: service_healthy }
    healthcheck:
      test: [CMD, curl, -fs, "http://127.0.0.1:8265/api/gcs_healthz"]
      interval: 10s
      start_period: 90s

  # One Ray "CPU" is one job slot. The job uses all available cores.
  worker:
    <<: *worker
    command: [ray, start, --block, "--address=ray-head:6379", --num-cpus=1, --object-store-memory=100000000]

  gpu-worker:
    <<: *worker
    profiles: [gpu]
    build:
      <<: *build
      args: { EXTRAS: "postgres,ray,slides,cuda" }
    command: [ray, start, --block, "--address=ray-head:6379", "--num-cpus=${POLLENLAB_GPUS:-1}", --object-store-memory=100000000]
    deploy:
      resources:
        reservations:
          devices:
            - { driver: nvidia, count: all, capabilities: [gpu] }

  backup:
    <<: *maintenance
    entrypoint: [/opt/deploy/backup]

  restore:
    <<: *maintenance
    entrypoint: [/opt/deploy/restore]

volumes:
  artifacts:
  backups:
  certificates:
  data:
  postgres:
  weights:
  workspace:
