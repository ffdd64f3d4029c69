# shellcheck shell=bash

plan_python() {
    requirements=$1
    if passes venv_is_current; then
        check_flags_and_settings
    elif ! passes find_python; then
        if has apt-get; then
            need find_python "apt_install $(python_package)" "Install $(python_package) with apt"
        elif has brew; then
            need find_python "brew install python@3.13" "Install Python 3.13 with Homebrew"
        else
            cannot "Install Python 3.11 or newer, with its venv module: https://www.python.org/downloads/"
        fi
    fi
    need venv_is_current make_venv "Make .venv with the packages in $requirements"
}

is_new_enough() { "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; }

find_python() {
    local python
    for python in python3 python3.13 python3.12 python3.11 python3.14 python3.15; do
        if is_new_enough "$python" && "$python" -c 'import ensurepip' 2>/dev/null; then
            command -v "$python" && return
        fi
    done
    return 1
}

python_package() {
    if has python3 && ! is_new_enough python3; then echo python3.11-venv; else echo python3-venv; fi
}

# The folder counts too: a .venv that has been moved still points at the old one.
venv_stamp() { pwd | cat - pyproject.toml "$requirements" | cksum; }
venv_is_current() { .venv/bin/python -c '' && grep -qxF "$(venv_stamp)" ".venv/$requirements.stamp"; }

make_venv() {
    if ! is_new_enough .venv/bin/python || ! grep -qsF "$PWD/.venv" .venv/bin/activate; then
        rm -rf .venv # broken, or moved here
        hash -r
        "$(find_python)" -m venv .venv
    fi
    passes ".venv/bin/python -m pip -V" || .venv/bin/python -m ensurepip
    .venv/bin/python -m pip install --requirement "$requirements" --editable .
    venv_stamp >".venv/$requirements.stamp"
    check_flags_and_settings
}

# Now, since a bad one would make later checks fail for the wrong reason, or waste a long download.
check_flags_and_settings() {
    .venv/bin/code-interpreter --help ${chat_flags[@]+"${chat_flags[@]}"} >/dev/null
    ask settings
}
