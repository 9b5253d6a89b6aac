/* Build steps, cached by content.
 *
 * A step's output is named by a hash of its command, the compilers and all our sources. Since
 * the outputs of earlier steps appear in the command under such names, the hash covers them
 * too, and a file that exists is never stale. Files appear whole, by renaming, and each is
 * made under a lock, so threads and concurrent runs can share the cache. */
#ifndef CACHE_H
#define CACHE_H

#include "common/command.h"

/* Writes the file `output`. */
typedef bool (*Producer)(const char *output, void *context, GError **error);

/* The path of the file for `key`, which is produced first if it is not there. */
char *cache_produce(const char *key, const char *suffix, Producer produce, void *context,
                    GError **error);

/* Runs `command -o OUTPUT`. `inputs` stands for whatever else the result depends on, or is
 * NULL. Words in `irrelevant`, which may be NULL, are passed but left out of the hash. */
char *cache_command(Words *command, Words *irrelevant, const char *inputs, const char *suffix,
                    GError **error);

char *cache_text(const char *text, const char *suffix, GError **error);

/* Whether one of our sources, or any header that it might include but policy.h, holds `word`. */
bool source_can_see(const char *path, const char *word);

#endif
