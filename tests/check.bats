load common

@test "a spread of the model's variants passes, with each allocation failed in turn" {
    for variant in py3.11 py2.7,alloc=jemalloc,roundup=on py3.15,freelist=off,alloc=glibc,growth=exact \
        py3.14,maxfreelist=1,listfreelist=0,growth=go,first=16,shrink=quarter,alloc=pymalloc+mimalloc; do
        run -0 churnbench check "$variant"
        says "each allocation failed in turn"
    done
}

@test "tuned, the peers and the example pass, and floor does not" {
    for variant in tuned cpython vector gptrarray,alloc=tcmalloc stb_ds,alloc=pymalloc "$ROOT/examples/custom-core.c"; do
        churnbench check "$variant"
    done
    run -1 churnbench check floor
}

@test "a leak is found" {
    planted leak.c 's/^            free(object->items);/;/'
    run -1 churnbench check leak.c
    says "failed the check: list_" leaks
}

@test "a leak on a failure path alone is found" {
    planted leak.c 's/^        free(list);//'
    run -1 churnbench check leak.c
    says "failed the check: list_new" leaks
}

@test "a lost item is found" {
    planted lost.c 's/for (ptrdiff_t i = 0; i < added; i++)/for (ptrdiff_t i = 1; i < added; i++)/'
    run -1 churnbench check lost.c
    says "failed the check: list_extend"
}

@test "a double release is found" {
    planted twice.c 's/^        object_release(old.object);/object_release(old.object), object_release(old.object);/'
    run -1 churnbench check twice.c
    says "failed the check: list_set"
}

@test "a core that never counts its items is found" {
    planted uncounted.c 's/= retained(item)/= item/; s/if (item && --item->references == 0)/if (0)/
        s/^ *object_release(\(old.object\|list->items\[i\]\));/;/'
    run -1 churnbench check uncounted.c
    says "reference count is 1"
}

@test "an overrun is reported by the sanitizer and named by the suite" {
    planted overrun.c 's/(size_t)capacity \* sizeof/(size_t)(capacity - 1) * sizeof/'
    run -1 churnbench check overrun.c
    says heap-buffer-overflow "failed the check: list_"
}

@test "releasing by recursion is found" {
    planted recursive.c 's/if (item && --item->references == 0) {/if (item \&\& (object_release(item), 0)) {/'
    run -1 churnbench check recursive.c
    says "object_release of 1000000 nested containers"
}

@test "a compiler's error is shown as it gave it" {
    echo 'int broken = undeclared_name;' >broken.c
    run -3 churnbench check broken.c
    says "broken.c:1:14: error" undeclared_name
}
