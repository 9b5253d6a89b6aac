#include "trace/format.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <zstd.h>

enum { BUFFER_BYTES = 1 << 17, LONGEST_EVENT_BYTES = 32, COMPRESSION_LEVEL = 3 };

struct TraceWriter {
    char *path;
    char *temporary;
    FILE *file;
    int problem; /* the first errno */
    guint32 parts;
};

struct TracePart {
    TraceWriter *writer;
    FILE *file;
    ZSTD_CCtx *compressor;
    Ids containers, buffers;
    size_t used;
    uint8_t plain[BUFFER_BYTES];
};

static bool check_replaceable(const char *path, GError **error)
{
    GStatBuf old;
    if (g_stat(path, &old) != 0)
        return true;
    char start[sizeof TRACE_MAGIC] = "";
    FILE *file = S_ISREG(old.st_mode) ? fopen(path, "re") : NULL;
    bool replaceable =
        file && (!fgets(start, sizeof start, file) || g_str_equal(start, TRACE_MAGIC));
    if (file)
        fclose(file);
    return replaceable ||
           BAD_INPUT(error, "'%s' is not a trace, so it will not be replaced; name another", path);
}

TraceWriter *trace_writer_new(const char *path, GError **error)
{
    if (!check_replaceable(path, error))
        return NULL;
    g_autofree char *temporary = g_strconcat(path, ".XXXXXX", NULL);
    int descriptor = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        (void)BAD_INPUT(error, "cannot write '%s': %s", path, g_strerror(errno));
        return NULL;
    }
    TraceWriter *writer = g_new0(TraceWriter, 1);
    writer->path = g_strdup(path);
    writer->temporary = g_steal_pointer(&temporary);
    writer->file = fdopen(descriptor, "w");
    fseek(writer->file, TRACE_HEADER_BYTES, SEEK_SET);
    return writer;
}

static void keep_errno(TraceWriter *writer, bool succeeded)
{
    if (!succeeded && !writer->problem)
        writer->problem = errno;
}

static void compress(TracePart *part, ZSTD_EndDirective directive)
{
    uint8_t packed[BUFFER_BYTES];
    ZSTD_inBuffer input = {part->plain, part->used, 0};
    size_t unflushed = 0;
    do {
        ZSTD_outBuffer output = {packed, sizeof packed, 0};
        unflushed = ZSTD_compressStream2(part->compressor, &output, &input, directive);
        keep_errno(part->writer, !ZSTD_isError(unflushed) && part->file &&
                                     fwrite(packed, 1, output.pos, part->file) == output.pos);
    } while (!part->writer->problem &&
             (input.pos < input.size || (directive == ZSTD_e_end && unflushed)));
    part->used = 0;
}

static void put_number(TracePart *part, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        part->plain[part->used++] = (uint8_t)(number | 0x80);
    part->plain[part->used++] = (uint8_t)number;
}

static void put_id(TracePart *part, Ids *ids, Role role, uint32_t *id)
{
    if (!role.occupant)
        return;
    int64_t step = (int64_t)*id - ids->latest;
    if (role.fate != ID_BORN)
        put_number(part, (uint64_t)(step < 0 ? -2 * step - 1 : 2 * step));
    if (!ids_apply(ids, role, id))
        part->writer->problem = EOVERFLOW;
}

void trace_write(TracePart *part, Event *event)
{
    if (part->used > BUFFER_BYTES - LONGEST_EVENT_BYTES)
        compress(part, ZSTD_e_continue);
    const EventShape *shape = &event_shapes[event->kind];
    put_number(part, event->kind | (shape->has_size ? event->size << 4 : 0));
    put_id(part, &part->containers, shape->container, &event->container);
    put_id(part, &part->buffers, shape->buffer, &event->buffer);
}

TracePart *trace_part_open(TraceWriter *writer, int python_minor)
{
    TracePart *part = g_new0(TracePart, 1);
    part->writer = writer;
    keep_errno(writer, (part->file = tmpfile()));
    part->compressor = ZSTD_createCCtx();
    part->containers = ids_new();
    part->buffers = ids_new();
    ZSTD_CCtx_setParameter(part->compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(part->compressor, ZSTD_c_checksumFlag, 1);
    trace_write(part, &(Event){EVENT_PYTHON, .size = (uint64_t)python_minor});
    return part;
}

void trace_part_close(TracePart *part, double cpu_seconds)
{
    TraceWriter *writer = part->writer;
    trace_write(part, &(Event){EVENT_END, .size = (uint64_t)(cpu_seconds * 1e6)});
    compress(part, ZSTD_e_end);
    if (part->file) {
        keep_errno(writer, fseek(part->file, 0, SEEK_SET) == 0);
        for (size_t bytes; (bytes = fread(part->plain, 1, BUFFER_BYTES, part->file));)
            keep_errno(writer, fwrite(part->plain, 1, bytes, writer->file) == bytes);
        fclose(part->file);
    }
    writer->parts++;
    ZSTD_freeCCtx(part->compressor);
    ids_clear(&part->containers);
    ids_clear(&part->buffers);
    g_free(part);
}

const char *trace_writer_finish(TraceWriter *writer, bool spare_old, GError **error)
{
    if (spare_old && g_file_test(writer->path, G_FILE_TEST_EXISTS)) {
        g_autofree char *spared = writer->path;
        writer->path = g_strconcat(spared, ".failed", NULL);
    }
    /* Again, since the program may have made the file. */
    if (!check_replaceable(writer->path, error))
        return NULL;
    keep_errno(writer, fseek(writer->file, 0, SEEK_SET) == 0);
    fprintf(writer->file, TRACE_MAGIC "%c", TRACE_VERSION);
    fwrite(&(guint32){GUINT32_TO_LE(writer->parts)}, sizeof writer->parts, 1, writer->file);
    keep_errno(writer, fclose(g_steal_pointer(&writer->file)) == 0);
    keep_errno(writer, writer->problem || g_rename(writer->temporary, writer->path) == 0);
    if (writer->problem)
        (void)BROKEN(error, "cannot write '%s': %s", writer->path, g_strerror(writer->problem));
    return writer->problem ? NULL : writer->path;
}

void trace_writer_free(TraceWriter *writer)
{
    if (writer->file)
        fclose(writer->file);
    g_unlink(writer->temporary);
    g_free(writer->temporary);
    g_free(writer->path);
    g_free(writer);
}
