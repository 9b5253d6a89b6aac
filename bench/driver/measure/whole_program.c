#include "measure/whole_program.h"

#include "common/progress.h"
#include "common/text.h"
#include "measure/core_claim.h"
#include "measure/turn_order.h"

#include <math.h>
#include <sys/mman.h>

static bool run_once(Program *program, char **command, int cap, GError **error)
{
    int log = memfd_create("log", MFD_CLOEXEC);
    program->channel->cap = cap;
    bool ran = program_start(program, command, log, error) && program_ended(program, true);
    g_autofree char *last_words = command_last_words(log);
    close(log);
    if (ran && program->wait_status) {
        g_autofree char *end = command_describe_end(program->wait_status);
        return BROKEN(error, "the program %s%s%s", end, *last_words ? ": " : "", last_words);
    }
    return ran && (program->channel->started ||
                   BROKEN(error, "the interpreter did not load churnbench's module"));
}

bool prove_caps(Program *program, GArray *caps, GError **error)
{
    program->channel->proving = 1;
    for (guint i = 0; i < caps->len; i++) {
        g_autoptr(GError) problem = NULL;
        if (!run_once(program, (char *[]){program->command[0], "-c", "", NULL},
                      g_array_index(caps, int, i), &problem))
            return BAD_INPUT(error, "cannot change the cap in Python %s: %s",
                             program->python->version, problem->message);
    }
    program->channel->proving = 0;
    return true;
}

static void add_rows(Comparison *comparison, const Program *program, GArray *caps)
{
    for (guint i = 0; i <= caps->len; i++) {
        g_autofree char *name =
            g_strdup_printf("maxfreelist=%d", g_array_index(caps, int, i % caps->len));
        Row *row = comparison_add_row(comparison, name, i < caps->len ? name : "control");
        row->is_control = i == caps->len;
        json_object_set_new(row->setup, "library_version", json_string(program->python->version));
    }
}

static void time_once(Program *program, Row *row, int cap)
{
    g_autoptr(GError) error = NULL;
    if (!run_once(program, program->command, cap, &error)) {
        row_fail(row, error->message);
        return;
    }
    double ns = 1e9 * program->cpu_seconds;
    g_array_append_val(row->ns_per_op, ns);
    g_array_append_val(row->cpu_ns_per_op, ns);
    double *mean = &row->metrics[METRIC_COLLECTIONS];
    double collections = (double)program->channel->collections;
    *mean = isnan(*mean) ? collections : *mean + (collections - *mean) / row->ns_per_op->len;
}

Comparison *measure_program(Program *program, GArray *caps, double seconds)
{
    Comparison *comparison = comparison_new();
    comparison->workload = text_shell_command(program->command);
    g_strdelimit(comparison->workload, "\t\r\n", ' ');
    add_rows(comparison, program, caps);
    g_auto(CoreClaim) claim = core_claim();
    comparison->core = claim.core;

    /* A first run fills the file cache and writes .pyc files, and shows how long one takes. */
    g_autoptr(GError) error = NULL;
    guint count = comparison->rows->len;
    if (!run_once(program, program->command, g_array_index(caps, int, 0), &error)) {
        for (guint i = 0; i < count; i++)
            row_fail(row_at(comparison, i), error->message);
        return comparison;
    }
    guint rounds = (guint)fmax(FEWEST_PROGRAM_ROUNDS, ceil(seconds / program->wall_seconds));
    note("%u rounds of %u runs will take about %.0f s.", rounds, count,
         rounds * count * program->wall_seconds);

    progress_begin("Running", rounds);
    g_autofree guint *order = g_new0(guint, count);
    for (guint round = 0; round < rounds; round++) {
        progress_step(round > 0, comparison->workload);
        next_turn_order(order, count, round);
        for (guint i = 0; i < count; i++)
            if (!row_at(comparison, order[i])->failure)
                time_once(program, row_at(comparison, order[i]),
                          g_array_index(caps, int, order[i] % caps->len));
        g_array_append_vals(comparison->ops, &(double){1}, 1);
    }
    progress_end();
    return comparison;
}
