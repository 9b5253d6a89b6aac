/* `HEAD[,KEY=VALUE...]`: the form in which variants and workloads are written. A comma within a
 * value follows a backslash, or the whole value stands in quotes. */
#pragma once

#include "common/command.h"

typedef struct {
    char *head;       /* "" if it starts with a key */
    json_t *settings; /* key -> text, in the order given; in lower case up to any dot */
} Spec;

Spec *spec_parse(const char *text, GError **error);
Spec *spec_copy(const Spec *spec);
void spec_free(Spec *spec);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spec, spec_free)
DEFINE_LIST(Specs, specs, Spec, spec_free)

/* NULL if the key is not set. */
const char *spec_get(const Spec *spec, const char *key);
/* A copy with this key last; or without it, if `value` is NULL. */
Spec *spec_with(const Spec *spec, const char *key, const char *value);
/* Text that parses back to the same spec. */
char *spec_text(const Spec *spec);

/* `KEY=V1,V2,...` */
typedef struct {
    char *key;
    Words *values;
} Sweep;

Sweep *sweep_parse(const char *text, GError **error);
void sweep_free(Sweep *sweep);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sweep, sweep_free)
DEFINE_LIST(Sweeps, sweeps, Sweep, sweep_free)
