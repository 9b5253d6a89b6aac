#include "trace/format.h"

enum { MOST_LIVE_IDS = 1 << 28 };

const EventShape event_shapes[EVENT_END + 1] = {
    [EVENT_PYTHON] = {.has_size = true},
    [EVENT_TUPLE] = {.container = {LIVE_TUPLE, ID_BORN}, .has_size = true},
    [EVENT_TUPLE_RESIZE] = {.container = {LIVE_TUPLE, ID_USED}, .has_size = true},
    [EVENT_TUPLE_DEATH] = {.container = {LIVE_TUPLE, ID_DIES}},
    [EVENT_LIST] = {.container = {LIVE_LIST, ID_BORN}, .has_size = true},
    [EVENT_LIST_LENGTH] = {.container = {LIVE_LIST, ID_USED}, .has_size = true},
    [EVENT_LIST_DEATH] = {.container = {LIVE_LIST, ID_DIES}, .has_size = true},
    [EVENT_LIST_OWNS] = {.container = {LIVE_LIST, ID_USED}, .buffer = {LIVE_BUFFER, ID_USED}},
    [EVENT_BUFFER_SIZED] = {.buffer = {LIVE_BUFFER, ID_BORN}, .has_size = true},
    [EVENT_BUFFER_GROWN] = {.buffer = {LIVE_BUFFER, ID_BORN}, .has_size = true},
    [EVENT_BUFFER_RESIZE] = {.buffer = {LIVE_BUFFER, ID_USED}, .has_size = true},
    [EVENT_BUFFER_FREE] = {.buffer = {LIVE_BUFFER, ID_DIES}},
    [EVENT_SUBCLASSES] = {.has_size = true},
    [EVENT_END] = {.has_size = true},
};

Ids ids_new(void)
{
    return (Ids){g_byte_array_new(), g_array_new(FALSE, FALSE, sizeof(uint32_t)), 0};
}

void ids_clear(Ids *ids)
{
    g_byte_array_unref(ids->occupants);
    g_array_unref(ids->freed);
}

bool ids_apply(Ids *ids, Role role, uint32_t *id)
{
    if (role.fate == ID_BORN) {
        if (ids->freed->len) {
            *id = g_array_index(ids->freed, uint32_t, --ids->freed->len);
        } else if ((*id = ids->occupants->len) < MOST_LIVE_IDS) {
            g_byte_array_set_size(ids->occupants, *id + 1);
        } else {
            return false;
        }
        ids->occupants->data[*id] = (guint8)role.occupant;
    }
    if (*id >= ids->occupants->len || ids->occupants->data[*id] != role.occupant)
        return false;
    if (role.fate == ID_DIES) {
        ids->occupants->data[*id] = UNUSED_ID;
        g_array_append_vals(ids->freed, id, 1);
    }
    ids->latest = *id;
    return true;
}
