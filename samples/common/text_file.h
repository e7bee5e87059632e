/* Text files as people save them. */
#ifndef COMMON_TEXT_FILE_H
#define COMMON_TEXT_FILE_H

#include "cli/failure.h"

/* Reads UTF-8, or UTF-16 with a BOM, from a file or a pipe, and gives UTF-8 without a BOM. The
 * caller frees it. A failure's sentence does not name the file. */
bool text_file_read(const char *path, unsigned most_mebibytes, char **text);

/* Ends the first line of `*rest`, at LF, CR or both, and moves past it. NULL after the last. */
char *text_take_line(char **rest);

#endif
