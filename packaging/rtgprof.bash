# Bash completion for rtgprof. It reads --help, so it always fits the installed command.
# shellcheck shell=bash

_rtgprof() {
    local command=$1 word=$2 subcommands subcommand=() choices=
    subcommands=$("$command" --help | sed -n '/^Subcommands/,$s/^  \([a-z]*\) .*/\1/p')
    if ((COMP_CWORD > 1)) && grep -qxF -e "${COMP_WORDS[1]}" <<<"$subcommands"; then
        subcommand=("${COMP_WORDS[1]}")
    fi

    if [[ $word == -* ]]; then
        choices=$("$command" "${subcommand[@]}" --help |
            sed -n '/^Options:/,/^$/s/^  \(-., \|    \)\(--[a-z-]*\).*/\2/p')
    elif [[ $3 == --format ]]; then
        choices='chrome folded pprof callgrind gmon csv'
    elif ((COMP_CWORD == 1)); then
        choices=$subcommands
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")

    # The first word may be a file as well; elsewhere no match falls back on files.
    if ((COMP_CWORD == 1)) && [[ $word != -* ]]; then
        mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$word")
    fi
}

complete -o default -o filenames -F _rtgprof rtgprof
