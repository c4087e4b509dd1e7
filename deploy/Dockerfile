# Build from the repository's root: docker build -f deploy/Dockerfile -t memwarden .
FROM python:3.11-slim-trixie AS build
RUN pip install --no-cache-dir uv
WORKDIR /source
COPY pyproject.toml uv.lock README.md LICENSE ./
COPY shared/memwarden shared/memwarden
COPY services services
RUN UV_PROJECT_ENVIRONMENT=/opt/memwarden uv sync --frozen --no-dev --no-editable

FROM python:3.11-slim-trixie
# git is for the Markdown mirror.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --create-home memwarden \
    && install --directory --owner memwarden --mode 0700 /data /cache
COPY --from=nats:2.14.6 /nats-server /usr/local/bin/
COPY --from=build /opt/memwarden /opt/memwarden

USER memwarden
ENV PATH=/opt/memwarden/bin:$PATH \
    MEMWARDEN_DATA_DIR=/data \
    MEMWARDEN_CACHE_DIR=/cache \
    MEMWARDEN_HOST=0.0.0.0
VOLUME /data /cache
EXPOSE 8420
# The first start downloads the models.
HEALTHCHECK --start-period=10m CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8420/readyz')"]
ENTRYPOINT ["memwarden"]
CMD ["up"]
