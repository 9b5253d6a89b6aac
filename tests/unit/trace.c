/* The trace format, the decoder, and a seeded round of fuzzing. FUZZ_ROUNDS makes it longer. */
#include "unit.h"

#include "trace/decode.h"
#include "trace/profile.h"
#include "workloads/replay_steps.h"

#include <glib/gstdio.h>
#include <zstd.h>

static char *path;

/* The processes all do the same, and at the same time. */
static void write_trace(const Event *events, size_t count, size_t processes)
{
    g_unlink(path);
    g_autoptr(TraceWriter) writer = trace_writer_new(path, NULL);
    g_autofree TracePart **parts = g_new(TracePart *, processes);
    for (size_t i = 0; i < processes; i++)
        parts[i] = trace_part_open(writer, 11);
    for (size_t i = 0; i < count * processes; i++) {
        Event event = events[i / processes];
        trace_write(parts[i % processes], &event);
    }
    for (size_t i = 0; i < processes; i++)
        trace_part_close(parts[i], 0.001);
    assert_non_null(trace_writer_finish(writer, false, NULL));
}

/* A list grown by appends to 10, as 3.11 does it, and three tuples of which one survives. */
static void write_sample(size_t processes)
{
    Event events[] = {{EVENT_LIST},
                      {EVENT_BUFFER_GROWN, .size = 4},
                      {EVENT_TUPLE, .size = 3},
                      {EVENT_BUFFER_RESIZE, .size = 8},
                      {EVENT_TUPLE_DEATH, 1},
                      {EVENT_BUFFER_RESIZE, .size = 16},
                      {EVENT_TUPLE, .size = 3},
                      {EVENT_TUPLE_DEATH, 1},
                      {EVENT_COLLECTION},
                      {EVENT_TUPLE, .size = 3},
                      {EVENT_TUPLE_RESIZE, 1, .size = 300},
                      {EVENT_LIST_OWNS},
                      {EVENT_LIST_DEATH, .size = 10},
                      {EVENT_BUFFER_FREE}};
    write_trace(events, G_N_ELEMENTS(events), processes);
}

static GArray *read_steps(const DecodedTrace *decoded, ReplayHeader *header)
{
    rewind(decoded->steps);
    assert_int_equal(pread(fileno(decoded->steps), header, sizeof *header, 0), sizeof *header);
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(ReplayStep));
    g_array_set_size(steps, (guint)header->steps);
    size_t bytes = steps->len * sizeof(ReplayStep);
    assert_int_equal(pread(fileno(decoded->steps), steps->data, bytes, sizeof *header), bytes);
    ReplayStep spare; /* the replay reads one step ahead */
    assert_int_equal(
        pread(fileno(decoded->steps), &spare, sizeof spare, (off_t)(sizeof *header + bytes)),
        sizeof spare);
    return steps;
}

TEST(capacities_decode_into_the_appends_behind_them)
{
    write_sample(1);
    const struct {
        uint32_t place;
        StepKind kind;
        int64_t count;
    } expected[] = {{0, STEP_LIST, 0},   {0, STEP_APPEND, 1},         {1, STEP_TUPLE, 3},
                    {0, STEP_APPEND, 4}, {1, STEP_DROP, 0},           {0, STEP_APPEND, 4},
                    {1, STEP_TUPLE, 3},  {1, STEP_DROP, 0},           {0, STEP_COLLECT, 0},
                    {1, STEP_TUPLE, 3},  {1, STEP_TUPLE_RESIZE, 300}, {0, STEP_APPEND, 1},
                    {0, STEP_DROP, 0},   {1, STEP_DROP, 0},           {0, STEP_COLLECT, 0}};
    g_autoptr(DecodedTrace) decoded = trace_decode(path, NULL);
    ReplayHeader header;
    g_autoptr(GArray) steps = read_steps(decoded, &header);
    assert_int_equal(steps->len, G_N_ELEMENTS(expected));
    for (guint i = 0; i < steps->len; i++) {
        ReplayStep step = g_array_index(steps, ReplayStep, i);
        assert_int_equal(step.place, expected[i].place);
        assert_int_equal(step_kind(step.action), expected[i].kind);
        assert_int_equal(step_count(step.action), expected[i].count);
    }
}

TEST(each_miss_is_put_down_to_its_cause)
{
    write_sample(1);
    g_autoptr(DecodedTrace) decoded = trace_decode(path, NULL);
    const char *const fields[] = {
        "cap", "hits", "first_use_misses", "cap_misses", "collection_misses", "retained_bytes"};
    const int expected[2][6] = {{0, 0, 1, 1, 1, 0}, {1, 1, 1, 0, 1, 64}};
    for (size_t cap = 0; cap < 2; cap++)
        for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
            assert_int_equal(
                json_integer_value(json_object_get(
                    json_array_get(json_object_get(decoded->profile, "caps"), cap), fields[i])),
                expected[cap][i]);
}

static void save(const char *bytes, size_t length)
{
    g_unlink(path); /* GLib 2.74 would write over the old file without truncating it */

    assert_true(g_file_set_contents_full(path, bytes, (gssize)length, G_FILE_SET_CONTENTS_NONE,
                                         0666, NULL));
}

TEST(a_trace_cut_anywhere_is_refused_as_bad_input)
{
    write_sample(2);
    g_autofree char *whole = NULL;
    gsize length = 0;
    g_file_get_contents(path, &whole, &length, NULL);
    for (size_t kept = 0; kept < length; kept++) {
        save(whole, kept);
        g_autoptr(GError) error = NULL;
        assert_null(trace_decode(path, &error));
        assert_int_equal(error_status(error), EXIT_BAD_INPUT);
    }
}

/* What the replay workload relies on, since it checks nothing itself. */
static void assert_replayable(const DecodedTrace *decoded)
{
    ReplayHeader header;
    g_autoptr(GArray) steps = read_steps(decoded, &header);
    g_autofree Occupant *places = g_new0(Occupant, (size_t)header.places);
    for (guint i = 0; i < steps->len; i++) {
        ReplayStep step = g_array_index(steps, ReplayStep, i);
        assert_true(step.place < header.places);
        StepKind kind = step_kind(step.action);
        Occupant *place = &places[step.place];
        if (kind == STEP_TUPLE || kind == STEP_LIST || kind == STEP_LIST_AFRESH) {
            assert_int_equal(*place, UNUSED_ID);
            *place = kind == STEP_TUPLE ? LIVE_TUPLE : LIVE_LIST;
        } else if (kind == STEP_DROP) {
            assert_int_not_equal(*place, UNUSED_ID);
            *place = UNUSED_ID;
        } else if (kind != STEP_COLLECT) {
            assert_int_equal(*place, kind == STEP_TUPLE_RESIZE ? LIVE_TUPLE : LIVE_LIST);
        }
        assert_true(kind > STEP_TUPLE_RESIZE || step_count(step.action) > 0);
    }
    for (int64_t i = 0; i < header.places; i++)
        assert_int_equal(places[i], UNUSED_ID);
}

TEST(each_process_starts_with_empty_free_lists_and_leaves_nothing_alive)
{
    write_sample(3);
    g_autoptr(DecodedTrace) decoded = trace_decode(path, NULL);
    assert_replayable(decoded);
    assert_int_equal(trace_python_minor(path, NULL), 11);
    assert_int_equal(number_at(decoded->profile, "processes"), 3);
    assert_int_equal(number_at(decoded->profile, "tuples"), 9);
    assert_int_equal(number_at(decoded->profile, "peak_live_tuples"), 1);
    const json_t *cap_1 = json_array_get(json_object_get(decoded->profile, "caps"), 1);
    assert_int_equal(number_at(cap_1, "hits"), 3);
    assert_int_equal(number_at(cap_1, "first_use_misses"), 3);
}

static void mutate(GRand *random, char *bytes, size_t length)
{
    for (int changes = g_rand_int_range(random, 1, 4); changes > 0; changes--) {
        int at = g_rand_int_range(random, 0, (int)length);
        bytes[at] = (char)(g_rand_boolean(random) ? bytes[at] ^ 1 << g_rand_int_range(random, 0, 8)
                                                  : g_rand_int_range(random, 0, 256));
    }
}

/* Odd rounds change the events and compress them afresh, to get past the checksum. */
TEST(a_mutated_trace_is_refused_or_can_be_replayed_safely)
{
    write_sample(1);
    g_autofree char *whole = NULL;
    gsize length = 0;
    g_file_get_contents(path, &whole, &length, NULL);
    char events[200];
    size_t event_bytes = ZSTD_decompress(events, sizeof events, whole + TRACE_HEADER_BYTES,
                                         length - TRACE_HEADER_BYTES);
    assert_false(ZSTD_isError(event_bytes));

    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int64_t rounds =
        g_getenv("FUZZ_ROUNDS") ? g_ascii_strtoll(g_getenv("FUZZ_ROUNDS"), NULL, 10) : 3000;
    int64_t accepted = 0;
    for (int64_t round = 0; round < rounds; round++) {
        char file[500];
        size_t size = length;
        memcpy(file, whole, length);
        if (round % 2) {
            g_autofree char *changed = g_memdup2(events, event_bytes);
            mutate(random, changed, event_bytes);
            size = TRACE_HEADER_BYTES + ZSTD_compress(file + TRACE_HEADER_BYTES,
                                                      sizeof file - TRACE_HEADER_BYTES, changed,
                                                      event_bytes, 1);
        } else {
            mutate(random, file, size);
        }
        save(file, size);
        g_autoptr(GError) error = NULL;
        g_autoptr(DecodedTrace) decoded = trace_decode(path, &error);
        accepted += decoded != NULL;
        if (decoded)
            assert_replayable(decoded);
        else
            assert_int_equal(error_status(error), EXIT_BAD_INPUT);
    }
    assert_in_range(accepted, rounds / 100, rounds / 2);
}

int main(void)
{
    close(g_file_open_tmp("churnbench-XXXXXX.trace", &path, NULL));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(capacities_decode_into_the_appends_behind_them),
        cmocka_unit_test(each_miss_is_put_down_to_its_cause),
        cmocka_unit_test(a_trace_cut_anywhere_is_refused_as_bad_input),
        cmocka_unit_test(each_process_starts_with_empty_free_lists_and_leaves_nothing_alive),
        cmocka_unit_test(a_mutated_trace_is_refused_or_can_be_replayed_safely),
    };
    int failures = cmocka_run_group_tests_name("trace", tests, NULL, NULL);
    g_unlink(path);
    return failures;
}
