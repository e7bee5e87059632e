/* Names for unfinished files and folders, which are removed if SIGINT, SIGTERM or SIGHUP ends the
 * program. A signal that the program handles or ignores is left to it. */
#ifndef CLI_DRAFTS_H
#define CLI_DRAFTS_H

#include <limits.h>
#include <stdbool.h>

enum {
    DRAFT_NAME_BYTES = 32
};

/* It must stay where it is while it has a name. */
typedef struct draft {
    char path[PATH_MAX]; /* empty while it has none */
    struct draft *next;
} draft;

/* Picks a hidden name in `folder`, and creates nothing. A failure sets errno. */
bool draft_name(draft *unnamed, const char *folder);

/* Takes a name that another process picked, so that whichever of them ends first removes it. */
bool draft_adopt(draft *unnamed, const char *folder, const char *name);

/* Removes what has the name, with the files in it, and drops the name. Accepts a zeroed draft. */
void draft_remove(draft *named);

/* Drops the name alone, and leaves the draft to another process. */
void draft_forget(draft *named);

/* The signals wait from the first of these to the second, which may nest. Create a draft, or a file
 * in one, between them, and also do there the renames that belong together. */
void drafts_hold_signals(void);
void drafts_release_signals(void);

/* Gives the signals to a handler of the program's own, unless they are ignored. */
void drafts_catch_signals(void (*handler)(int));

/* What the signals otherwise do. A handler may call it. */
void drafts_remove_all_and_end(int ending);

#endif
