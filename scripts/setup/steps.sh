# shellcheck shell=bash
# Shows one line for each step, and sends what the step prints to the log.
# During a step, descriptors 3 and 4 are the user's stdout and stderr.

setup_log="$own_folder/setup.log"
step_title='' indicator=''

# What begins a line of ours: on a terminal, the code that wipes the indicator.
wipe=''
if [ -t 1 ] && [ "${TERM:-dumb}" != dumb ] && [ -z "${CI:-}" ]; then wipe=$'\r\033[K'; fi

# run_step TITLE COMMAND
run_step() {
    step_title=$1 step_began=$SECONDS step_uses_sudo=false
    make_private "$setup_log"
    printf '\n==> %s (%s)\n' "$step_title" "$(date)" >>"$setup_log"
    step_first_line=$(($(wc -l <"$setup_log") + 1))
    [ -n "$wipe" ] || echo "$step_title ..."
    exec 3>&1 4>&2 >>"$setup_log" 2>&1
    trap 'report_failure $?' EXIT
    trap 'exit 130' INT # or a program that Ctrl-C ends would set off its fallback
    start_indicator
    # Not in a subshell, which would lose the step's variables, nor in an `if`, which turns off
    # `set -e`. It gets no input, since nobody would see its questions.
    $2 </dev/null
    end_step "done in"
}

end_step() {
    stop_indicator
    trap - EXIT INT
    exec >&3 2>&4 3>&- 4>&-
    echo "$wipe$step_title: $1 $(elapsed)"
    step_title=''
}

report_failure() {
    local title=$step_title
    set +e
    if [ "$1" = 130 ]; then
        end_step "stopped after"
        exit 130
    fi
    end_step "failed after"
    {
        echo "Error: The step \"$title\" failed. Its log ends:"
        end_of_log
        echo "The whole log is in $setup_log"
        echo "Fix the cause and run this again. Finished steps are not repeated."
    } >&2
    exit $(($1 ? $1 : 1)) # the status can be 0 after a signal
}

# Without colours, progress, or the passwords in addresses: this gets pasted into bug reports.
end_of_log() (
    export LC_ALL=C
    tail -n "+$step_first_line" "$setup_log" | tr '\r\t' '\n ' |
        sed -E -e $'s/\033\\[[0-9;?]*[A-Za-z]//g' -e 's/[[:cntrl:]]//g' -e '/^([0-9]+%| *)$/d' \
            -e 's#://[^/ ]*@#://****@#g' -e 's/^/    /' | tail -n 10
)

# Tells the user something in the middle of a step.
say() { echo "$*" && echo "$wipe  $*" >&3; }

# For a program that may leave a daemon behind, which would keep the user's terminal or pipe open.
apart() { "$@" 3>&- 4>&-; }

# A log can hold the password in a mirror's or a proxy's address.
make_private() { (umask 077 && : >>"$1") && chmod 600 "$1"; }

# Has sudo ask for its password while no indicator can draw over the prompt.
unlock_sudo() {
    [ -n "$step_title" ] && [ "$(id -u)" != 0 ] || return 0
    has sudo || { echo "This needs root's rights. Install sudo, or run this as root." && return 1; }
    stop_indicator
    if ! passes "sudo -n true"; then
        say "The step \"$step_title\" needs root's rights, so sudo asks for your password."
        sudo -v 2>&4 || { echo "sudo did not give root's rights." && return 1; }
        passes "sudo -n true" || return 0 # it is set to ask every time, so the indicator stays off
    fi
    step_uses_sudo=true
    start_indicator
}

start_indicator() {
    [ -n "$wipe" ] || return 0
    draw_indicator >&3 2>/dev/null &
    indicator=$!
}

stop_indicator() {
    # KILL, because a shell that has only just been forked can miss a gentler signal.
    [ -z "$indicator" ] || { kill -KILL "$indicator" && wait "$indicator"; } 2>/dev/null || true
    indicator=''
    printf %s "$wipe" >&3
}

draw_indicator() {
    local frames='|/-\' tick=0
    while sleep 0.2 && kill -0 $$; do
        # With wrapping off while it is drawn, the line stays one line in a narrow window.
        printf '%s\033[?7l%s %s %s\033[?7h' "$wipe" "${frames:tick % 4:1}" "$step_title" "$(bar)$(elapsed)"
        tick=$((tick + 1))
        # An installer that calls sudo after a long download must not be asked again.
        if $step_uses_sudo && [ $((tick % 300)) = 0 ]; then passes "sudo -n -v" || true; fi
    done
}

# A step that knows its progress prints it in lines such as "42%".
bar() {
    local percent cells='####################--------------------'
    percent=$(tail -n 1 "$setup_log" | sed -n 's/^\([0-9]\{1,3\}\)%$/\1/p')
    [ -z "$percent" ] || printf '[%s] %s%% ' "${cells:20 - percent / 5:20}" "$percent"
}

elapsed() {
    local seconds=$((SECONDS - step_began))
    [ $seconds -lt 60 ] || printf '%sm ' $((seconds / 60))
    printf '%ss' $((seconds % 60))
}
