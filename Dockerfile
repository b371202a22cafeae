# Any Debian image with Python 3.11 or later and its venv module will do.
ARG BASE=docker.io/library/python:3.11-slim-bookworm

FROM ${BASE} AS build
WORKDIR /source
# hadolint ignore=DL3008
RUN apt-get update && apt-get install --yes --no-install-recommends binutils && rm -r /var/lib/apt/lists/* \
    && python3 -m venv /opt/cutwise
COPY pyproject.toml constraints.txt README.md ./
COPY service service
RUN /opt/cutwise/bin/pip install --no-cache-dir --constraint constraints.txt ".[postgres,pictures]" \
    && /opt/cutwise/bin/pip uninstall --yes pip setuptools \
    && ln -s /opt/cutwise/lib/*/site-packages /packages
WORKDIR /packages
# Drop tests, C sources, debugging symbols and optional parts: pyarrow's RPC and cloud storage, scipy's files and signals.
# numpy's and scipy's libraries are patched, and strip can break those. cutwise reads its own stub for its public names.
RUN find . -type d -name tests -prune -exec rm -r {} + \
    && find . -type f ! -path './cutwise/*' \( -name '*.pyi' -o -name '*.pyx' -o -name '*.px[di]' -o -name '*.[cha]' \) -delete \
    && rm -r scipy/io scipy/signal pyarrow/include pyarrow/src pyarrow/*flight*.so* \
        pyarrow/libarrow_s3.* pyarrow/libarrow_gcs.* pyarrow/libarrow_azure.* pyarrow/_s3fs.* pyarrow/_gcsfs.* pyarrow/_azurefs.* \
    && find _polars_runtime* fastexcel httptools pyarrow pydantic_core python_calamine sqlalchemy uvloop \
        -type f -name '*.so*' -exec strip {} + \
    && /opt/cutwise/bin/python -c \
        "from cutwise import *; import cutwise.api.app, fastexcel, httptools, polars, pyarrow.compute, pyarrow.parquet, python_calamine, scipy.stats, uvloop"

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
