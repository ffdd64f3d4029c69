# The team server. `code-interpreter build --backend kubernetes` adds this installation's own code
# to the folder, so that the server and the sandbox image always match.
ARG BASE_IMAGE=debian:trixie-slim
FROM ${BASE_IMAGE} AS system
LABEL local-code-interpreter=server
ENV PATH=/opt/venv/bin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin LANG=C.UTF-8
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        ca-certificates media-types python3 tzdata \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt


# The installer, this machine's certificates and its mirror's address stay in this stage.
FROM system AS installer
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends python3-pip
COPY requirements.txt certificates.pem /
ARG PIP_INDEX_URL
RUN cat /etc/ssl/certs/ca-certificates.crt /certificates.pem >/trusted.pem \
 && python3 -m venv --without-pip /opt/venv \
 && PIP_CERT=/trusted.pem /usr/bin/pip --python /opt/venv/bin/python install \
        --no-cache-dir --no-deps --requirement /requirements.txt


FROM system
COPY --from=installer /opt/venv /opt/venv
COPY interpreter /opt/app/interpreter
ENV PYTHONPATH=/opt/app HOME=/tmp INTERPRETER_DATA_DIR=/data/code-interpreter
RUN python -m compileall -q -x sandbox_image /opt/app \
 && printf '#!/bin/sh\nexec python -P -m interpreter "$@"\n' >/opt/venv/bin/code-interpreter \
 && chmod 755 /opt/venv/bin/code-interpreter \
 && echo 'server:x:10002:10002::/tmp:/usr/sbin/nologin' >>/etc/passwd \
 && install -d -o 10002 -g 10002 /data

USER 10002:10002
ENTRYPOINT ["code-interpreter"]
CMD ["serve"]
