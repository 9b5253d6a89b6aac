#include "measure/core_claim.h"

#include "common/command.h"
#include "common/progress.h"

#include <errno.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { RETRY_MICROSECONDS = 20000 };

static int wakers_are_wanted;

/* The claim is a name in the abstract socket namespace. Unlike a lock file it is one for all
 * users and caches, and it goes when its holder dies. Nothing ever connects to it. */
static bool take_token(CoreClaim *claim, int core)
{
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    g_snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "churnbench-core-%d", core);
    int token = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (bind(token, (struct sockaddr *)&name, sizeof name) != 0 && errno == EADDRINUSE) {
        close(token);
        return false;
    }
    claim->tokens[claim->count++] = token;
    return true;
}

static void return_tokens(CoreClaim *claim)
{
    while (claim->count > 0)
        close(claim->tokens[--claim->count]);
}

static void move_to(int core)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)core, &one);
    sched_setaffinity(0, sizeof one, &one);
}

void stay_on_this_core(void)
{
    move_to(sched_getcpu());
}

/* Linux numbers each hardware thread. The lowest of a physical core's stands for it. */
static bool leads_its_siblings(int core)
{
    g_autofree char *path =
        g_strdup_printf("/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", core);
    g_autofree char *siblings = NULL;
    return !g_file_get_contents(path, &siblings, NULL, NULL) ||
           g_ascii_strtoll(siblings, NULL, 10) == core;
}

int physical_core_count(void)
{
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    int count = 0;
    for (int core = 0; core < CPU_SETSIZE; core++)
        count += CPU_ISSET((size_t)core, &allowed) && leads_its_siblings(core);
    return count;
}

/* The scheduler has most likely put us on an idle core, so the search starts here. Only the second
 * time round does it take one that may share a physical core with another claim. */
static bool take_cores(CoreClaim *claim, int wanted, cpu_set_t *taken)
{
    CPU_ZERO(taken);
    for (int here = sched_getcpu(), step = 0; step < 2 * CPU_SETSIZE && claim->count < wanted;
         step++) {
        int core = (here + step) % CPU_SETSIZE;
        if (CPU_ISSET((size_t)core, &claim->allowed) && !CPU_ISSET((size_t)core, taken) &&
            (step >= CPU_SETSIZE || leads_its_siblings(core)) && take_token(claim, core)) {
            CPU_SET((size_t)core, taken);
            claim->core = claim->count == 1 ? core : claim->core;
        }
    }
    return claim->count == wanted;
}

/* A core that idles while a round starts comes back slow, and a host may put a virtual one beside
 * the core that woke it. This runs only when nothing else would. */
static void *keep_awake(void *core)
{
    move_to(GPOINTER_TO_INT(core));
    sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){0});
    while (g_atomic_int_get(&wakers_are_wanted))
        sched_yield();
    return NULL;
}

/* It holds none while it waits, or two runs could each hold half of what the other needs. */
CoreClaim core_claim(int threads)
{
    CoreClaim claim = {0};
    sched_getaffinity(0, sizeof claim.allowed, &claim.allowed);
    cpu_set_t taken;
    for (bool told = false; !take_cores(&claim, MIN(threads, CPU_COUNT(&claim.allowed)), &taken);
         told = true) {
        return_tokens(&claim);
        if (!told)
            note("Another churnbench is timing on the cores that this one needs; waiting for a "
                 "turn.");
        g_usleep(RETRY_MICROSECONDS);
    }
    sched_setaffinity(0, sizeof taken, &taken);
    g_atomic_int_set(&wakers_are_wanted, claim.count > 1);
    claim.wakers = g_ptr_array_new_with_free_func((GDestroyNotify)(void (*)(void))g_thread_join);
    for (int core = 0; claim.count > 1 && core < CPU_SETSIZE; core++)
        if (CPU_ISSET((size_t)core, &taken))
            g_ptr_array_add(claim.wakers, g_thread_new(NULL, keep_awake, GINT_TO_POINTER(core)));
    isolate_branch_predictor(true);
    return claim;
}

void core_release(CoreClaim *claim)
{
    g_atomic_int_set(&wakers_are_wanted, false);
    g_ptr_array_unref(claim->wakers);
    sched_setaffinity(0, sizeof claim->allowed, &claim->allowed);
    isolate_branch_predictor(false);
    return_tokens(claim);
}
