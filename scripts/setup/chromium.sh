# shellcheck shell=bash

plan_chromium() {
    if grep -qs '^ID=debian' /etc/os-release; then
        need has_chromium "apt_install chromium" "Install Chromium with apt"
    else
        # Ubuntu's is a snap, which Playwright cannot drive.
        need has_chromium install_playwrights_chromium "Install Playwright's Chromium"
    fi
}

install_playwrights_chromium() {
    ! has apt-get || unlock_sudo # Playwright calls sudo itself
    apart playwright install --with-deps chromium
}

has_chromium() {
    command -v chromium | grep -v '^/snap/' ||
        compgen -G "$HOME/.cache/ms-playwright/chromium-*" ||
        compgen -G "$HOME/Library/Caches/ms-playwright/chromium-*"
}
