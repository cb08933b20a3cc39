# From the repository's root:
#   docker build -f docker/Dockerfile --target cpu -t widearea:cpu .
#   docker build -f docker/Dockerfile --target cuda -t widearea:cuda .

FROM python:3.11-slim-bookworm AS base
# OpenCV needs these two libraries even without a display.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgl1 libglib2.0-0 \
    && rm -rf /var/lib/apt/lists/*
# Anyone may write to /models, so that --user works with a fresh volume.
RUN useradd --create-home --uid 1000 widearea \
    && install -d -o widearea /data \
    && install -d -m 1777 /models
# torch looks up a user name, which an id given with --user lacks.
ENV USER=widearea PIP_NO_CACHE_DIR=1 WIDEAREA_CACHE=/models RAY_USAGE_STATS_ENABLED=0
VOLUME /models
WORKDIR /data
ENTRYPOINT ["widearea"]
CMD ["--help"]

# The default torch wheels carry the CUDA libraries; the NVIDIA Container Toolkit supplies the driver.
FROM base AS cuda
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
RUN pip install torch torchvision
COPY . /src
RUN pip install "/src[ray]"
USER widearea

# The CPU build of torch goes in first, so that nothing later pulls the CUDA one.
FROM base AS cpu
RUN pip install --index-url https://download.pytorch.org/whl/cpu torch torchvision
COPY . /src
RUN pip install "/src[ray]"
USER widearea
