/* Fingerprints: one hash over everything that can change a result. The cache names its files by
 * them, and `--resume` and merging compare them. Thread-safe. */
#pragma once

#include "common/command.h"

/* Of a file's contents; NULL if it is not a regular file that can be read. It lasts as long as the
 * process, and is worked out again only if the file changes. */
const char *fingerprint_file(const char *path);

/* Of a command, or any list. A word that names a file, alone or after `@` or `=`, stands for the
 * file's contents and not for its name. */
char *fingerprint_words(const Words *words);

char *fingerprint_text(const char *text);
