/* What a trace says about its program, whatever the policy. Memory follows the live objects. */
#pragma once

#include "trace/format.h"

#include <jansson.h>

typedef struct Profile Profile;

Profile *profile_new(void);
void profile_free(Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

void profile_add(Profile *profile, const Event *event);
/* Counts, histograms by bin, and under "caps" and "tuple_free_lists" what cap_curve.h gives. */
json_t *profile_to_json(const Profile *profile);
json_t *profile_of_trace(const char *path, GError **error);

/* The entry for `index` in an array that grows to fit, zeroed when new. */
static inline void *array_entry(GArray *array, guint index)
{
    if (index >= array->len)
        g_array_set_size(array, index + 1);
    return array->data + (size_t)index * g_array_get_element_size(array);
}
