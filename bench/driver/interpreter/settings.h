/* How a variant wants CPython configured and compiled: its keys `configure`, `cc`, `cflags`, `libs`
 * and `define.NAME`. */
#pragma once

#include "plan/variant.h"

typedef struct {
    char *compiler;   /* a command line */
    Words *configure; /* all of its arguments but the compiler */
    /* Name -> text, for the top of the tree. Flags reach the compiler in these files, which neither
     * make nor the shell reads. */
    json_t *files;
    Words *macros;    /* the user's, by name */
    GString *lacking; /* a line for each module that this machine's headers rule out */
    char *inputs;     /* the compiler, and any header or library that the flags name */
} BuildSettings;

/* Refuses what could not be built, or linked again for each layout. */
BuildSettings *settings_new(const Variant *variant, GError **error);
void settings_free(BuildSettings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BuildSettings, settings_free)

/* Whether it asks for profile-guided optimisation. A profile does not fit a changed function, so
 * every edit must then go into the tree. */
bool settings_are_profiled(const Variant *variant);
bool settings_are_free_threaded(const Variant *variant);
