#include "program/manner.h"

#include "program/turn_length.h"

/* Stopped for half the time or more, a program that goes by the clock does half the work. */
static const double LEAST_WORK_SHARE = 0.6;

static char *find_conflict(const Trials *trials)
{
    char *conflict = NULL;
    FOR_EACH (trial, trials)
        FOR_EACH (other, trials)
            if (!conflict && other != trial)
                conflict = trial_conflict(trial, other);
    return conflict;
}

static bool bears_stopping(Side *side, const Trials *trials)
{
    g_autoptr(Launch) launch = side_launch(side, 0, (Conditions){g_random_int()}, NULL);
    while (launch && launch_run(launch, TURN_SECONDS, NULL) && !launch->has_ended) {
        launch_pause(launch);
        g_usleep((gulong)(1e6 * TURN_SECONDS * (trials->len - 1)));
    }
    return launch && launch->has_ended &&
           launch->ending.wait_status == trials->at[0]->wait_status &&
           launch_cpu_seconds(launch) + TURN_SECONDS >
               LEAST_WORK_SHARE * trials->at[0]->cpu_seconds;
}

Manner manner_choose(Side *first, const Trials *trials)
{
    Manner manner = {.fixes_addresses = true};
    bool waits = false;
    bool hides_time = false;
    double bytes = 0;
    FOR_EACH (trial, trials) {
        bytes += trial->peak_bytes;
        manner.uses_cores |= trial->uses_cores;
        manner.fixes_addresses &= trial->takes_preload;
        waits |= trial->waits;
        hides_time |= trial->hides_time;
    }
    g_autofree char *conflict = find_conflict(trials);
    const char *reason = manner.uses_cores ? "uses several cores"
                         : waits           ? "spends part of its time waiting"
                         : hides_time      ? "does not collect its children's processor time"
                                           : NULL;
    manner.by_wall_time = reason;
    reason = reason ? reason : conflict;
    if (!reason && bytes > first->program->limits.memory_bytes)
        reason = "is too large for all the sides to be in memory at once";
    if (!reason && trials->len > 1 && !bears_stopping(first, trials))
        reason = "behaves differently when it is stopped and continued";
    manner.takes_turns = !reason && trials->len > 1;
    if (reason)
        manner.why =
            g_strdup_printf("The program %s, so its runs came one after the other, which is "
                            "less precise. They are compared by %s time.",
                            reason, manner.by_wall_time ? "wall" : "processor");
    return manner;
}
