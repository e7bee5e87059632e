#!/bin/sh
# man_page.sh PAGE PROGRAM SUMMARY [COMMAND...]: makes a manual page from a program's own help.
set -eu
page=$1 program=$2 summary=$3
shift 3
name=$(basename "$program")
version=$("$program" --version)

# section TITLE [COMMAND]
section() {
    title=$1
    shift
    help=$("$program" "$@" --help)
    printf '.SH "%s"\n' "$title"
    printf '%s\n' "$help" | awk -v is_main="$(($# == 0))" -f "$(dirname "$0")/man_page.awk"
}

{
    printf '.TH %s 1 "" "%s" "User Commands"\n.nh\n.ad l\n' "$name" "$version"
    printf '.SH NAME\n%s \\- %s\n' "$name" "$summary"
    section SYNOPSIS
    for command; do
        section "$name $command" "$command"
    done
    printf '.SH "SEE ALSO"\n'
    for other in cleave cleave-bench cleave-recon cleave-stencil; do
        [ "$other" = "$name" ] || printf '.BR %s (1),\n' "$other"
    done
    printf 'and the manual in\n.IR share/doc/cleave ,\n'
    printf 'whose page on devices lists the selectors and the environment variables.\n'
} >"$page.part"
mv "$page.part" "$page"
