/* Changes nothing. What every module does is enough to count collections, and to show that the
 * driver's orders reached this interpreter. */
#include "python/module.h"

static bool module_start(void)
{
    return true;
}

static bool module_finish(void)
{
    return true;
}

static void module_collected(bool was_full)
{
    (void)was_full;
}
