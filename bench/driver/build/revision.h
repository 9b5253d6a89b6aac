/* Files as they were at a git revision. The work tree and its index are left alone. */
#pragma once

#include "common/error.h"

/* Where `path` is in a copy, in the cache, of its whole work tree as at `revision`. The path need
 * not exist today, but it must have then. */
char *revision_export(const char *path, const char *revision, GError **error);
