# The images of docker-compose.yml. None runs as root, and all write as one user.

FROM caddy:2 AS proxy
COPY deploy/Caddyfile /opt/deploy/
RUN install -d -o 10001 -g 10001 /srv/certificates
USER 10001:10001

FROM postgres:17 AS maintenance
COPY deploy/backup deploy/restore /opt/deploy/
RUN useradd --uid 10001 --user-group lab \
    && install -d -o lab -g lab /srv/workspace /srv/artifacts /srv/backups
USER lab

# Debian 13 has the pg_dump that matches PostgreSQL 17, for the backup before a schema upgrade.
FROM python:3.14-slim-trixie AS lab
ARG EXTRAS=postgres,ray,slides
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        curl fonts-noto-cjk fonts-noto-core libgl1 libglib2.0-0t64 postgresql-client-17 procps \
    && rm -rf /var/lib/apt/lists/*
COPY pyproject.toml constraints.txt README.md /opt/pollenlab/
COPY platform /opt/pollenlab/platform
COPY trainers /opt/pollenlab/trainers
COPY dashboard /opt/pollenlab/dashboard
RUN pip install --no-cache-dir --constraint /opt/pollenlab/constraints.txt "/opt/pollenlab[$EXTRAS]"
RUN useradd --uid 10001 --user-group --create-home lab \
    && install -d -o lab -g lab /srv/workspace /srv/artifacts /srv/backups /srv/weights /srv/data
ENV HF_HOME=/srv/weights/huggingface KERAS_HOME=/srv/weights/keras POLLENLAB_CACHE=/srv/weights/graphs
USER lab
WORKDIR /home/lab
