#include "unit.h"

#include "alloc/pymalloc.h"

#include <sys/mman.h>

TEST(requests_round_up_to_classes_16_bytes_apart)
{
    const size_t sizes[][2] = {{1, 16}, {16, 16}, {17, 32}, {100, 112}, {512, 512}};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        void *block = pool_allocate(sizes[i][0]);
        assert_int_equal(pool_usable_bytes(block), sizes[i][1]);
        assert_int_equal((uintptr_t)block % 16384, 48); /* the first of its pool */
        pool_free(block, sizes[i][0]);
    }
}

TEST(a_block_stays_only_while_over_three_quarters_of_it_is_wanted)
{
    for (size_t bytes = 1; bytes < 600; bytes++) {
        void *block = pool_allocate(128);
        void *resized = pool_resize(block, 128, bytes);
        assert_int_equal(resized == block, bytes >= 97 && bytes <= 128);
        pool_free(resized, bytes);
    }
}

TEST(a_large_block_stays_with_the_c_allocator_however_small_it_gets)
{
    void *block = pool_resize(pool_allocate(513), 513, 20);
    assert_int_not_equal(pool_usable_bytes(block), 32);
    pool_free(block, 20);
}

TEST(empty_arenas_go_back_to_the_system_but_for_one)
{
    enum { BLOCKS = 20000, ARENA_BLOCKS = 2048 };
    static char *blocks[BLOCKS];
    for (int i = 0; i < BLOCKS; i++)
        blocks[i] = pool_allocate(512);
    for (int i = 0; i < BLOCKS; i++)
        pool_free(blocks[i], 512);
    int still_mapped = 0;
    for (int i = 0; i < BLOCKS; i++)
        still_mapped += msync(blocks[i] - (uintptr_t)blocks[i] % 4096, 1, MS_ASYNC) == 0;
    assert_in_range(still_mapped, 1, 2 * ARENA_BLOCKS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(requests_round_up_to_classes_16_bytes_apart),
        cmocka_unit_test(a_block_stays_only_while_over_three_quarters_of_it_is_wanted),
        cmocka_unit_test(a_large_block_stays_with_the_c_allocator_however_small_it_gets),
        cmocka_unit_test(empty_arenas_go_back_to_the_system_but_for_one),
    };
    return cmocka_run_group_tests_name("pymalloc", tests, NULL, NULL);
}
