# From the project's root: docker build -f deploy/Dockerfile -t xsession .
FROM node:20-bookworm-slim AS node

FROM python:3.11-slim-bookworm AS build
# Building the wheel bundles the portal, which needs Node. Running it does not.
COPY --from=node /usr/local/bin/node /usr/local/bin/node
COPY --from=node /usr/local/lib/node_modules/npm /usr/local/lib/node_modules/npm
RUN ln -s ../lib/node_modules/npm/bin/npm-cli.js /usr/local/bin/npm
COPY . /source
RUN python -m venv /opt/xsession \
    && /opt/xsession/bin/pip install --no-cache-dir -c /source/constraints.txt /source

FROM python:3.11-slim-bookworm
RUN useradd --system --uid 10001 xsession && install -d -o xsession -m 700 /data /archives
COPY --from=build /opt/xsession /opt/xsession
ENV PATH=/opt/xsession/bin:$PATH XSESSION_DATA_DIR=/data XSESSION_LOG_LEVEL=info
USER 10001
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["xsession"]
CMD ["serve", "--host", "0.0.0.0"]
