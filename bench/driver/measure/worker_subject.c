#include "measure/worker_subject.h"

#include <inttypes.h>
#include <math.h>

static const double PIECE_NS = 20e3;

Process *worker_subject_spawn(const WorkerSubject *self, const char *executable, uint64_t seed,
                              const char *setting)
{
    g_autoptr(Words) arguments = words_new();
    WORDS_ADD(arguments, self->workload->spec->head);
    words_add_printf(arguments, "%" PRIu64, seed);
    words_add_printf(arguments, "%" PRIu64, seed / ATTEMPTS);
    FOR_EACH_TEXT (key, value, self->workload->spec->settings)
        words_add_printf(arguments, "%s=%s", key,
                         value == self->workload->trace ? self->decoded_trace : value);
    WORDS_ADD(arguments, setting);
    return worker_start(self->worker->variant, executable, "serve",
                        (const char *const *)words_vector(arguments), self->limits);
}

bool worker_subject_stands(const WorkerSubject *self, const Process *process)
{
    if (process->failure)
        row_fail(self->subject.row, process->failure);
    return !self->subject.row->failure;
}

/* A link that fails here fails again in `start`, which can say so. */
static void prepare(Subject *subject, int layout)
{
    g_free(recipe_link(((WorkerSubject *)subject)->worker->recipe, layout, NULL));
}

static void start(Subject *subject, int layout, uint64_t seed)
{
    WorkerSubject *self = (WorkerSubject *)subject;
    g_autoptr(GError) error = NULL;
    g_autofree char *executable = recipe_link(self->worker->recipe, layout, &error);
    if (!executable) {
        row_fail(subject->row, error->message);
        return;
    }
    self->seed = seed;
    self->age_ops = 0;
    self->process = worker_subject_spawn(self, executable, seed, NULL);
    process_ask(self->process, REQUEST_POPULATE, 0);
    worker_subject_stands(self, self->process);
}

static void keep_if_among_longest(Pause *pauses, Pause pause)
{
    for (Pause *kept = pauses; kept < pauses + PAUSES_KEPT; kept++) {
        Pause shorter = pause.ns > kept->ns ? *kept : pause;
        *kept = pause.ns > kept->ns ? pause : *kept;
        pause = shorter;
    }
}

static void take_turn(WorkerSubject *self, const Work *work, Request request)
{
    process_send(self->process, request);
    request.kind = REQUEST_TURN; /* when it is run again */
    request.third += self->age_ops;
    self->age_ops = request.third + request.first;
    double pause_ns = reply_number(self->process, "pause_ns");
    self->subject.longest_pause_ns = fmax(self->subject.longest_pause_ns, pause_ns);
    if (!work->is_trial)
        keep_if_among_longest(self->pauses, (Pause){pause_ns, self->seed, request});
}

/* Returns the last of the ops, which are to lead into the first turn so that it is warm. An old
 * process ages for long enough to meet a rare pause, so it is watched meanwhile. */
static int64_t age(WorkerSubject *self, const Work *work, Request turn)
{
    int64_t left = work->age_ops;
    for (; work->is_alone && left >= 2 * turn.first && !self->process->failure; left -= turn.first)
        take_turn(self, work, (Request){REQUEST_AGE, turn.first, turn.second});
    int64_t early_ops = MAX(0, left - turn.first);
    process_ask(self->process, REQUEST_ADVANCE, early_ops);
    self->age_ops += early_ops;
    return left - early_ops;
}

static bool turn(Subject *subject, const Work *work, int64_t number, Sample *sample)
{
    WorkerSubject *self = (WorkerSubject *)subject;
    Request request = {REQUEST_TURN, work->ops / work->turns + (number < work->ops % work->turns),
                       (int64_t)CLAMP(work->turn_ns / PIECE_NS, 2, MOST_PIECES)};
    request.third = work->lead_in_ops + (number == 0 ? age(self, work, request) : 0);
    take_turn(self, work, request);
    *sample_part(sample, work, number) += reply_number(self->process, "steady_ns");
    if (number + 1 < work->turns)
        return worker_subject_stands(self, self->process);

    process_ask(self->process, REQUEST_TOTALS, 0);
    if (!worker_subject_stands(self, self->process))
        return false;
    sample->ns = fmax(1, reply_number(self->process, "ns"));
    sample->cpu_ns = reply_number(self->process, "cpu_ns");
    sample->steady_ns = fmax(1, reply_number(self->process, "steady_ns"));
    if (!work->is_trial)
        reply_count_metrics(self->process, subject->row);
    return false;
}

static void stop(Subject *subject)
{
    WorkerSubject *self = (WorkerSubject *)subject;
    if (self->process && !process_check_memory(self->process))
        worker_subject_stands(self, self->process);
    g_clear_pointer(&self->process, process_free);
}

Subject *worker_subject_new(Row *row, const Worker *worker, const Workload *workload,
                            const char *decoded_trace, Limits limits)
{
    if (worker->failure)
        row_fail(row, worker->failure);
    Subject subject = {row,  worker->first_layout,       prepare, start, turn,
                       stop, (void (*)(Subject *))g_free};
    return BOXED((WorkerSubject){subject, worker, workload, decoded_trace, limits});
}
