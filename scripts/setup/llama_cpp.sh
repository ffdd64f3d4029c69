# shellcheck shell=bash

# The tests start an OpenAI-compatible server of their own, with the smallest model that can chat.
tiny_model="$own_folder/SmolLM2-135M-Instruct.gguf"
tiny_model_source=HuggingFaceTB/SmolLM2-135M-Instruct

plan_llama_cpp() {
    if passes find_conda; then
        need "has llama-server" install_llama_cpp "Install llama.cpp from conda-forge into $own_folder"
    elif has brew; then
        need "has llama-server" "brew install llama.cpp" "Install llama.cpp with Homebrew"
    elif ! has llama-server; then
        echo "The tests that need llama.cpp cannot run. To get it, install micromamba."
        return
    fi
    need has_tiny_model import_tiny_model "Convert $tiny_model_source (270 MB) from Hugging Face"
}

install_llama_cpp() { install_from_conda llama.cpp 'llama.cpp=*=cpu*'; }
has_tiny_model() { test -s "$tiny_model"; }

# Ollama's converter needs no PyTorch, unlike llama.cpp's own.
import_tiny_model() {
    local folder="$own_folder/tiny-model"
    download_weights $tiny_model_source "$folder"
    OLLAMA_MODELS="$folder/store" with_private_ollama convert_tiny_model "$folder"
    rm -r "$folder"
}

convert_tiny_model() {
    create_model tiny "$1"
    mv "$(ollama show tiny --modelfile | sed -n 's/^FROM //p')" "$tiny_model"
}
