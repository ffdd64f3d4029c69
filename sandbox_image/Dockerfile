# Any Debian 13 root will do; a bootstrapped one has no PATH or CMD, so nothing here relies on them.
ARG BASE_IMAGE=debian:trixie-slim
FROM ${BASE_IMAGE} AS system
LABEL local-code-interpreter=image
ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        nodejs python3 python-is-python3 tzdata \
        libharfbuzz-subset0 libpangoft2-1.0-0 tesseract-ocr tesseract-ocr-script-latn \
        $(printf 'tesseract-ocr-%s ' ara chi-sim chi-tra ell heb hin jpn kor rus tha ukr) \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt


# The installers, this machine's certificates and its mirrors' addresses stay in this stage.
FROM system AS installer
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        ca-certificates fonts-noto-cjk fonts-noto-core python3-pip \
 && mkdir /fonts \
 && cd /usr/share/fonts \
 && cp opentype/noto/NotoSansCJK-*.ttc truetype/noto/NotoSans-*Italic.ttf /fonts \
 && for script in "" Arabic Hebrew Thai Bengali Devanagari Gujarati Gurmukhi Kannada Malayalam \
        Oriya Sinhala Tamil Telugu; do \
        cp "truetype/noto/NotoSans${script}-Regular.ttf" "truetype/noto/NotoSans${script}-Bold.ttf" \
            /fonts || exit; \
    done
COPY packages /packages
COPY certificates.pem /packages/
ARG PIP_INDEX_URL
ARG NPM_CONFIG_REGISTRY
RUN sh /packages/install.sh pinned
ARG ADDED_PIP
ARG ADDED_NPM
RUN sh /packages/install.sh added


FROM system
# Leave nothing that installs software or changes user. A tmpfs may take the mode of its folder.
RUN echo 'sandbox:x:10001:10001::/tmp:/usr/sbin/nologin' >> /etc/passwd \
 && echo 'sandbox:x:10001:' >> /etc/group \
 && install -d -m 1777 /work \
 && chmod 755 /var/tmp \
 && rm -rf /usr/bin/apt* /usr/bin/dpkg* /usr/sbin/dpkg* /usr/lib/apt /usr/lib/dpkg /etc/apt \
        /usr/bin/corepack /usr/share/nodejs/corepack /usr/lib/python3*/ensurepip \
 && find / -xdev -type f -perm /6000 -delete
COPY --from=installer /fonts /usr/share/fonts/noto
COPY --from=installer /usr/local/lib /usr/local/lib
# At the top, where both `require` and `import` find them from any folder.
COPY --from=installer /packages/node_modules /node_modules

COPY runner /usr/lib/python3/dist-packages/sandbox_runner
COPY readers /usr/lib/python3/dist-packages/readers
# The host adds these two to the folder.
COPY seccomp /opt/seccomp
COPY interchange /usr/lib/python3/dist-packages/interpreter/core/interchange
COPY kernels/python_kernel /usr/lib/python3/dist-packages/python_kernel
COPY kernels/node_kernel /opt/kernels/node_kernel

# The marker is the hash of this folder: the host refuses an image whose runner is not its own.
ARG MARKER
RUN python3 -m compileall -q /usr/lib/python3/dist-packages \
 && python3 -c 'from readers.tables import vocabulary; vocabulary.save()' \
 && python3 -m sandbox_runner.seccomp < /opt/seccomp/profile.json \
 && fc-cache --system-only \
 && MPLCONFIGDIR=/opt/matplotlib python3 -c 'import matplotlib.font_manager' \
 && printf %s "${MARKER}" > /etc/local-code-interpreter

USER 10001:10001
WORKDIR /work
ENTRYPOINT ["/usr/bin/python3", "-I", "-m", "sandbox_runner"]
