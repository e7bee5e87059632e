#include "compile/includes.h"

#include <stdlib.h>
#include <string.h>

enum {
    SEEN_SLOTS = 1 << 16,
    MOST_SEEN = SEEN_SLOTS / 2,
};

typedef struct surveyor {
    const compile_unit *unit;
    text_list folders; /* searched for every name */
    text_list headers; /* found so far; also the queue of those to read */
    uint64_t *seen;    /* an open hash set of the paths that were tried */
    size_t seen_count;
    include_survey survey;
} surveyor;

static bool is_new(surveyor *s, const char *path)
{
    if (s->seen_count == MOST_SEEN) {
        s->survey.incomplete = true;
        return false;
    }
    digest hash = digest_of(path, strlen(path));
    uint64_t mark = hash.low | 1;
    size_t slot = hash.high % SEEN_SLOTS;
    while (s->seen[slot] && s->seen[slot] != mark)
        slot = (slot + 1) % SEEN_SLOTS;
    if (s->seen[slot])
        return false;
    s->seen[slot] = mark;
    s->seen_count++;
    return true;
}

static void try_path(surveyor *s, const char *path)
{
    arena *memory = s->unit->memory;
    if (!is_new(s, path) || !is_regular_file(path))
        return;
    /* One spelling for each folder, or headers that include each other by "../" would never end. */
    const char *folder = path_real(memory, text_format(memory, "%s/", path_folder(memory, path)));
    const char *slash = strrchr(path, '/');
    const char *plain = folder && slash ? text_format(memory, "%s%s", folder, slash) : path;
    digest_add_text(&s->survey.contents, path);
    digest_add_text(&s->survey.contents, plain);
    if (strcmp(plain, path) == 0 || is_new(s, plain))
        text_push(memory, &s->headers, plain);
}

/* `beside` is the including file's folder for a name in quotes, else NULL. */
static void try_name(surveyor *s, const char *name, const char *beside)
{
    arena *memory = s->unit->memory;
    if (name[0] == '/') {
        try_path(s, name);
        return;
    }
    if (beside)
        try_path(s, text_format(memory, "%s/%s", beside, name));
    for (size_t i = 0; i < s->folders.count; i++)
        try_path(s, text_format(memory, "%s/%s", s->folders.items[i], name));
}

/* The character before `at` that is not a blank, or NULL at the start of the text. */
static const char *look_back(const char *text, const char *at)
{
    while (at > text && (at[-1] == ' ' || at[-1] == '\t'))
        at--;
    return at > text ? at - 1 : NULL;
}

/* False for prose such as "// see the #include above". */
static bool may_start_directive(const char *text, const char *mark)
{
    const char *before = look_back(text, mark);
    return !before || *before == '\n' || *before == '\r' || (unsigned char)*before > 127 ||
           (*before == '/' && before > text && before[-1] == '*');
}

/* Tries the header named at `at`. Returns false if no name is spelled out there. */
static bool try_spelled_name(surveyor *s, const char *at, const char *folder)
{
    if (*at != '"' && *at != '<')
        return false;
    size_t length = strcspn(at + 1, *at == '"' ? "\"\n" : ">\n");
    try_name(s, text_slice(s->unit->memory, at + 1, length), *at == '"' ? folder : NULL);
    return at[1 + length] != '\n';
}

static bool is_in_toolkit(const surveyor *s, const char *path)
{
    const text_list *folders = &s->unit->tools->nvrtc_folders;
    const char *root = folders->count ? path_real(s->unit->memory, folders->items[0]) : NULL;
    return root && text_starts_with(path, text_format(s->unit->memory, "%s/", root));
}

static bool mentions_clock(const char *text)
{
    return strstr(text, "__DATE__") || strstr(text, "__TIME__") || strstr(text, "__TIMESTAMP__");
}

static void scan_text(surveyor *s, const char *path, const char *text)
{
    const char *folder = path_folder(s->unit->memory, path);
    bool unsure = false;
    for (const char *word = strstr(text, "include"); word; word = strstr(word + 1, "include")) {
        const char *before = look_back(text, word), *rest = word + strlen("include");
        if (text_starts_with(rest, "_next"))
            rest += strlen("_next");
        rest += strspn(rest, " \t");
        if (before && *before == '#')
            unsure |= !try_spelled_name(s, rest, folder) && may_start_directive(text, before);
        else if (word - text >= 6 && text_starts_with(word - 6, "__has_") && *rest == '(')
            unsure |= !try_spelled_name(s, rest + 1 + strspn(rest + 1, " \t"), folder);
    }
    /* What the toolkit's own macros name changes only with the compiler. */
    bool reads_clock = mentions_clock(text);
    if ((unsure || reads_clock) && !is_in_toolkit(s, path)) {
        s->survey.incomplete |= unsure;
        s->survey.reads_clock |= reads_clock;
    }
}

static void scan_header(surveyor *s, const char *path)
{
    file_bytes file;
    if (file_read(path, &file) != CLEAVE_OK) {
        s->survey.incomplete = true;
        return;
    }
    digest_add(&s->survey.contents, file.bytes, file.count);
    scan_text(s, path, file.bytes);
    free(file.bytes);
}

include_survey includes_survey(const compile_unit *unit)
{
    arena *memory = unit->memory;
    surveyor s = {.unit = unit, .seen = ARENA_NEW(memory, uint64_t, SEEN_SLOTS)};
    if (!s.seen)
        return (include_survey){.incomplete = true};
    text_push(memory, &s.folders, path_folder(memory, unit->path));
    text_push_all(memory, &s.folders, &unit->options.folders);
    text_push_all(memory, &s.folders, &unit->options.system_folders);
    text_push_parts(memory, &s.folders, getenv("CPATH"), ":");
    text_push_parts(memory, &s.folders, getenv("CPLUS_INCLUDE_PATH"), ":");
    text_push_all(memory, &s.folders, &unit->tools->nvrtc_folders);

    /* nvcc reads the source from the disk, so it is surveyed there, like a header. */
    try_path(&s, unit->path);
    for (size_t i = 0; i < unit->options.first_headers.count; i++)
        try_name(&s, unit->options.first_headers.items[i], NULL);
    for (size_t i = 0; i < s.headers.count; i++)
        scan_header(&s, s.headers.items[i]);
    s.survey.incomplete |= memory->failed;
    return s.survey;
}
