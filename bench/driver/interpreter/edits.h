/* The changes to CPython's source that give it a variant's policy. A set of edits is a JSON
 * object: a file's path within the source -> its new text. */
#pragma once

#include "plan/variant.h"

/* A cap is defined in a header that every file includes. */
typedef enum {
    CAPS_WHERE_USED,    /* redefined in the one file that uses it, unless an array must grow */
    CAPS_WHERE_DEFINED, /* changed in the header, as a person would */
} CapStyle;

/* Empty for a policy that the source already has. Fails, naming the key and the file, if the
 * source is not laid out as expected. */
json_t *edits_for_policy(const Variant *variant, const char *source, CapStyle style,
                         GError **error);

/* The edits that turn the folder `before` into `after`, if they only change .c files in Objects/
 * and add headers there, so that nothing else needs compiling again. Otherwise NULL. */
json_t *edits_between(const char *before, const char *after);

/* Writes them below `folder`, making folders as needed. */
bool edits_write(json_t *edits, const char *folder, GError **error);
/* As a diff for `patch -p1`. */
char *edits_diff(json_t *edits, const char *source, GError **error);
