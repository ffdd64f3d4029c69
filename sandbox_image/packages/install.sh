#!/bin/sh
# Installs the `pinned` packages, or the `added` ones, which ADDED_PIP and ADDED_NPM list by line.
set -euf
cd /packages

cat /etc/ssl/certs/ca-certificates.crt certificates.pem >/tmp/trusted.pem
export PIP_CERT=/tmp/trusted.pem NODE_EXTRA_CA_CERTS=/tmp/trusted.pem
export PIP_BREAK_SYSTEM_PACKAGES=1 PIP_ROOT_USER_ACTION=ignore PIP_NO_CACHE_DIR=1
[ -z "${NPM_CONFIG_REGISTRY:-}" ] || export COREPACK_NPM_REGISTRY="${NPM_CONFIG_REGISTRY%/}"
site=$(python3 -c 'import sysconfig; print(sysconfig.get_path("purelib"))')

# Debian's npm would bring 350 packages with it.
npm() { corepack npm@10.9.11 "$@" --no-audit --no-fund --no-update-notifier; }

if [ "$1" = pinned ]; then
    # Debian's pip brings packages of its own, which the final image will not have.
    pip install --no-compile --no-deps --ignore-installed --requirement requirements.txt
    for library in matplotlib networkx pandas pyarrow scipy skimage sklearn statsmodels sympy xarray; do
        find "$site/$library" -type d -name tests -prune -exec rm -r {} +
    done
    python3 -m compileall -qq -j 0 "$site" # the root is read-only, so it cannot be done later
    npm ci --ignore-scripts
else
    IFS='
'
    # shellcheck disable=SC2086
    [ -z "${ADDED_PIP:-}" ] || pip install --constraint requirements.txt -- $ADDED_PIP
    # shellcheck disable=SC2086
    [ -z "${ADDED_NPM:-}" ] || npm install $ADDED_NPM
fi
