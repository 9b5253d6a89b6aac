/* `lists` lists grow to `len` an item each in turn, so that a buffer can seldom grow where it
 * is. Then all are dropped. An op is one append. */
#include "workloads/workload.h"

static PER_THREAD int64_t len;
static PER_THREAD int64_t lists;
static PER_THREAD int64_t row;    /* the index being filled */
static PER_THREAD int64_t column; /* the next list */

static WorkloadShape set_up(const WorkloadSettings *settings)
{
    len = settings->len;
    lists = settings->lists;
    row = column = 0;
    return (WorkloadShape){.cycle_ops = lists * len, .held = lists};
}

static void restart(Object **list)
{
    if (*list)
        object_release(*list);
    *list = made(list_new(0));
}

static void advance(int64_t ops)
{
    Object **all = held;
    while (ops > 0) {
        int64_t end = smaller(column + ops, lists);
        for (int64_t i = column; row == 0 && i < end; i++)
            restart(&all[i]);
#pragma GCC unroll 2
        for (int64_t i = column, shift = row; i < end; i++)
            must(list_append(all[i], item(i + shift)));
        ops -= end - column;
        column = end % lists;
        if (column == 0)
            row = next_in_ring(row, len);
    }
}

const Workload list_many = {set_up, NULL, advance};
