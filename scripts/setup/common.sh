# shellcheck shell=bash
# Makes a plan of what is missing, shows it, asks, and carries it out. Written for macOS's bash 3.2.
set -euo pipefail
cd "$(dirname "$script")/.."

own_folder="${XDG_DATA_HOME:-$HOME/.local/share}/local-code-interpreter"
export PATH="$PWD/.venv/bin:$PATH:/usr/sbin:$own_folder/ollama/bin:$own_folder/llama.cpp/bin"

confirmed=false
arguments=() chat_flags=()
for argument in "$@"; do
    case "$argument" in
    -y | --yes) confirmed=true ;;
    -h | --help) sed -n '2,3s/^# //p' "$script" && exit ;;
    *) arguments+=("$argument") ;;
    esac
done

checks=() fixes=() descriptions=() obstacles=()

fail() { printf 'Error: %s\n' "$*" >&2 && exit 1; }
has() { command -v "$1" >/dev/null; }
passes() { $1 >/dev/null 2>&1; }
as_root() { if [ "$(id -u)" = 0 ]; then apart "$@"; else unlock_sudo && apart sudo "$@"; fi; }
# Asks the installed package, which knows the user's settings.
ask() { .venv/bin/python scripts/setup/ask.py "$1" ${chat_flags[@]+"${chat_flags[@]}"}; }

# need CHECK FIX DESCRIPTION: plan to run FIX, unless CHECK passes.
# Up to its first comma, DESCRIPTION is also the title of the step while it runs.
need() { passes "$1" || { checks+=("$1") && fixes+=("$2") && descriptions+=("$3"); }; }

# cannot REMEDY: something is missing that only the user can provide.
cannot() { obstacles+=("$1"); }

carry_out_plan() {
    if [ ${#obstacles[@]} -gt 0 ]; then
        fail "Nothing was changed. Please do this first:$(printf '\n  - %s' "${obstacles[@]}")"
    fi
    [ ${#fixes[@]} -gt 0 ] || return 0
    printf 'This will:\n' && printf '  - %s\n' "${descriptions[@]}"
    if ! $confirmed; then
        [ -t 0 ] || fail "There is no terminal to ask on. Pass --yes to go ahead."
        read -r -p "Go ahead? [y/N] " answer || true
        [[ "$answer" == [yY]* ]] || fail "Nothing was changed."
    fi
    mkdir -p "$own_folder"
    local step
    for step in "${!fixes[@]}"; do
        # An earlier step may have shown that this one is not needed after all.
        passes "${checks[step]}" && continue
        after_step=: # a step may name a command that needs the terminal back
        run_step "${descriptions[step]%%, *}" "${fixes[step]}"
        $after_step
    done
}

apt_install() {
    as_root apt-get update -q
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -q --no-install-recommends "$@"
}

find_conda() { command -v micromamba || command -v mamba || command -v conda; }

# install_from_conda FOLDER PACKAGE...
install_from_conda() {
    "$(find_conda)" create --yes --quiet --prefix "$own_folder/$1" \
        --override-channels --channel conda-forge "${@:2}"
}

# wait_for CHECK COMPLAINT
wait_for() {
    local _
    for _ in $(seq 240); do
        passes "$1" && return
        sleep 0.5
    done
    fail "$2"
}

source scripts/setup/steps.sh
source scripts/setup/python.sh
source scripts/setup/docker.sh
source scripts/setup/engines.sh
source scripts/setup/kubernetes.sh
source scripts/setup/ollama.sh
source scripts/setup/llama_cpp.sh
source scripts/setup/chromium.sh
source scripts/setup/tesseract.sh
