# The image of every service and worker. Build it from the repository's root.
ARG BASE=docker.io/library/python:3.11-slim-bookworm
FROM ${BASE}

# PyTorch's CPU build, which is several GB smaller. Empty, it is the default build, with CUDA.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
ENV PATH=/opt/venv/bin:$PATH PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1

COPY constraints.txt /src/
RUN python3 -m venv /opt/venv \
    && pip install --constraint /src/constraints.txt ${TORCH_INDEX:+--extra-index-url "$TORCH_INDEX"} torch
COPY pyproject.toml README.md /src/
COPY protos /src/protos
COPY clients /src/clients
COPY services /src/services
RUN pip install --constraint /src/constraints.txt /src \
    && useradd --create-home --uid 10001 counterplay \
    && install --directory --owner counterplay /data

USER 10001
WORKDIR /data
RUN python -m counterplay_services.warm
ENTRYPOINT ["python", "-m", "counterplay_services.hosting"]
