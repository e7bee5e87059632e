/* Settings read as the program reads them, in a scratch folder. */
#ifndef TESTS_RECON_SETTINGS_READING_H
#define TESTS_RECON_SETTINGS_READING_H

#include "recon/settings/settings.h"
#include "support/testing.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The settings last until the next call of either. A refusal gives its sentence. */
const settings *accepted(const char *const *words);
const char *refused(const char *const *words);

#endif
