# shellcheck shell=bash

stand_in=smollm2-stand-in:1.7b
stand_in_source=HuggingFaceTB/SmolLM2-1.7B-Instruct

uses_another_server() {
    if passes venv_is_current; then
        ask another-server
    else # the settings file cannot be read yet
        [[ -n "${INTERPRETER_BASE_URL:-}" || " ${chat_flags[*]-}" == *" --base-url"* ]]
    fi
}

plan_ollama() {
    # The chat needs only a server that answers; the tests start their own.
    local check="has ollama"
    [ "$1" = conda-first ] || check=has_ollama_or_server
    if has brew; then
        need "$check" "brew install ollama" "Install Ollama with Homebrew"
    elif [ "$1" = conda-first ] && passes find_conda; then
        need "$check" install_ollama_from_conda "Install Ollama from conda-forge into $own_folder"
    elif has apt-get; then
        need "$check" install_ollama \
            "Install Ollama, with its makers' installer, or from conda-forge if that can't be reached"
    elif ! passes "$check"; then
        cannot "Install Ollama: https://ollama.com/download"
    fi
}

ollama_address() { ask address 2>/dev/null || echo "${OLLAMA_HOST:-127.0.0.1:11434}"; }
ollama_answers() { curl -fs --noproxy '*' --max-time 3 "$(ollama_address)/api/version" || ask server; }
has_ollama_or_server() { has ollama || ollama_answers; }

install_ollama() {
    local installer
    has curl || apt_install curl ca-certificates
    if installer=$(curl -fsSL --connect-timeout 10 https://ollama.com/install.sh); then
        has zstd || apt_install zstd
        unlock_sudo && apart sh -c "$installer" && return # it calls sudo itself
    fi
    passes find_conda || fail "Ollama's installer can't be reached and there is no conda client." \
        "Install Ollama by hand (https://ollama.com/download), or micromamba, and run this again."
    say "Ollama's installer could not be reached or did not finish, so Ollama comes from conda-forge instead."
    install_ollama_from_conda
}

install_ollama_from_conda() {
    local package='ollama=*=cpu*'
    ! passes nvidia-smi || package=ollama
    install_from_conda ollama "$package"
}

plan_ollama_server() {
    if ollama_is_local; then
        need ollama_answers start_ollama "Start Ollama, and leave it running"
    elif ! passes ollama_answers; then
        cannot "Start Ollama at $(ollama_address), or unset OLLAMA_HOST."
    fi
}

ollama_is_local() { [[ "$(ollama_address)" =~ ^(http://)?(127\.0\.0\.1|0\.0\.0\.0|localhost|\[::1?\]|:) ]]; }

start_ollama() {
    ollama_is_local || fail "Start Ollama at $(ollama_address), or remove ollama_host from your settings."
    if [[ "$(ollama_address)" == *:11434 ]] && passes "systemctl cat ollama" && [ -d /run/systemd/system ]; then
        as_root systemctl start ollama # the service has the user's models
        wait_for ollama_answers "Ollama did not start. See the output of journalctl -u ollama."
        return
    fi
    make_private "$own_folder/ollama.log"
    # Job control gives it a process group of its own, so that Ctrl-C in the chat spares it.
    (
        set -m
        OLLAMA_HOST=$(ollama_address) nohup ollama serve </dev/null >"$own_folder/ollama.log" 2>&1 3>&- 4>&- &
    )
    wait_for ollama_answers "Ollama did not start. See $own_folder/ollama.log."
}

plan_chat_model() {
    need "ask model" fetch_chat_model \
        "Download a model (3.4 GB), unless one is installed, or a stand-in if Ollama's library can't be reached"
}

fetch_chat_model() {
    ask pull && return
    passes "ask any-model-will-do" || exit 1
    say "The model could not be downloaded from Ollama's library, so a stand-in comes from Hugging Face instead."
    OLLAMA_HOST=$(ollama_address) import_stand_in
    say "$stand_in is a small stand-in model, and often wrong." \
        "Where Ollama's library can be reached, run: .venv/bin/code-interpreter pull"
}

import_stand_in() {
    local folder="$own_folder/stand-in" # kept if this fails, so that the download resumes
    download_weights $stand_in_source "$folder"
    create_model $stand_in "$folder"
    rm -r "$folder"
}

# download_weights REPOSITORY FOLDER
download_weights() {
    local file
    # One at a time: for several, hf would list the repository, which some mirrors do not serve.
    for file in config.json generation_config.json merges.txt model.safetensors \
        special_tokens_map.json tokenizer.json tokenizer_config.json vocab.json; do
        HF_HUB_DISABLE_TELEMETRY=1 hf download "$1" "$file" --local-dir "$2"
    done
}

# create_model NAME FOLDER
create_model() {
    cp scripts/setup/Modelfile "$2"
    echo "Converting the model."
    ollama create "$1" --quantize q8_0 --file "$2/Modelfile" 2>"$own_folder/import.log" ||
        fail "Ollama could not import the model. See $own_folder/import.log."
}

plan_test_model() {
    need has_test_model import_test_model "Import $stand_in_source (3.4 GB) from Hugging Face"
}

has_test_model() { ls "${OLLAMA_MODELS:-$HOME/.ollama/models}"/manifests/*/library/"${stand_in/://}"; }

import_test_model() { with_private_ollama import_stand_in; }

with_private_ollama() (
    OLLAMA_HOST="127.0.0.1:$(ask free-port)"
    export OLLAMA_HOST
    make_private "$own_folder/import-server.log"
    OLLAMA_NOPRUNE=1 ollama serve >"$own_folder/import-server.log" 2>&1 3>&- 4>&- &
    trap 'kill $!' EXIT
    wait_for "ollama list" "Ollama did not start. See $own_folder/import-server.log."
    "$@"
)
