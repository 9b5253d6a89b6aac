#include "cli/cli.h"

#include "common/progress.h"
#include "common/text.h"
#include "measure/whole_program.h"
#include "plan/study.h"
#include "store/folder.h"

enum { OLDEST_MINOR = 10, NEWEST_MINOR = 14 };

static GArray *parse_caps(char **sweeps, GError **error)
{
    g_autoptr(Phrase) sweep =
        sweeps && !sweeps[1] ? phrase_parse_sweep(sweeps[0], NULL, NULL) : NULL;
    if (!sweep || !g_str_equal(sweep->head, "maxfreelist") ||
        sweep->settings->len > MOST_VARIANTS) {
        (void)BAD_INPUT(error,
                        "verify needs one --sweep, of up to %d values of maxfreelist, such as "
                        "maxfreelist=2000,16,0",
                        MOST_VARIANTS);
        return NULL;
    }
    g_autoptr(GArray) caps = g_array_new(FALSE, FALSE, sizeof(int));
    for (guint i = 0; i < sweep->settings->len; i++) {
        int64_t cap = 0;
        if (!text_to_integer("a real interpreter's cap can only be lowered, so maxfreelist",
                             phrase_setting(sweep, i)->value, 0, BUILT_IN_CAP, &cap, error))
            return NULL;
        for (guint earlier = 0; earlier < i; earlier++)
            if (g_array_index(caps, int, earlier) == cap &&
                !BAD_INPUT(error, "maxfreelist=%d is named twice; a control is added anyway",
                           (int)cap))
                return NULL;
        g_array_append_vals(caps, &(int){(int)cap}, 1);
    }
    return g_steal_pointer(&caps);
}

static bool verify(const Command *command, char **words, GError **error)
{
    g_auto(MeasureOptions) options = {0};
    g_auto(GStrv) operands = NULL;
    g_auto(GStrv) sweeps = NULL;
    const GOptionEntry entries[] = {
        LIST_OPTION("sweep", &sweeps, "maxfreelist=V1,V2,...",
                    "The caps to try; the first is the baseline"),
        TEXT_OPTION("time", &options.time, "SECONDS",
                    "Running time for each cap (0.2, but 12 runs at least)"),
        OUT_OPTION(options),
        {0}};
    g_auto(Session) session = session_new(DEFAULT_SECONDS);
    if (!parse_options(command, words, entries, 1, G_MAXUINT, &operands, error) ||
        !measure_options_apply(&options, &session, error))
        return false;
    g_autoptr(GArray) caps = parse_caps(sweeps, error);
    g_autoptr(Program) program =
        caps ? program_new(operands, "cap.c", OLDEST_MINOR, NEWEST_MINOR, error) : NULL;
    g_autofree char *folder =
        program && prove_caps(program, caps, error) ? folder_create(options.out, error) : NULL;
    if (!folder)
        return false;
    note("This will run the program many times, %u or more, with no input and its output "
         "discarded. Whatever else it does, it will do each time.",
         FEWEST_PROGRAM_ROUNDS * (caps->len + 1) + 1);

    g_autoptr(Results) results = results_new();
    json_t *header = run_header_new(command, words, &session, NULL, 1);
    json_array_append_new(results->runs, header);
    Comparison *comparison = measure_program(program, caps, session.seconds);
    comparison_place(comparison, header, 0, "verify", "The whole program in the real interpreter");
    comparison->chart = g_strdup("intervals");
    g_ptr_array_add(results->comparisons, comparison);
    /* Advice on a longer --time must start from the time that was really spent. */
    double spent = row_ns_per_op(comparison, 0) * comparison->ops->len / 1e9;
    if (spent > session.seconds)
        json_object_set_new(header, "time", json_real(spent));
    Verdict control = row_verdict(comparison, caps->len);
    if (control == VERDICT_FASTER || control == VERDICT_SLOWER)
        note("The control differs from the baseline that it repeats, so do not trust this run: the "
             "machine was disturbed.");
    return present_results(results, folder, error) && check_no_row_failed(results, error);
}

const Command verify_command = {
    "verify", "--sweep maxfreelist=... -- PYTHON ARGS...",
    "Change the cap in the real interpreter and time the whole program.",
    "  churnbench verify --sweep maxfreelist=2000,16,0 --time 10 -- python3 app.py\n", verify};
