# shellcheck shell=bash

plan_chromium() {
    if grep -qs '^ID=debian' /etc/os-release; then
        need has_chromium "apt_install chromium" "Install Chromium with apt"
    else
        # Ubuntu's is a snap, which Playwright cannot drive.
        need has_chromium "playwright install --with-deps chromium" "Install Playwright's Chromium"
    fi
}

has_chromium() {
    command -v chromium | grep -v '^/snap/' ||
        compgen -G "$HOME/.cache/ms-playwright/chromium-*" ||
        compgen -G "$HOME/Library/Caches/ms-playwright/chromium-*"
}
