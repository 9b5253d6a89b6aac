/* Every workload on several threads, under ThreadSanitizer: a copy must share nothing by mistake.
 */
#include "unit.h"

#include "workloads/stage.h"

#include <string.h>

enum { THREADS = 3 };

static int64_t shares[THREADS];

static void take_share(void *ops)
{
    shares[thread_number()] += crew_share(*(int64_t *)ops);
}

TEST(all_workloads_run_on_three_threads_and_give_back_their_items)
{
    static Staging staging;
    for (const CatalogEntry *entry = catalog; entry->name; entry++) {
        if (!strstr(entry->parameters, "threads="))
            continue;
        char threads[] = "threads=3";
        stage_choose(&staging, entry->name, (char *[]){threads, NULL});
        int64_t cycle_ops = stage_set_up(&staging, 1);
        stage_populate();
        stage_advance(cycle_ops + 1);
        stage_census(true);
        stage_drop();
        stage_free_scratch();
        assert_int_equal(object_references(item(0)), 1);
    }
}

TEST(odd_ops_are_shared_out_evenly_over_time)
{
    for (int64_t ops = 1; ops <= 8; ops++)
        crew_run(take_share, &ops);
    for (int thread = 0; thread < THREADS; thread++)
        assert_int_equal(shares[thread], 36 / THREADS);
}

int main(void)
{
    if (core_start() != CORE_OK)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_workloads_run_on_three_threads_and_give_back_their_items),
        cmocka_unit_test(odd_ops_are_shared_out_evenly_over_time),
    };
    int failures = cmocka_run_group_tests_name("crew", tests, NULL, NULL);
    crew_rest();
    return failures;
}
