# A Ray head and workers on one host. docs/cluster.md has the commands.
name: widearea

x-node: &node
  image: widearea:cpu
  build: {context: .., dockerfile: docker/Dockerfile, target: cpu}
  user: "${RUN_AS:-1000:1000}"
  init: true
  shm_size: 2gb
  entrypoint: [ray, start, --block, --disable-usage-stats]
  environment:
    HOME: /tmp
    # A proxy without a host stops the web requests that Ray makes even with its usage statistics off.
    http_proxy: "http://"
    https_proxy: "http://"
    no_proxy: localhost,127.0.0.1
    RAY_AUTH_MODE: token
    RAY_AUTH_TOKEN: "${RAY_AUTH_TOKEN:?set it to a long random secret}"
  volumes:
    - "${DATA:?set it to the folder with your footage}:/data"
    - models:/models
  networks: [cluster]

services:
  head:
    <<: *node
    command: [--head, --port=6379, --num-cpus=0, --include-dashboard=false]

  worker:
    <<: *node
    command: ["--address=head:6379", "--num-cpus=${WORKER_CORES:-2}"]
    depends_on: [head]
    restart: on-failure

  gpu-worker:
    <<: *node
    image: widearea:cuda
    build: {context: .., dockerfile: docker/Dockerfile, target: cuda}
    profiles: [cuda]
    command: ["--address=head:6379"]
    depends_on: [head]
    restart: on-failure
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: all, capabilities: [gpu]}]

  # The only service that reaches the internet.
  fetch-models:
    <<: *node
    profiles: [setup]
    entrypoint: [widearea, models]
    command: [yolo11n, retail-0277]
    environment: {HOME: /tmp}
    networks: [default]

networks:
  # Ray runs whatever it is sent, so its network publishes no port and has no route out.
  cluster: {internal: true}

volumes:
  models:
