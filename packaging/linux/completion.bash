# Bash completion for signalbox. Commands, options, strategies and demos come from the program itself.

_signalbox() {
    local program=${COMP_WORDS[0]} word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} choices=
    local command=${COMP_WORDS[1]}
    if [[ $word == -* ]]; then
        choices=$("$program" "${COMP_WORDS[@]:1:COMP_CWORD > 1}" --help 2>/dev/null | grep -oE -- '--[a-z-]+')
    elif [[ $before == --strategy || $before == --strategies ]]; then
        choices=$("$program" strategies 2>/dev/null | sed -nE 's/^  ([a-z][a-z+-]*)( |$).*/\1/p')
    elif [[ $before == --log-level ]]; then
        choices="debug info warning error"
    elif [[ $before == demo ]]; then
        choices=$("$program" demo 2>/dev/null | sed -nE 's/^([a-z][a-z-]*)(  |$).*/\1/p')
    elif [[ $before == --prune ]]; then
        choices="1d 7d 30d"
    elif [[ $before == --ssh || $before == --login ]]; then
        choices=$(compgen -A hostname)
    elif [[ $command == snakemake ]] && ((COMP_CWORD == 2)); then
        choices="submit status cancel"
    elif [[ ($command == each || $command == slowdown) && $word != */* ]] && ((COMP_CWORD == 2)); then
        choices=$(compgen -c -- "$word")
    elif ((COMP_CWORD == 1)); then
        choices=$("$program" --help 2>/dev/null | sed -nE 's/^  ([a-z]+)  .*/\1/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

# Where nothing matches, Bash offers files.
complete -o default -F _signalbox signalbox
