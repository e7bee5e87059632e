# Turns the text of --help into roff: the usage, headings, lists of flags, examples and paragraphs.

function escaped(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    gsub(/`/, "\\(ga", text)
    gsub(/\^/, "\\(ha", text)
    return "\\&" text
}

function begin(kind) {
    if (kind == state)
        return
    if (state == "verbatim")
        print ".fi"
    if (kind == "verbatim" || kind == "paragraph")
        print ".PP"
    if (kind == "verbatim")
        print ".nf"
    state = kind
}

function item(term_length,    term, meaning) {
    begin("list")
    term = substr($0, 3, term_length - 2)
    meaning = substr($0, term_length + 1)
    sub(/ +$/, "", term)
    sub(/^ +/, "", meaning)
    print ".TP\n\\fB" escaped(term) "\\fR" (/^\*/ ? " *" : "") "\n" escaped(meaning)
}

NR == 1 { in_usage = 1 }
/^$/ {
    begin("")
    if (in_usage && is_main)
        print ".SH DESCRIPTION"
    in_usage = 0
    next
}
in_usage { begin("verbatim"); print escaped(substr($0, length("Usage: ") + 1)); next }
/^[A-Z][^.]*:$/ { begin(""); print ".SS \"" escaped(substr($0, 1, length($0) - 1)) "\""; next }
match($0, /^  --[^ ]+( [A-Z][^ ]*)? /) || match($0, /^[ *] [^ ]([^ ]| [^ ])*  /) && state != "verbatim" {
    item(RLENGTH)
    next
}
match($0, /^  -[A-Z] [A-Z]+, -[A-Z] [A-Z]+ /) { item(RLENGTH); next }
/^ / { begin("verbatim"); print escaped($0); next }
{ begin("paragraph"); print escaped($0) }
END { begin("") }
