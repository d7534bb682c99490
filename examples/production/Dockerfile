# Untested: no image has been built from this file.
# From the root of a clone: docker build -f examples/production/Dockerfile -t countersign .

FROM node:22-bookworm-slim AS build
WORKDIR /src
COPY . .
RUN npm ci && npm pack --pack-destination /tmp

FROM node:22-bookworm-slim
# The git mirror needs git 2.32 or later, and ssh or the certificate authorities to push.
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates git openssh-client \
    && rm -rf /var/lib/apt/lists/*
RUN --mount=from=build,source=/tmp,target=/packed \
    npm install --global /packed/countersign-*.tgz && npm cache clean --force
RUN install -d -o node -g node -m 0700 /data
USER node
VOLUME /data
EXPOSE 7411
HEALTHCHECK --start-period=60s CMD ["node", "-e", "fetch('http://127.0.0.1:7411/api/health').then((r) => process.exit(r.ok ? 0 : 1))"]
# The image has no PostgreSQL: without DATABASE_URL it runs on the embedded database.
ENTRYPOINT ["countersign", "start", "--host", "0.0.0.0", "--data", "/data"]
