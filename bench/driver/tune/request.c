#include "tune/request.h"

Comparisons *search_measure(Session *session, const Variants *variants, const Workloads *workloads,
                            const Goal *goal, GError **error)
{
    g_autoptr(Comparisons) comparisons = comparisons_new();
    FOR_EACH (workload, workloads) {
        if (!session_admit(session, variants, workload, error))
            return NULL;
        session_build(session, false);
        comparisons_add(comparisons, session_compare(session, variants, workload, goal));
    }
    return g_steal_pointer(&comparisons);
}
