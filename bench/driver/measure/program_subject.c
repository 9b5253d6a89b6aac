#include "measure/program_subject.h"

#include "build/fingerprint.h"
#include "common/progress.h"
#include "common/text.h"
#include "program/program.h"

#include <fcntl.h>
#include <sys/mman.h>

enum { OLDEST_MINOR = 10, NEWEST_MINOR = 14, BUILT_IN_CAP = 2000, FEWEST_RUNS = 12 };

typedef struct {
    Subject subject;
    Program *program;
} ProgramSubject;

static bool run_once(Program *program, char **command, GError **error)
{
    int log = memfd_create("log", MFD_CLOEXEC);
    bool ran = program_start(program, command, log, error) && program_ended(program, true);
    char tail[4096] = "";
    ran &= pread(log, tail, sizeof tail - 1, MAX(0, lseek(log, 0, SEEK_END) - 4095)) >= 0;
    close(log);
    g_autofree char *last_words = command_last_words(tail);
    g_autofree char *end = command_describe_end(program->wait_status);
    if (ran && program->wait_status)
        return BROKEN(error, "the program %s%s%s", end, *last_words ? ": " : "", last_words);
    return ran && (program->channel->started ||
                   BROKEN(error, "the interpreter did not load churnbench's module"));
}

static Program *program_for(const Variant *variant, const Workload *workload, GError **error)
{
    int64_t cap = 0;
    const char *wanted = variant_setting(variant, "maxfreelist");
    if (!wanted || json_object_size(variant->spec->settings) > 1)
        return REFUSED(error,
                       "verify needs one --sweep of maxfreelist, such as maxfreelist=2000,16,0");
    Program *program =
        text_to_integer("a real interpreter's cap can only be lowered, so maxfreelist", wanted, 0,
                        BUILT_IN_CAP, &cap, error)
            ? program_new(workload->command, "cap.c", OLDEST_MINOR, NEWEST_MINOR, error)
            : NULL;
    if (program)
        program->channel->cap = (int)cap;
    return program;
}

char *program_admit(const Variant *variant, const Workload *workload, GError **error)
{
    g_autoptr(Program) program = program_for(variant, workload, error);
    g_autoptr(GError) problem = NULL;
    if (!program)
        return NULL;
    program->channel->proving = 1;
    if (!run_once(program, (char *[]){workload->command[0], "-c", "", NULL}, &problem))
        return REFUSED(error, "cannot change the cap in Python %s: %s", program->python->version,
                       problem->message);
    g_autoptr(Words) inputs = words_new();
    WORDS_ADD(inputs, program->python->executable);
    words_add_all(inputs, (const char *const *)workload->command);
    return fingerprint_words(inputs);
}

static void start(Subject *subject, int layout, uint64_t seed)
{
    (void)subject, (void)layout, (void)seed;
}

static bool turn(Subject *subject, const Work *work, int64_t number, Sample *sample)
{
    (void)work, (void)number;
    Program *program = ((ProgramSubject *)subject)->program;
    g_autoptr(GError) error = NULL;
    if (!run_once(program, program->command, &error))
        row_fail(subject->row, error->message);
    row_count(subject->row, "collections", (double)program->channel->collections, 1);
    sample->ns = sample->cpu_ns = sample->steady_ns = 1e9 * program->cpu_seconds;
    return false;
}

static void stop(Subject *subject)
{
    (void)subject;
}

static void release(Subject *subject)
{
    program_free(((ProgramSubject *)subject)->program);
    g_free(subject);
}

Subjects *program_subjects(Comparison *comparison, const Variants *variants,
                           const Workload *workload, Limits limits, Shape *shape)
{
    (void)limits;
    note("This will run the program many times, with no input and its output discarded. Whatever "
         "else it does, it will do each time.");
    rows_add(comparison->rows, row_new(variants->at[0]->text, "control"))->is_control = true;
    Subjects *subjects = subjects_new();
    for (guint i = 0; i < comparison->rows->len; i++) {
        Program *program = program_for(variants->at[i % variants->len], workload, NULL);
        set_text(row_at(comparison, i)->setup, "library_version", program->python->version);
        Subject subject = {row_at(comparison, i), NULL, NULL, start, turn, stop, release};
        subjects_add(subjects, BOXED((ProgramSubject){subject, program}));
    }
    Program *first = ((ProgramSubject *)subjects->at[0])->program;
    run_once(first, first->command, NULL);
    *shape =
        (Shape){.cycle_ops = 1, .run_ns = 1e9 * first->wall_seconds, .fewest_rounds = FEWEST_RUNS};
    return subjects;
}
