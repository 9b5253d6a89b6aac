#include "report/metrics.h"

#include "common/text.h"
#include "store/results.h"

#include <math.h>

static char *percentage(double share)
{
    return isnan(share) ? g_strdup("") : g_strdup_printf("%.1f%%", 100 * share);
}

const Metric metrics[] = {{PEAK_RSS, "peak", text_bytes, true},
                          {RETAINED_RSS, "retained", text_bytes},
                          {"tuple_hit_rate", "tuple hits", percentage, true},
                          {"allocator_calls_per_op", "allocator calls/op", text_rounded},
                          {"bytes_moved_per_op", "bytes moved/op", text_rounded},
                          {"spare_slot_share", "spare", percentage, true},
                          {"page_faults_per_op", "faults/op", text_rounded},
                          {LONGEST_PAUSE, "longest pause", text_duration},
                          {"buffer_resizes_per_op"},
                          {"list_hit_rate"},
                          {"collections", "collections", text_rounded, true},
                          {"kernel_time_share", "in kernel", percentage},
                          {"cpu_ns", "processor", text_duration, true},
                          {"wall_ns", "wall", text_duration, true},
                          {"allocated_bytes_per_op", "bytes allocated/op", text_rounded},
                          {0}};
