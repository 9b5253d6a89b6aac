/* A trace has a list's capacities, which bake in the recorded version's growth rule. Running
 * that rule backwards gives the lengths that caused them, which any rule can then be given.
 *
 * There are two readings. A buffer's owner may be named long after the buffer's first event,
 * so the first only notes the owners. */
#include "trace/decode.h"

#include "common/files.h"
#include "growth.h"
#include "trace/profile.h"
#include "workloads/replay_steps.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>

typedef struct {
    int32_t size, capacity;
    Occupant occupant;
} Place;

typedef struct {
    Profile *profile;
    GArray *owners;  /* for each buffer in order of birth: its list's id + 1, or 0 */
    GArray *serials; /* by buffer id: its index in `owners` */
    guint buffers_born;
    GArray *places;
    GrowthRule rule;
    FILE *out;
    ReplayStep last; /* held back, since a presized list is two events but one step */
    int64_t steps, guessed_steps;
} Decoder;

static uint32_t *owner_entry(Decoder *decoder, const Event *event)
{
    uint32_t *serial = array_entry(decoder->serials, event->buffer);
    if (event_shapes[event->kind].buffer.fate == ID_BORN)
        *serial = decoder->buffers_born++;
    return array_entry(decoder->owners, *serial);
}

static void note_owners(const Event *event, void *context)
{
    Decoder *decoder = context;
    profile_add(decoder->profile, event);
    uint32_t *owner =
        event_shapes[event->kind].buffer.occupant ? owner_entry(decoder, event) : NULL;
    if (owner && event->kind == EVENT_LIST_OWNS && !*owner)
        *owner = event->container + 1;
}

static void add_step(Decoder *decoder, StepKind kind, uint32_t place, ptrdiff_t count)
{
    if (decoder->steps++)
        fwrite_unlocked(&decoder->last, sizeof decoder->last, 1, decoder->out);
    decoder->last = (ReplayStep){place, step_action(kind, count)};
}

static void set_size(Decoder *decoder, uint32_t id, StepKind kind, ptrdiff_t size)
{
    Place *list = array_entry(decoder->places, id);
    if (kind == STEP_TRUNCATE ? size < list->size : size > list->size) {
        add_step(decoder, kind, id, kind == STEP_TRUNCATE ? size : size - list->size);
        list->size = (int32_t)size;
    }
}

/* The least size in low..high for which the rule gives `capacity` or more; `high` if none does. */
static ptrdiff_t size_behind(const Decoder *decoder, ptrdiff_t capacity, ptrdiff_t low,
                             ptrdiff_t high)
{
    while (low < high) {
        ptrdiff_t middle = (low + high) / 2;
        if (growth_next_capacity(decoder->rule, (GrowthRequest){middle, 0, middle, 0}) >= capacity)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void explain_resize(Decoder *decoder, uint32_t id, const Place *list, ptrdiff_t capacity)
{
    ptrdiff_t full = list->capacity;
    if (capacity == growth_next_capacity(decoder->rule, (GrowthRequest){full, full, full + 1, 0})) {
        set_size(decoder, id, STEP_APPEND, full + 1);
        return;
    }
    decoder->guessed_steps++;
    if (capacity <= full) {
        set_size(decoder, id, STEP_TRUNCATE,
                 size_behind(decoder, capacity, capacity > 0, capacity));
        return;
    }
    ptrdiff_t size = size_behind(decoder, capacity, full + 1, capacity);
    /* If the rule would have taken that for a large jump, the real one was larger still. */
    if (growth_next_capacity(decoder->rule, (GrowthRequest){list->size, full, size, 0}) < capacity)
        size = MAX(full + 1, capacity - 3);
    set_size(decoder, id, STEP_EXTEND, size);
}

static void follow_buffer(Decoder *decoder, const Event *event, ptrdiff_t slots)
{
    uint32_t id = *owner_entry(decoder, event) - 1;
    Place *list = id < decoder->places->len ? array_entry(decoder->places, id) : NULL;
    if (!list || list->occupant != LIVE_LIST || event->kind == EVENT_LIST_OWNS)
        return;
    StepKind last = step_kind(decoder->last.action);
    if (event->kind == EVENT_BUFFER_FREE) {
        set_size(decoder, id, STEP_TRUNCATE, slots = 0);
    } else if (event->kind != EVENT_BUFFER_SIZED) {
        explain_resize(decoder, id, list, slots);
    } else if ((last == STEP_LIST || last == STEP_LIST_AFRESH) && decoder->last.place == id) {
        decoder->last.action = step_action(last, slots);
        list->size = (int32_t)slots;
    } else {
        set_size(decoder, id, STEP_EXTEND, slots);
    }
    list->capacity = (int32_t)slots;
}

static void drop(Decoder *decoder, uint32_t id)
{
    g_array_index(decoder->places, Place, id).occupant = UNUSED_ID;
    add_step(decoder, STEP_DROP, id, 0);
}

static void follow_container(Decoder *decoder, const Event *event, ptrdiff_t size)
{
    uint32_t id = event->container;
    Place *place = array_entry(decoder->places, id);
    Role role = event_shapes[event->kind].container;
    if (role.fate == ID_BORN)
        *place = (Place){.occupant = role.occupant};
    if (event->kind == EVENT_TUPLE) {
        add_step(decoder, STEP_TUPLE, id, size);
    } else if (event->kind == EVENT_LIST) {
        add_step(decoder, size ? STEP_LIST_AFRESH : STEP_LIST, id, 0);
    } else if (event->kind == EVENT_TUPLE_RESIZE) {
        add_step(decoder, STEP_TUPLE_RESIZE, id, size);
    } else if (role.occupant == LIVE_LIST) {
        set_size(decoder, id, STEP_APPEND, size);
    }
    if (role.fate == ID_DIES)
        drop(decoder, id);
}

static void write_steps(const Event *event, void *context)
{
    Decoder *decoder = context;
    ptrdiff_t size = (ptrdiff_t)MIN(event->size, STEP_COUNT_LIMIT - 1);
    if (event_shapes[event->kind].buffer.occupant)
        follow_buffer(decoder, event, size);
    else if (event_shapes[event->kind].container.occupant)
        follow_container(decoder, event, size);
    else if (event->kind == EVENT_PYTHON)
        decoder->rule = size <= 8 ? GROWTH_PY27 : GROWTH_PY39;
    for (guint id = 0; event->kind == EVENT_END && id < decoder->places->len; id++)
        if (g_array_index(decoder->places, Place, id).occupant)
            drop(decoder, id);
    if (event->kind == EVENT_COLLECTION || event->kind == EVENT_END)
        add_step(decoder, STEP_COLLECT, 0, 0);
}

static bool decode(Decoder *decoder, const char *path, GError **error)
{
    if (!trace_read(path, note_owners, decoder, error))
        return false;
    decoder->buffers_born = 0;
    fseek(decoder->out, sizeof(ReplayHeader), SEEK_SET);
    if (!trace_read(path, write_steps, decoder, error))
        return false;
    fwrite((ReplayStep[2]){decoder->last}, sizeof decoder->last, 2, decoder->out);
    bool written = fflush(decoder->out) == 0 && !ferror(decoder->out);
    ReplayHeader header = {decoder->steps, MAX(1, decoder->places->len)};
    return (written && pwrite(fileno(decoder->out), &header, sizeof header, 0) == sizeof header) ||
           BROKEN(error, "cannot decode '%s' into the cache: %s", path, g_strerror(errno));
}

static FILE *nameless_file(GError **error)
{
    g_autofree char *path = files_cached("steps.XXXXXX", error);
    int descriptor = path ? g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600) : -1;
    if (descriptor < 0) {
        if (path)
            (void)BROKEN(error, "cannot write '%s': %s", path, g_strerror(errno));
        return NULL;
    }
    g_unlink(path);
    return fdopen(descriptor, "w");
}

DecodedTrace *trace_decode(const char *path, GError **error)
{
    FILE *out = nameless_file(error);
    if (!out)
        return NULL;
    g_autoptr(DecodedTrace) decoded = g_new(DecodedTrace, 1);
    *decoded = (DecodedTrace){out, g_strdup_printf("/proc/%d/fd/%d", getpid(), fileno(out)), NULL};
    g_autoptr(Profile) profile = profile_new();
    g_autoptr(GArray) owners = g_array_new(FALSE, TRUE, sizeof(uint32_t));
    g_autoptr(GArray) serials = g_array_new(FALSE, TRUE, sizeof(uint32_t));
    g_autoptr(GArray) places = g_array_new(FALSE, TRUE, sizeof(Place));
    Decoder decoder = {
        .profile = profile, .owners = owners, .serials = serials, .places = places, .out = out};
    if (!decode(&decoder, path, error))
        return NULL;
    decoded->profile = profile_to_json(profile);
    json_object_set_new(decoded->profile, "steps", json_integer(decoder.steps));
    json_object_set_new(decoded->profile, "guessed_steps", json_integer(decoder.guessed_steps));
    return g_steal_pointer(&decoded);
}

void decoded_trace_free(DecodedTrace *decoded)
{
    fclose(decoded->steps);
    g_free(decoded->path);
    json_decref(decoded->profile);
    g_free(decoded);
}
