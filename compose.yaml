name: secmt

x-secmt: &secmt
  build:
    context: .
    args:
      CUDA: ${SECMT_CUDA:-13}
  init: true
  stdin_open: true
  tty: true
  # Several GPUs talk through shared memory, of which Docker gives 64 MB.
  shm_size: 8gb
  # For --endpoint http://host.docker.internal:PORT/v1. Docker Desktop has this name anyway.
  extra_hosts:
    - host.docker.internal:host-gateway
  volumes:
    # Relative paths mean the same inside and outside: results in ./artifacts, your own files in ./files.
    - .:/work
    - cache:/cache
  # Passed on from the host when they are set there.
  environment: &environment
    HF_TOKEN:
    HF_ENDPOINT:
    HF_HUB_OFFLINE:
    CUDA_VISIBLE_DEVICES:
    PIP_INDEX_URL:
    PYTORCH_ALLOC_CONF:
    PYTORCH_CUDA_ALLOC_CONF:
    SECMT_API_KEY:
    SECMT_DEBUG:
    SECMT_ENDPOINT_CONCURRENCY:
    SECMT_ENDPOINT_TIMEOUT:
    SECMT_GPU_MEMORY_GIB:
    SECMT_PROCESSES:
    SECMT_SERVE_KEY:
    SECMT_SHARD:
    SECMT_UPSTREAM:
    TERM:
    COLORTERM:

x-serve: &serve
  command: [serve, --run, "${SECMT_RUN:-}", --host, 0.0.0.0, --port, "5000"]
  stdin_open: false
  tty: false
  ports:
    - 127.0.0.1:${SECMT_SERVE_PORT:-5000}:5000
  healthcheck:
    # The image has no curl. No proxy may come between.
    test: [CMD, env, no_proxy=*, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:5000/health')"]
    interval: 15s
    timeout: 10s
    start_period: 15m

services:
  app:
    <<: *secmt
    deploy: &gpus
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: all
              capabilities: [gpu]

  # A GPU reservation keeps a container from starting on a host that has no NVIDIA card.
  cpu:
    <<: *secmt
    profiles: [cpu]
    environment: &without-gpus
      <<: *environment
      NVIDIA_VISIBLE_DEVICES: void

  serve:
    <<: [*serve, *secmt]
    profiles: [serve]
    deploy: *gpus

  serve-cpu:
    <<: [*serve, *secmt]
    profiles: [serve-cpu]
    environment: *without-gpus

volumes:
  cache:
