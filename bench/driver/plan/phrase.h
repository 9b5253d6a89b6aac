/* `HEAD[,KEY=VALUE...]`: the form in which both variants and workloads are written. */
#ifndef PHRASE_H
#define PHRASE_H

#include "common/error.h"

typedef struct {
    char *key; /* in lower case, but for the NAME of env.NAME */
    char *value;
} Setting;

typedef struct {
    char *head;
    GPtrArray *settings; /* of Setting, in the order given, each key once */
} Phrase;

/* Paths in it are taken as relative to `folder`, or to the working directory if that is NULL. */
Phrase *phrase_parse(const char *text, const char *folder, GError **error);
Phrase *phrase_copy(const Phrase *phrase);
void phrase_free(Phrase *phrase);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Phrase, phrase_free)

/* `KEY=V1,V2,...` as a phrase whose head is the key and whose settings hold the values. */
Phrase *phrase_parse_sweep(const char *text, const char *folder, GError **error);

/* NULL if the key is not set. */
const char *phrase_get(const Phrase *phrase, const char *key);
/* Moves the key to the end, with this value. */
void phrase_set(Phrase *phrase, const char *key, const char *value);
/* Text that parses back to the same phrase. */
char *phrase_text(const Phrase *phrase);

static inline const Setting *phrase_setting(const Phrase *phrase, guint index)
{
    return phrase->settings->pdata[index];
}

/* Whether an `alloc` value, less any `pymalloc+`, is a path and not a name. */
bool names_library_file(const char *value);
#define POOL_PREFIX "pymalloc+"

#endif
