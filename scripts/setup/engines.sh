# shellcheck shell=bash

# The tests start private engines of their own from these programs. That needs Linux.
plan_other_engines() {
    has apt-get || return 0
    need has_other_engines install_other_engines "Install Podman and gVisor with apt, for the tests"
}

has_other_engines() { has podman && has runsc && has runc && has ip; }

install_other_engines() {
    # Debian's runc would remove the containerd.io of Docker's own packages, which has one too.
    has runc || apt_install runc
    apt_install podman runsc iproute2
}
