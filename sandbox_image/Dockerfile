# Any Debian 13 root will do; a bootstrapped one has no PATH or CMD, so nothing here relies on them.
ARG BASE_IMAGE=debian:trixie-slim
FROM ${BASE_IMAGE}
ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin

RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        nodejs python3 python-is-python3 tzdata \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt

# Leave nothing that installs software or changes user. A tmpfs may take the mode of its folder.
RUN echo 'sandbox:x:10001:10001::/tmp:/usr/sbin/nologin' >> /etc/passwd \
 && echo 'sandbox:x:10001:' >> /etc/group \
 && install -d -m 1777 /work \
 && chmod 755 /var/tmp \
 && rm -rf /usr/bin/apt* /usr/bin/dpkg* /usr/sbin/dpkg* /usr/lib/apt /usr/lib/dpkg /etc/apt \
        /usr/bin/corepack /usr/share/nodejs/corepack /usr/lib/python3*/ensurepip \
 && find / -xdev -type f -perm /6000 -delete

COPY runner /usr/lib/python3/dist-packages/sandbox_runner
COPY kernels/python_kernel /usr/lib/python3/dist-packages/python_kernel
COPY kernels/node_kernel.js /opt/kernels/

# The marker is the hash of this folder: the host refuses an image whose runner is not its own.
ARG MARKER
RUN python3 -m compileall -q /usr/lib/python3/dist-packages \
 && printf %s "${MARKER}" > /etc/local-code-interpreter

USER 10001:10001
WORKDIR /work
ENTRYPOINT ["/usr/bin/python3", "-I", "-m", "sandbox_runner"]
