#include "recon/settings/reading.h"

#include <string.h>

static settings last;

static bool read_words(const char *const *words)
{
    settings_destroy(&last);
    return settings_read((char *const *)words, &last);
}

const settings *accepted(const char *const *words)
{
    if (!read_words(words))
        fail_msg("%s", failure_message());
    return &last;
}

const char *refused(const char *const *words)
{
    assert_false(read_words(words));
    assert_null(last.texts);
    return failure_message();
}
