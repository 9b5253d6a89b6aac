/* What has been built, each under a hash of all that it was made from.
 *
 * An entry appears whole, by renaming, and is made under a lock, so threads and concurrent runs
 * can share the cache. Beside it is a seal that says what it should hold; an entry that no longer
 * matches its seal is made again. */
#pragma once

#include "common/command.h"

/* Writes the file or folder `output`. */
typedef bool (*Producer)(const char *output, void *context, GError **error);

/* The path of the entry for `key`, which is produced first if it is not there. */
char *cache_make(const char *key, const char *suffix, Producer produce, void *context,
                 GError **error);

/* Runs `command -o OUTPUT`. */
char *cache_command(const char *key, const char *suffix, Words *command, GError **error);
char *cache_text(const char *text, const char *suffix, GError **error);

/* Marks an entry that is large and quickly made again as the first to be pruned. */
void cache_demote(const char *path);

/* If this process added anything and no other is using the cache, removes the entries that were
 * used longest ago until the rest fit in 1 GiB, or in CHURNBENCH_CACHE_MIB. */
void cache_prune(void);
