#include "program/trial.h"

#include "common/text.h"
#include "program/descendants.h"
#include "program/reach.h"

#include <math.h>

static const double LOOK_SECONDS = 0.002;
/* Handing over from one process to another can look like none or two for a moment. */
enum { STRAY_LOOKS = 2 };
static const double WAITING_SHARE = 0.02, CROWDED_SHARE = 0.1, HIDDEN_SHARE = 1.02;

typedef struct {
    int all, idle, crowded;
    double latest_bytes;
} Looks;

/* Fails if the program has outgrown its limit. */
static bool look(const Launch *launch, Reach *reach, Looks *looks, Trial *trial, GError **error)
{
    bool was_held_up = process_is_running(launch->keeper); /* by the watch on its footprint */
    g_autoptr(GArray) tree = descendants_of(launch->keeper);
    was_held_up = was_held_up || process_is_running(launch->keeper);
    reach_look(reach, tree);
    int running = 0;
    for (guint i = 0; i < tree->len; i++)
        running += g_array_index(tree, Descendant, i).running_threads;
    looks->all++;
    looks->idle += running == 0 && !was_held_up;
    looks->crowded += running > 1;
    /* A fork or an exit in mid-look can count memory twice, so a peak must be seen twice running.
     */
    double bytes = descendants_resident_bytes(tree);
    double sure_bytes = fmin(bytes, looks->latest_bytes);
    looks->latest_bytes = bytes;
    if (tree->len > 1)
        trial->tree_bytes = fmax(trial->tree_bytes, sure_bytes);
    if (sure_bytes <= launch->program->limits.memory_bytes)
        return true;
    g_autofree char *limit = text_bytes(launch->program->limits.memory_bytes);
    return BROKEN(error, "the program took over %s; --memory-limit allows more", limit);
}

Trial *trial_run(Program *program, GError **error)
{
    Channel *channel = program->channel;
    channel->orders.proving = true;
    g_autoptr(Launch) launch =
        launch_new(program, (Conditions){g_random_int(), .is_watched = true}, error);
    g_autoptr(Reach) reach = reach_new(program);
    g_autoptr(Trial) trial = g_new0(Trial, 1);
    Looks looks = {0};
    bool is_sound = launch;
    while (is_sound && (is_sound = launch_run(launch, LOOK_SECONDS, error)) && !launch->has_ended)
        is_sound = look(launch, reach, &looks, trial, error);
    channel->orders.proving = false;
    if (!is_sound)
        return NULL;
    trial->wait_status = launch->ending.wait_status;
    trial->last_words = launch_last_words(launch);
    /* A program that failed at once reached nothing, and its own words say more. */
    bool says_more = trial->wait_status && *trial->last_words && !channel->outcome.has_problem;
    if (!reach_check(reach, says_more ? NULL : error) && !says_more)
        return NULL;
    trial->seconds = launch->wall_seconds;
    trial->cpu_seconds = launch_cpu_seconds(launch);
    trial->peak_bytes = fmax(trial->tree_bytes, launch_peak_bytes(launch));
    trial->collections = channel->outcome.modules ? (double)channel->outcome.collections : NAN;
    trial->waits = looks.idle > STRAY_LOOKS && looks.idle > WAITING_SHARE * looks.all;
    trial->uses_cores = looks.crowded > STRAY_LOOKS && looks.crowded > CROWDED_SHARE * looks.all;
    trial->hides_time = reach_cpu_seconds(reach) > HIDDEN_SHARE * trial->cpu_seconds + LOOK_SECONDS;
    trial->takes_preload = reach_was_total(reach);
    trial->footprint = launch_footprint(launch);
    return g_steal_pointer(&trial);
}

void trial_free(Trial *trial)
{
    g_free(trial->last_words);
    if (trial->footprint)
        g_ptr_array_unref(trial->footprint);
    g_free(trial);
}

/* Streams and devices; the channel; Python's bytecode, which it writes so that any number may; and
 * the services that the C library asks about users. */
static bool is_harmless(const char *path)
{
    return g_regex_match_simple("^/dev/(null|zero|u?random|tty|std(out|err)|fd/\\d+)$|"
                                "^/proc/\\w+/(fd/)?\\w+$|"
                                "/__pycache__(/|$)|/run/(nscd|systemd/userdb)/",
                                path, 0, 0);
}

/* The name within a temporary folder, with that folder; or NULL if the path is in none. */
static char *temporary_top(const char *path)
{
    for (const char *const *folder = (const char *[]){g_get_tmp_dir(), "/tmp", "/dev/shm", NULL};
         *folder; folder++) {
        size_t length = strlen(*folder);
        if (g_str_has_prefix(path, *folder) && path[length] == '/')
            return g_strndup(path, (gsize)(strchrnul(path + length + 1, '/') - path));
    }
    return NULL;
}

static GHashTable *temporary_tops(const Trial *trial)
{
    GHashTable *tops = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < trial->footprint->len; i++) {
        char *top = temporary_top(word_at(trial->footprint, i) + 1);
        if (top)
            g_hash_table_add(tops, top);
    }
    return tops;
}

char *trial_conflict(const Trial *trial, const Trial *other)
{
    g_autoptr(GHashTable) others = temporary_tops(other);
    for (guint i = 0; i < trial->footprint->len; i++) {
        FootprintKind kind = (FootprintKind)*word_at(trial->footprint, i);
        g_autofree char *text = g_utf8_make_valid(word_at(trial->footprint, i) + 1, -1);
        g_autofree char *top = temporary_top(text);
        bool is_own_scratch =
            top && !g_hash_table_contains(others, top) && !g_file_test(top, G_FILE_TEST_EXISTS);
        if (kind == FOOTPRINT_CERTAIN)
            return g_steal_pointer(&text);
        if (is_harmless(text) || is_own_scratch)
            continue;
        return g_strconcat(kind == FOOTPRINT_FILE ? "writes " : "uses the socket ", text, NULL);
    }
    return NULL;
}
