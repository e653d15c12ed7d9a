# 13, or 12 for V100 and older cards, which CUDA 13 has dropped.
ARG CUDA=13

# The `base` flavour is enough: torch's wheels bring the CUDA libraries.
FROM nvidia/cuda:13.0.2-base-ubuntu24.04 AS cuda-13
FROM nvidia/cuda:12.6.3-base-ubuntu24.04 AS cuda-12
ENV TORCH_WHEELS=https://download.pytorch.org/whl/cu126

FROM cuda-${CUDA} AS base
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ca-certificates python3-venv \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt/* \
    && python3 -m venv /opt/secmt \
    && install -d -o 1000 -g 1000 /work \
    && install -d -m 1777 /cache
ENV PATH=/opt/secmt/bin:$PATH

FROM base AS package
COPY . /source
# A copy made on Windows may have CRLF line ends, with which the entrypoint could not start.
RUN pip install --no-cache-dir --no-deps --prefix /package /source \
    && python -c 'import sys, tomllib; print(*tomllib.load(sys.stdin.buffer)["project"]["dependencies"], sep="\n")' \
        < /source/pyproject.toml > /source/requirements.txt \
    && sed -i 's/\r$//' /source/entrypoint.sh \
    && install -m 755 /source/entrypoint.sh /package/bin/entrypoint

FROM base
# Dependencies come before the source, so that editing the source does not fetch them again.
COPY --from=package /source/requirements.txt /source/constraints.txt /opt/secmt/
RUN if [ -n "${TORCH_WHEELS:-}" ]; then \
        pip install --no-cache-dir --index-url "$TORCH_WHEELS" -c /opt/secmt/constraints.txt torch; \
    fi \
    && pip install --no-cache-dir -r /opt/secmt/requirements.txt -c /opt/secmt/constraints.txt
COPY --from=package /package /opt/secmt

# torch asks for the user's name, which an arbitrary uid lacks unless USER gives it. It would also
# send some CUDA operations to Triton, which needs a C compiler at run time.
ENV HOME=/cache USER=secmt TORCH_DISABLE_NATIVE_JIT=1 LANG=C.UTF-8 SECMT_CONTAINER=1
WORKDIR /work
ENTRYPOINT ["/opt/secmt/bin/entrypoint"]
