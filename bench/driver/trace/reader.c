#include "trace/format.h"

#include <errno.h>
#include <stdio.h>
#include <zstd.h>

enum { BUFFER_BYTES = 1 << 17, MOST_EVENTS = 2000000000, LAST_MINOR = 99 };

typedef struct {
    FILE *file;
    ZSTD_DCtx *decompressor;
    ZSTD_inBuffer input;
    size_t position, length;
    bool frame_ended;
    int64_t events;
    const char *problem; /* the first */
    Ids containers, buffers;
    uint8_t packed[BUFFER_BYTES];
    uint8_t plain[BUFFER_BYTES];
} Reader;

static bool complain(Reader *reader, const char *problem)
{
    if (!reader->problem)
        reader->problem = problem;
    return false;
}

/* False at the end of the compressed frame, and on a problem. */
static bool refill(Reader *reader)
{
    while (!reader->frame_ended && !reader->problem) {
        if (reader->input.pos == reader->input.size)
            reader->input = (ZSTD_inBuffer){
                reader->packed, fread(reader->packed, 1, BUFFER_BYTES, reader->file), 0};
        ZSTD_outBuffer output = {reader->plain, BUFFER_BYTES, 0};
        size_t wanted = ZSTD_decompressStream(reader->decompressor, &output, &reader->input);
        if (ZSTD_isError(wanted))
            return complain(reader, "is damaged: it fails its checksum or does not decompress");
        reader->frame_ended = wanted == 0;
        reader->position = 0;
        if ((reader->length = output.pos))
            return true;
        if (wanted && reader->input.size == 0)
            complain(reader, "is truncated");
    }
    return false;
}

static uint64_t get_number(Reader *reader)
{
    uint64_t number = 0;
    for (int shift = 0; shift < 63 && (reader->position < reader->length || refill(reader));
         shift += 7) {
        uint8_t byte = reader->plain[reader->position++];
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    return complain(reader, "is damaged: an event is unfinished");
}

static void get_id(Reader *reader, Ids *ids, Role role, uint32_t *id)
{
    if (!role.occupant)
        return;
    uint32_t folded = role.fate == ID_BORN ? 0 : (uint32_t)get_number(reader);
    *id = folded % 2 ? ids->latest - folded / 2 - 1 : ids->latest + folded / 2;
    if (!ids_apply(ids, role, id))
        complain(reader, "is damaged: an event names an object that is not alive");
}

static int read_events(Reader *reader, EventHandler handle, void *context)
{
    Event event = {0};
    int minor = 0;
    for (int64_t count = 0; event.kind != EVENT_END; count++) {
        uint64_t opening = get_number(reader);
        event = (Event){.kind = opening & 15, .size = opening >> 4};
        get_id(reader, &reader->containers, event_shapes[event.kind].container, &event.container);
        get_id(reader, &reader->buffers, event_shapes[event.kind].buffer, &event.buffer);
        bool is_empty_tuple =
            (event.kind == EVENT_TUPLE || event.kind == EVENT_TUPLE_RESIZE) && event.size == 0;
        if (event.kind == EVENT_PYTHON && event.size <= LAST_MINOR)
            minor = (int)event.size;
        if ((count == 0) != (event.kind == EVENT_PYTHON) || is_empty_tuple || !minor)
            complain(reader, "is damaged: an event makes no sense");
        if (++reader->events > MOST_EVENTS)
            complain(reader, "is over the limit of 2,000 million events");
        if (reader->problem || !handle)
            return minor;
        handle(&event, context);
    }
    /* The checksum is verified with the frame's last bytes. */
    if (reader->position < reader->length || refill(reader))
        complain(reader, "is damaged: something follows its end");
    return minor;
}

/* Returns the number of processes. */
static guint32 read_header(Reader *reader)
{
    unsigned char header[sizeof TRACE_MAGIC];
    guint32 processes = GUINT32_TO_LE(1);
    size_t length = fread(header, 1, sizeof header, reader->file);
    int version = length == sizeof header ? header[length - 1] : 0;
    if (length == 0 || memcmp(header, TRACE_MAGIC, MIN(length, sizeof header - 1)) != 0)
        complain(reader, "is not a churnbench trace; make one with `churnbench record`");
    else if (version > TRACE_VERSION)
        complain(reader, "has a newer format than this churnbench reads; upgrade");
    else if (length < sizeof header ||
             (version > 1 && !fread(&processes, sizeof processes, 1, reader->file)))
        complain(reader, "is truncated");
    else if (!version || !processes)
        complain(reader, "is damaged: its header makes no sense");
    return GUINT32_FROM_LE(processes);
}

static int read_process(Reader *reader, EventHandler handle, void *context)
{
    reader->frame_ended = false;
    reader->containers = ids_new();
    reader->buffers = ids_new();
    int minor = read_events(reader, handle, context);
    ids_clear(&reader->containers);
    ids_clear(&reader->buffers);
    return minor;
}

/* With no handler, reads as far as the version. Returns that, or 0. */
static int read_file(const char *path, EventHandler handle, void *context, GError **error)
{
    g_autofree Reader *reader = g_new0(Reader, 1);
    if (!(reader->file = fopen(path, "re")))
        return BAD_INPUT(error, "cannot read '%s': %s", path, g_strerror(errno));
    reader->decompressor = ZSTD_createDCtx();
    int minor = 0;
    for (guint32 left = read_header(reader); left && !reader->problem && (handle || !minor); left--)
        minor = read_process(reader, handle, context);
    if (handle && (reader->input.pos < reader->input.size || fgetc(reader->file) != EOF))
        complain(reader, "is damaged: something follows its end");
    fclose(reader->file);
    ZSTD_freeDCtx(reader->decompressor);
    return reader->problem ? BAD_INPUT(error, "'%s' %s", path, reader->problem) : minor;
}

bool trace_read(const char *path, EventHandler handle, void *context, GError **error)
{
    return read_file(path, handle, context, error);
}

int trace_python_minor(const char *path, GError **error)
{
    return read_file(path, NULL, NULL, error);
}
