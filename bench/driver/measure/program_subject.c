#include "measure/program_subject.h"

#include "common/progress.h"
#include "common/text.h"
#include "measure/engine.h"
#include "program/ingredients.h"
#include "program/manner.h"
#include "program/turn_length.h"

#include <math.h>
#include <sys/wait.h>

enum { FEWEST_RUNS = 12 };
static const double NOTABLE_SLOWING = 1.25;

/* Processor time so far. */
typedef struct {
    double seconds;
    int runs;
} Total;

typedef struct {
    Subject subject;
    const Subjects *all;
    Side *side;      /* NULL if its row failed first */
    int wait_status; /* that every run must end with */
    double tree_bytes;
    Manner manner;
    cpu_set_t cores;
    Launch *launch;
    double turn_seconds;
    Total alone, in_turns;
    double pilot_seconds; /* in the shortest turns */
} ProgramSubject;

char *program_admit(const Variant *variant, const Workload *workload, GError **error)
{
    char *fingerprint = ingredients_admit(variant, workload->command, error);
    if (!fingerprint && *variant->text)
        g_prefix_error(error, "%s: ", variant->text);
    return fingerprint;
}

static void fail_for_ending(Row *row, int wait_status, const char *last_words, const int *expected)
{
    g_autofree char *end = command_describe_end(wait_status);
    g_autoptr(GString) reason = g_string_new(NULL);
    g_string_printf(reason, "the program %s", end);
    if (expected)
        g_string_append_printf(reason, ", where the baseline's first run gave status %d",
                               WEXITSTATUS(*expected));
    if (*last_words)
        g_string_append_printf(reason, ": %s", last_words);
    row_fail(row, reason->str);
}

static void prepare(Subject *subject, int layout)
{
    g_free(interpreter_link(((ProgramSubject *)subject)->side->interpreter, (guint32)layout, NULL));
}

/* NAN before the first run. */
static double mean_of(Total total)
{
    return total.seconds / total.runs;
}

static double turn_seconds(const ProgramSubject *self)
{
    g_autofree double *players = g_new(double, self->all->len);
    size_t count = 0;
    double pilots = 0, alone = 0;
    FOR_EACH (subject, self->all) {
        const ProgramSubject *player = (ProgramSubject *)subject;
        if (subject_plays(subject)) {
            players[count++] = mean_of(player->in_turns);
            pilots += player->pilot_seconds;
            alone += mean_of(player->alone);
        }
    }
    return turn_length_seconds(mean_of(self->in_turns), players, count, pilots / alone);
}

static void start(Subject *subject, int layout, uint64_t seed)
{
    ProgramSubject *self = (ProgramSubject *)subject;
    g_autoptr(GError) error = NULL;
    Conditions conditions = {(guint32)(seed % G_MAXUINT32) + 1, self->manner.fixes_addresses,
                             .cores = self->manner.uses_cores ? &self->cores : NULL};
    self->turn_seconds = turn_seconds(self);
    if (!(self->launch = side_launch(self->side, layout, conditions, &error)))
        row_fail(subject->row, error->message);
}

static void check_run(ProgramSubject *self)
{
    Row *row = self->subject.row;
    const Launch *launch = self->launch;
    const Outcome *outcome = &self->side->program->channel->outcome;
    g_autofree char *last_words = launch_last_words(launch);
    if (outcome->has_problem)
        row_fail(row, outcome->problem);
    if (launch->ending.wait_status != self->wait_status)
        fail_for_ending(row, launch->ending.wait_status, last_words, &self->wait_status);
}

static Sample account_for_run(const ProgramSubject *self)
{
    Row *row = self->subject.row;
    const Launch *launch = self->launch;
    const struct rusage *usage = &launch->ending.usage;
    double cpu_ns = 1e9 * launch_cpu_seconds(launch);
    double wall_ns = 1e9 * launch->wall_seconds;
    row_count(row, "cpu_ns", cpu_ns, 1);
    row_count(row, "wall_ns", wall_ns, 1);
    double peak_bytes = fmax(launch_peak_bytes(launch), self->tree_bytes);
    row_count(row, PEAK_RSS, peak_bytes, 1);
    row_count(row, "page_faults_per_op", (double)(usage->ru_minflt + usage->ru_majflt), 1);
    double ns = self->manner.by_wall_time ? wall_ns : cpu_ns;
    return (Sample){ns, cpu_ns, ns, peak_bytes};
}

static bool turn(Subject *subject, const Work *work, int64_t number, Sample *sample)
{
    (void)number;
    ProgramSubject *self = (ProgramSubject *)subject;
    g_autoptr(GError) error = NULL;
    bool is_whole_run = !self->manner.takes_turns || work->is_alone;
    if (!launch_run(self->launch, is_whole_run ? INFINITY : self->turn_seconds, &error)) {
        row_fail(subject->row, error->message);
        g_clear_pointer(&self->launch, launch_free); /* or it would run on beside the others */
        return false;
    }
    if (!self->launch->has_ended) {
        launch_pause(self->launch);
        return true;
    }
    check_run(self);
    double seconds = launch_cpu_seconds(self->launch);
    if (work->is_trial)
        self->pilot_seconds = seconds;
    else
        *sample = account_for_run(self);
    Total *total = is_whole_run ? &self->alone : &self->in_turns;
    *total = (Total){total->seconds + seconds, total->runs + 1};
    return false;
}

static void stop(Subject *subject)
{
    g_clear_pointer(&((ProgramSubject *)subject)->launch, launch_free);
}

static void release(Subject *subject)
{
    g_clear_pointer(&((ProgramSubject *)subject)->side, side_free);
    g_free(subject);
}

/* A linter's or a test runner's status is its answer. One that comes with a complaint, or a crash,
 * is a failure; and so is any that is not the baseline's. */
static void judge_ending(Row *row, const Trial *trial, const Trial *baseline)
{
    int status = trial->wait_status;
    if (WIFSIGNALED(status) || (status && *trial->last_words))
        fail_for_ending(row, status, trial->last_words, NULL);
    else if (baseline && status != baseline->wait_status)
        fail_for_ending(row, status, trial->last_words, &baseline->wait_status);
}

/* The very first run may read from disk and write bytecode, so it shows nothing typical. */
static Trial *typical_trial(ProgramSubject *self, const Trial *baseline, GError **error)
{
    Trial *trial = side_trial(self->side, error);
    if (trial)
        judge_ending(self->subject.row, trial, baseline);
    if (trial && !self->subject.row->failure && (!baseline || trial->waits)) {
        g_autoptr(Trial) first = trial;
        if ((trial = side_trial(self->side, error)))
            judge_ending(self->subject.row, trial, first);
    }
    return trial;
}

static void try_out(ProgramSubject *self, const Variant *variant, const Variants *all,
                    const Workload *workload, Limits limits, Trials *trials)
{
    Row *row = self->subject.row;
    g_autoptr(GError) error = NULL;
    self->side = side_new(variant, all, workload->command, limits, &error);
    g_autoptr(Trial) trial =
        self->side ? typical_trial(self, trials->len ? trials->at[0] : NULL, &error) : NULL;
    if (!trial)
        row_fail(row, error->message);
    if (!trial || row->failure)
        return;
    self->wait_status = trial->wait_status;
    self->tree_bytes = trial->tree_bytes;
    self->alone = (Total){trial->cpu_seconds, 1};
    row_set_metric(row, PEAK_RSS, trial->peak_bytes); /* these two, until there are rounds */
    row_set_metric(row, "wall_ns", 1e9 * trial->seconds);
    row_set_metric(row, "collections", trial->collections);
    json_object_update_new(row->setup, side_describe(self->side));
    if (self->side->interpreter) {
        self->subject.code = interpreter_fingerprint(self->side->interpreter);
        self->subject.prepare = prepare;
    }
    trials_add(trials, g_steal_pointer(&trial));
}

static char *remark_on(const Variants *variants, const Trials *trials, const Manner *manner)
{
    g_autoptr(Words) sentences = words_new();
    WORDS_ADD(sentences, manner->why);
    if (trials->at[0]->wait_status)
        words_add_printf(sentences, "Every run exited with status %d.",
                         WEXITSTATUS(trials->at[0]->wait_status));
    if (sides_are_separate_builds(variants))
        WORDS_ADD(sentences,
                  "These are separate builds, each in one link layout. A layout alone can be "
                  "worth about 1%, and the intervals do not cover that.");
    return sentences->len ? g_strjoinv(" ", words_vector(sentences)) : NULL;
}

Subjects *program_subjects(Comparison *comparison, const Variants *variants,
                           const Workload *workload, Limits limits, Shape *shape)
{
    static bool has_warned;
    if (!has_warned)
        note("This will run the program many times, with no input and its output discarded. "
             "Whatever else it does, it will do each time.");
    has_warned = true;
    Subjects *subjects = subjects_new();
    g_autoptr(Trials) trials = trials_new();
    Side *first = NULL;
    for (guint i = 0; i < variants->len; i++) {
        ProgramSubject *self = BOXED((ProgramSubject){
            {row_at(comparison, i), NULL, NULL, start, turn, stop, release}, subjects});
        subjects_add(subjects, &self->subject);
        sched_getaffinity(0, sizeof self->cores, &self->cores);
        try_out(self, variants->at[i], variants, workload, limits, trials);
        first = first || !trials->len ? first : self->side;
    }
    *shape = (Shape){.cycle_ops = 1, .run_ns = 1e9, .fewest_rounds = FEWEST_RUNS};
    if (!first)
        return subjects;
    Manner manner = manner_choose(first, trials);
    comparison->remark = remark_on(variants, trials, &manner);
    g_clear_pointer(&manner.why, g_free);
    FOR_EACH (subject, subjects)
        ((ProgramSubject *)subject)->manner = manner;
    shape->run_ns = 1e9 * trials->at[0]->seconds;
    shape->takes_turns = manner.takes_turns;
    return subjects;
}

void program_remark_on_times(Comparison *comparison, const Subjects *subjects)
{
    const ProgramSubject *baseline = (ProgramSubject *)subjects->at[0];
    if (!(mean_of(baseline->in_turns) > NOTABLE_SLOWING * mean_of(baseline->alone)))
        return;
    g_autofree char *alone = text_duration(1e9 * mean_of(baseline->alone));
    g_autofree char *earlier = comparison->remark;
    comparison->remark =
        g_strdup_printf("%s%sThe sides shared the caches, so their times are long "
                        "and their differences may be bent. Alone, the baseline took about %s.",
                        earlier ? earlier : "", earlier ? " " : "", alone);
}
