# Any Debian image with Python 3.11 or later and its venv module will do.
ARG BASE=docker.io/library/python:3.11-slim-bookworm

FROM ${BASE} AS build
WORKDIR /source
RUN python3 -m venv /opt/cutwise
COPY pyproject.toml constraints.txt README.md ./
COPY service service
RUN /opt/cutwise/bin/pip install --no-cache-dir --constraint constraints.txt ".[postgres,pictures]" \
    && /opt/cutwise/bin/pip uninstall --yes pip setuptools \
    && rm -r /opt/cutwise/lib/*/site-packages/scipy/*/tests /opt/cutwise/lib/*/site-packages/numpy/*/tests

FROM ${BASE}
RUN groupadd --gid 10001 cutwise \
    && useradd --uid 10001 --gid cutwise --no-create-home --home-dir /data cutwise \
    && install -d -o cutwise -g cutwise /data
COPY --from=build /opt/cutwise /opt/cutwise
ENV PATH=/opt/cutwise/bin:/usr/local/bin:/usr/bin:/bin \
    CUTWISE_HOST=0.0.0.0 \
    CUTWISE_PORT=8000 \
    CUTWISE_DATABASE_URL=sqlite:////data/cutwise.db
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=15s CMD ["python3", "-c", \
    "import http.client, os, sys; call = http.client.HTTPConnection('127.0.0.1', int(os.environ['CUTWISE_PORT'])); call.request('GET', '/readyz'); sys.exit(call.getresponse().status != 200)"]
ENTRYPOINT ["cutwise"]
CMD ["serve"]
