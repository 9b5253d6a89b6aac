#include "measure/core_claim.h"

#include "common/command.h"
#include "common/progress.h"

#include <errno.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { RETRY_MICROSECONDS = 20000 };

/* The claim is a name in the abstract socket namespace. Unlike a lock file it is one for all
 * users and caches, and it goes when its holder dies. Nothing ever connects to it. */
static bool take_token(int token, int core)
{
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    g_snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "churnbench-core-%d", core);
    return bind(token, (struct sockaddr *)&name, sizeof name) == 0 || errno != EADDRINUSE;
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

CoreClaim core_claim(void)
{
    CoreClaim claim = {.token = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    sched_getaffinity(0, sizeof claim.allowed, &claim.allowed);
    for (bool told = false;; told = true) {
        /* The scheduler has most likely put us on an idle core, so the search starts here. */
        int here = sched_getcpu();
        for (int step = 0; step < CPU_SETSIZE; step++) {
            claim.core = (here + step) % CPU_SETSIZE;
            if (CPU_ISSET((size_t)claim.core, &claim.allowed) &&
                take_token(claim.token, claim.core)) {
                move_to(claim.core);
                isolate_branch_predictor(true);
                return claim;
            }
        }
        if (!told)
            note("Another churnbench is timing on every core that this one may use; waiting for a "
                 "turn.");
        g_usleep(RETRY_MICROSECONDS);
    }
}

void core_release(CoreClaim *claim)
{
    sched_setaffinity(0, sizeof claim->allowed, &claim->allowed);
    isolate_branch_predictor(false);
    close(claim->token);
}
