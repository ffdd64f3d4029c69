# shellcheck shell=bash

# The image builder prefers this base wherever it exists.
bootstrapped_base=local-code-interpreter-base:trixie
published_base=debian:trixie-slim

plan_docker() {
    passes docker_answers && return
    if [ "$(uname)" = Darwin ] && [ -z "${DOCKER_HOST:-}" ]; then
        plan_docker_on_macos
    elif [ -n "${DOCKER_HOST:-}" ] || docker context show 2>/dev/null | grep -qvx default; then
        cannot "Start the engine that DOCKER_HOST or your Docker context names: it does not answer."
    elif has dockerd || has apt-get; then
        need docker_is_installed install_docker "Install Docker (docker.io) with apt"
        need docker_is_running start_docker "Start Docker"
        [ "$(id -u)" = 0 ] ||
            need docker_answers join_docker_group "Add you to the docker group, whose members can become root"
    else
        cannot "Install and start Docker: https://docs.docker.com/get-started/get-docker/"
    fi
}

plan_docker_on_macos() {
    if [ -d /Applications/Docker.app ]; then
        need docker_answers open_docker_desktop "Start Docker Desktop"
    elif has colima || has brew; then
        need "has colima" "brew install colima docker" "Install Colima and Docker's client with Homebrew"
        need docker_answers "apart colima start --cpu 2 --memory 4" "Start Colima, a Docker engine"
    else
        cannot "Install and start Docker Desktop: https://docs.docker.com/get-started/get-docker/"
    fi
}

docker_answers() { docker version; }
docker_is_installed() { has dockerd && has docker; }
docker_is_running() { docker_answers || [[ "$(docker_answers 2>&1)" == *"permission denied"* ]]; }

install_docker() {
    local packages=(docker.io)
    ! grep -qs Y /sys/module/apparmor/parameters/enabled || packages+=(apparmor)
    apt_install "${packages[@]}"
    has docker || apt_install docker-cli # a package of its own since Debian 13
}

start_docker() {
    local log="$own_folder/docker.log"
    if [ -d /run/systemd/system ]; then
        log="the output of journalctl -u docker"
        as_root systemctl start docker
    else
        make_private "$log"
        # Sandboxes have no network, so this engine can leave the machine's alone.
        as_root setsid -f dockerd --bridge=none --iptables=false --ip-forward=false --ip-masq=false \
            </dev/null >"$log" 2>&1
    fi
    wait_for docker_is_running "Docker did not start. See $log."
}

open_docker_desktop() {
    open -a Docker
    wait_for docker_answers "Docker Desktop did not start. Open it, and see what it asks for."
}

join_docker_group() {
    [[ " $(id -Gn) " != *" docker "* ]] || fail "Docker refuses you although you are in its group."
    as_root usermod -aG docker "$(id -un)"
    after_step=start_over_in_docker_group
}

# A new group applies only to a new login, which sg stands in for.
start_over_in_docker_group() {
    exec sg docker -c "$(printf '%q ' "$script" --yes ${arguments[@]+"${arguments[@]}"})"
}

plan_base_image() {
    if [ "$1" = bootstrap-first ] && has apt-get; then
        need has_base_image bootstrap_base_image "Bootstrap a Debian base image with mmdebstrap"
    else
        need has_base_image fetch_base_image \
            "Get a Debian base image, by downloading $published_base, or with mmdebstrap if no registry answers"
    fi
}

has_base_image() {
    docker image inspect $bootstrapped_base || docker image inspect $published_base || ask image
}

fetch_base_image() {
    docker pull $published_base && return
    has apt-get || has mmdebstrap ||
        fail "No registry answers. Bring $published_base over with docker save and docker load."
    say "The base image could not be downloaded, so it is made from Debian's packages instead."
    bootstrap_base_image
}

bootstrap_base_image() {
    has mmdebstrap || apt_install mmdebstrap debian-archive-keyring
    # By way of a file, so that a bootstrap that fails half-way is never imported.
    as_root mmdebstrap --variant=minbase trixie - >"$own_folder/base.tar"
    docker import - $bootstrapped_base <"$own_folder/base.tar"
    rm "$own_folder/base.tar"
}

plan_sandbox_image() { need "ask image" "ask build" "Build the sandbox image, unless it exists"; }
