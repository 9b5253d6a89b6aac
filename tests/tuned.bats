load common

# A copy of the tuned core, as docs/tuned.md says to make one.
copy_tuned() {
    cp -r "$ROOT/impl/tuned" mine
    cp "$ROOT/impl/core.h" "$ROOT/impl/result.h" mine
}

# program STATEMENTS FLAG...: ./program, which starts a copy of the core and runs the statements.
program() {
    [ -d mine ] || copy_tuned
    cat >program.c <<END
#include "mine/core.h"
#include <stdio.h>
#include <stdlib.h>
int main(void)
{
    if (core_start() != CORE_OK)
        return 9;
    Object *item = int_new(7).object;
    $1;
    object_release(item);
}
END
    "${CC:-cc}" -std=c11 -g "${@:2}" program.c mine/*.c -o program
}

# One build serves every fault. With FAULT=0, all is well.
FAULTS='
    int fault = atoi(getenv("FAULT"));
    Object *list = list_new(0).object, *text = string_new("abc").object;
    Object *tuple = tuple_new(3).object;
    for (int i = 0; i < 100; i++)
        list_append(list, item);
    tuple_set(tuple, fault == 4 ? 3 : 2, text);
    printf("%d\n", string_text(text)[fault == 3 ? 4 : 3]);
    object_release(text);
    object_release(tuple);
    Object *successor = string_new("def").object;
    if (fault == 1)
        printf("%d\n", string_text(text)[0]);
    if (fault == 5)
        object_release(tuple);
    object_release(successor);
    if (fault != 2)
        object_release(list)'

@test "a copy of tuned builds as strict C11, and defines every function of core.h" {
    functions=$(grep -oP '^(CORE_OPTIONAL )?(?!typedef)\w[\w *]*?\K\w+(?=\()' "$ROOT/impl/core.h")
    [[ $functions == *list_sort* && $functions == *core_start* ]]
    for compiler in gcc clang; do
        CC=$compiler program '' -O2 -pedantic-errors -Wall -Wextra -Werror
        ./program
        for function in $functions; do
            nm --defined-only program | grep -qw "$function" || { echo "no $function" && false; }
        done
    done
}

@test "ASan finds a use after free, a leak, overflows and a double release in tuned's heap" {
    program "$FAULTS" -fsanitize=address
    FAULT=0 ./program
    for fault in 1 3 5; do
        run -1 env FAULT=$fault ./program
        says use-after-poison
    done
    run -1 env FAULT=2 ./program
    says "detected memory leaks" list_new
    run -134 env FAULT=4 ./program
    says tuple_set
}

@test "valgrind finds them too" {
    program "$FAULTS" -DTUNED_WATCH=1 -gdwarf-4
    valgrind=(valgrind --quiet --leak-check=full --error-exitcode=8)
    FAULT=0 "${valgrind[@]}" ./program
    for fault in 1 3; do
        run -8 env FAULT=$fault "${valgrind[@]}" ./program
        says "Invalid read"
    done
    run -8 env FAULT=2 "${valgrind[@]}" ./program
    says "definitely lost" list_new
}

@test "under a limit on address space, tuned takes only what it uses, and gives that back" {
    program '
        if (!malloc(10 << 20))
            return 1;
        Object *list = list_new(0).object, *tuple;
        while ((tuple = tuple_new(1 << 18).object) && list_append(list, tuple) == CORE_OK)
            object_release(tuple);
        if (list_size(list) < 40)
            return 2;
        object_release(list);
        if (!malloc(40 << 20))
            return 3'
    (ulimit -v 80000 && ./program)
}

@test "check finds the leak in a copy of tuned that frees no buffer" {
    copy_tuned
    sed -i 's/block_free(\(old\|list_buffer(list)\));/;/' mine/lists.c mine/release.c
    printf '#include "%s"\n' mine/*.c >leaky.c
    run -1 churnbench check leaky.c
    says "failed the check" leaks
}

@test "check fails tuned's allocations, and so finds a leak on a failure path alone" {
    copy_tuned
    sed -i '/^OUT_OF_LINE static Result list_new_slowly/,/^}/s/block_free(list);//' mine/lists.c
    printf '#include "%s"\n' mine/*.c >leaky.c
    run -1 churnbench check leaky.c
    says "failed the check: list_new" "set to fail"
}
