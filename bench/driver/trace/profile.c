#include "trace/profile.h"

#include "trace/cap_curve.h"

#include <inttypes.h>

enum { MOST_BINS = 8 };

/* Each bin takes the values from its floor up to the next one's. */
typedef struct {
    int bins;
    int64_t floors[MOST_BINS];
    int64_t counts[MOST_BINS];
} Histogram;

typedef struct {
    uint64_t size; /* a tuple's, or the last that was seen of a list */
    int64_t birth; /* the tuples born up to and including it */
    Occupant occupant;
} Container;

typedef struct {
    uint32_t resizes;
    bool was_grown, is_owned;
} Buffer;

struct Profile {
    GArray *containers, *buffers;
    CapCurve curve;
    int64_t processes, events, tuples, lists, live_tuples, peak_live_tuples, tuple_resizes,
        collections;
    int64_t presized_lists, list_resizes, ownerless_buffers, subclass_instances, microseconds,
        longest_list;
    bool cut_short;
    Histogram tuple_lengths, tuple_lifetimes, list_lengths;
};

Profile *profile_new(void)
{
    Profile profile = {.containers = g_array_new(FALSE, TRUE, sizeof(Container)),
                       .buffers = g_array_new(FALSE, TRUE, sizeof(Buffer)),
                       .tuple_lengths = {6, {1, 2, 3, 4, 5, 21}},
                       .tuple_lifetimes = {4, {0, 1, 100, 10000}},
                       .list_lengths = {6, {0, 1, 2, 5, 17, 1000}}};
    return g_memdup2(&profile, sizeof profile);
}

void profile_free(Profile *profile)
{
    g_array_unref(profile->containers);
    g_array_unref(profile->buffers);
    g_free(profile);
}

static void tally(Histogram *histogram, int64_t value)
{
    int bin = 0;
    while (bin + 1 < histogram->bins && value >= histogram->floors[bin + 1])
        bin++;
    histogram->counts[bin]++;
}

static void bury(Profile *profile, Container *container)
{
    if (container->occupant == LIVE_TUPLE) {
        tally(&profile->tuple_lengths, (int64_t)container->size);
        tally(&profile->tuple_lifetimes, profile->tuples - container->birth);
    } else if (container->occupant == LIVE_LIST) {
        tally(&profile->list_lengths, (int64_t)container->size);
        profile->longest_list = MAX(profile->longest_list, (int64_t)container->size);
    }
    container->occupant = UNUSED_ID;
}

/* Other things live in blocks like these, so a buffer counts only once a list is seen to own it. */
static void close_buffer(Profile *profile, Buffer *buffer)
{
    if (buffer->is_owned) {
        profile->events += 1 + buffer->resizes;
        profile->list_resizes += buffer->was_grown + buffer->resizes;
        profile->presized_lists += !buffer->was_grown;
    }
    profile->ownerless_buffers += buffer->was_grown && !buffer->is_owned;
    *buffer = (Buffer){0};
}

static void add_container_event(Profile *profile, const Event *event)
{
    Container *container = array_entry(profile->containers, event->container);
    profile->events += event->kind != EVENT_LIST_LENGTH;
    switch (event->kind) {
    case EVENT_TUPLE:
        *container = (Container){event->size, ++profile->tuples, LIVE_TUPLE};
        profile->live_tuples++;
        profile->peak_live_tuples = MAX(profile->peak_live_tuples, profile->live_tuples);
        cap_curve_birth(&profile->curve, event->size);
        break;
    case EVENT_TUPLE_RESIZE:
        container->size = event->size;
        profile->tuple_resizes++;
        break;
    case EVENT_TUPLE_DEATH:
        profile->live_tuples--;
        cap_curve_death(&profile->curve, container->size);
        bury(profile, container);
        break;
    case EVENT_LIST:
        *container = (Container){.occupant = LIVE_LIST};
        profile->lists++;
        break;
    default:
        container->size = event->size ? event->size : container->size;
        if (event->kind == EVENT_LIST_DEATH)
            bury(profile, container);
    }
}

static void add_buffer_event(Profile *profile, const Event *event)
{
    Buffer *buffer = array_entry(profile->buffers, event->buffer);
    buffer->was_grown |= event->kind == EVENT_BUFFER_GROWN;
    buffer->is_owned |= event->kind == EVENT_LIST_OWNS;
    buffer->resizes += event->kind == EVENT_BUFFER_RESIZE;
    if (event->kind == EVENT_BUFFER_FREE)
        close_buffer(profile, buffer);
}

void profile_add(Profile *profile, const Event *event)
{
    if (event_shapes[event->kind].buffer.occupant) {
        add_buffer_event(profile, event);
    } else if (event_shapes[event->kind].container.occupant) {
        add_container_event(profile, event);
    } else if (event->kind == EVENT_COLLECTION) {
        profile->collections++;
        cap_curve_collect(&profile->curve);
    } else if (event->kind == EVENT_PYTHON) {
        profile->processes++;
        profile->live_tuples = 0;
        cap_curve_start_process(&profile->curve, (int)event->size);
    } else if (event->kind == EVENT_SUBCLASSES) {
        profile->subclass_instances += (int64_t)MIN(event->size, G_MAXUINT32);
    } else if (event->kind == EVENT_CUT_SHORT) {
        profile->cut_short = true;
    } else {
        profile->microseconds += (int64_t)MIN(event->size, G_MAXUINT32);
        for (guint i = 0; i < profile->containers->len; i++)
            bury(profile, array_entry(profile->containers, i));
        for (guint i = 0; i < profile->buffers->len; i++)
            close_buffer(profile, array_entry(profile->buffers, i));
        profile->containers->len = profile->buffers->len = 0;
    }
}

static json_t *histogram_to_json(const Histogram *histogram)
{
    json_t *object = json_object();
    for (int bin = 0; bin < histogram->bins; bin++) {
        g_autoptr(GString) name = g_string_new(NULL);
        g_string_printf(name, "%" PRId64, histogram->floors[bin]);
        if (bin + 1 == histogram->bins)
            g_string_append_c(name, '+');
        else if (histogram->floors[bin + 1] > histogram->floors[bin] + 1)
            g_string_append_printf(name, "-%" PRId64, histogram->floors[bin + 1] - 1);
        json_object_set_new(object, name->str, json_integer(histogram->counts[bin]));
    }
    return object;
}

json_t *profile_to_json(const Profile *profile)
{
    json_t *object = json_pack(
        "{s:i, s:b, s:o, s:o, s:o, s:o}", "python_minor", profile->curve.python_minor, "cut_short",
        profile->cut_short, "tuple_lengths", histogram_to_json(&profile->tuple_lengths),
        "tuple_lifetimes", histogram_to_json(&profile->tuple_lifetimes), "list_lengths",
        histogram_to_json(&profile->list_lengths), "caps", cap_curve_to_json(&profile->curve));
    json_object_set_new(object, "tuple_free_lists", cap_curve_lengths_to_json(&profile->curve));
#define COUNT_FIELD(field) json_object_set_new(object, #field, json_integer(profile->field))
    COUNT_FIELD(microseconds);
    COUNT_FIELD(processes);
    COUNT_FIELD(events);
    COUNT_FIELD(tuples);
    COUNT_FIELD(peak_live_tuples);
    COUNT_FIELD(tuple_resizes);
    COUNT_FIELD(lists);
    COUNT_FIELD(longest_list);
    COUNT_FIELD(list_resizes);
    COUNT_FIELD(presized_lists);
    COUNT_FIELD(collections);
    COUNT_FIELD(ownerless_buffers);
    COUNT_FIELD(subclass_instances);
    return object;
}

static void add_to(const Event *event, void *profile)
{
    profile_add(profile, event);
}

json_t *profile_of_trace(const char *path, GError **error)
{
    g_autoptr(Profile) profile = profile_new();
    return trace_read(path, add_to, profile, error) ? profile_to_json(profile) : NULL;
}
