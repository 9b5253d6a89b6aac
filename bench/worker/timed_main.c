/* The worker that is timed: a core and the workloads, and nothing that counts or checks. */
#include "worker/worker.h"

int main(int argc, char **argv)
{
    if (argc > 2)
        serve_workload(argv + 2);
    return 2;
}
