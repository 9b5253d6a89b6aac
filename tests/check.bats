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

@test "the allocator's own words are shown, with the operation" {
    planted twice.c 's/^            free(object->items);/free(object->items), free(object->items);/'
    run -1 churnbench check twice.c
    says "attempting double-free" "in make_room" "failed the check: list_clear"
    run quick py3.11 twice.c --workload list-small
    says "double free" list_clear
}

@test "a core that exits without memory is told how to say so, and is then timed" {
    planted exits.c 's/^    return allocated(object);/if (!object) exit(255); return success(object);/'
    run -1 churnbench check exits.c
    says "with an allocation set to fail" "called exit" core_aborts_without_memory
    echo 'const bool core_aborts_without_memory = true;' >>exits.c
    run -0 churnbench check exits.c
    [[ $output != *"in turn"* ]]
    quick exits.c --workload tuple-churn
}

@test "utarray, InlinedVector and a core in several files are checked, timed and counted" {
    cp -r "$ROOT/examples/"{utarray.c,inlined-vector.cc,several-files} .
    (($(wc -l <utarray.c) <= 25 && $(wc -l <inlined-vector.cc) <= 25))
    cores=(utarray.c inlined-vector.cc "several-files,cflags=$(pkg-config --cflags glib-2.0),libs=-lglib-2.0")
    for core in "${cores[@]}"; do
        churnbench check "$core"
    done
    quick "${cores[@]}" --workload list-append,len=16
    # A list is made and freed, and so are its buffers: 8 and 16 slots by realloc; the same by new
    # and delete, after 4 inline; 4, 8 and 16 by realloc, inside GLib.
    holds '[16 * float(row["allocator_calls_per_op"]) for row in rows] == [5, 6, 6]'
    holds '[row["bytes_moved_per_op"] + row["list_hit_rate"] for row in rows] == ["", "", ""]'
}

@test "a C++ core that catches bad_alloc has its allocations failed, under either compiler" {
    cat >throws.cc <<'END'
#include <new>
extern "C" void *try_new(std::size_t bytes)
{
    try { return operator new(bytes); } catch (std::bad_alloc &) { return nullptr; }
}
extern "C" void plain_delete(void *block) { operator delete(block); }
END
    planted core.c 's/= malloc(sizeof .object/= try_new(sizeof *object/; s/free(\(object\|list\));/plain_delete(\1);/
        s/^struct Object {/void *try_new(size_t), plain_delete(void *); &/'
    mkdir mixed && mv throws.cc core.c mixed
    for compiler in gcc clang; do
        run -0 churnbench check "mixed,cc=$compiler"
        says "failed in turn"
    done
}

@test "new and delete are counted under an allocator that brings its own" {
    quick "$ROOT/examples/inlined-vector.cc" --sweep alloc=glibc,tcmalloc,jemalloc --workload list-append,len=16
    holds '[16 * float(row["allocator_calls_per_op"]) for row in rows] == [6, 6, 6]'
}

@test "a leak inside a shared library's memory is found" {
    cp -r "$ROOT/examples/several-files" leaky
    sed -i 's/g_free(array->items);/(void)array;/' leaky/array.c
    run -1 churnbench check "leaky,cflags=$(pkg-config --cflags glib-2.0),libs=-lglib-2.0"
    says leaks
}

@test "the model asks its allocator exactly what the real interpreter does" {
    version=$("$PYTHON" -c 'import sys; print("py%d.%d" % sys.version_info[:2])')
    quick cpython "$version" --workload list-append --workload tuple-burst
    holds 'all(real["metrics"][count] == model["metrics"][count] > 0
        for real, model in (each["rows"] for each in results["churnbench"]["comparisons"])
        for count in ("allocator_calls_per_op", "allocated_bytes_per_op"))'
}

@test "the docs' change to the model applies, passes, and saves the buffer's calls" {
    cp -r "$ROOT/impl" kept
    patch -d kept -p1 <"$ROOT/examples/keep-short-lists.patch"
    churnbench check py3.14,source=kept
    quick py3.14 py3.14,source=kept --workload list-append,len=4
    holds '[4 * float(row["allocator_calls_per_op"]) for row in rows] == [2, 0]'
    holds '[float(row["list_hit_rate"]) for row in rows] == [1, 1]'
}

@test "a factor and a constant take the place of CPython's, in growing and in shrinking" {
    for version in 3.9 3.10 3.11 3.12 3.13 3.14 3.15; do
        sample=$ROOT/tests/capacities/py$version.tsv
        churnbench explain "py$version,growth=1.125+6" "$sample" | diff - "$sample"
    done
    # 1.5 * 1 + 6 is 7, 1.5 * 5 + 6 is 13 and 1.5 * 2 + 6 is 9: down to multiples of 4.
    [[ $(printf '%s\n' 'new 0' append append append append append 'delslice 0 3' |
        churnbench explain py3.11,growth=1.5+6 | cut -f5 | xargs) == "0 4 4 4 4 12 8" ]]
    churnbench check py3.11,growth=4+6
}

@test "doubling has page faults on a new heap, and on a lived-in one only far beyond it" {
    quick py3.11,growth=2 --workload list-many,heap=empty --workload list-many,lists=300 \
        --workload list-many --workload list-many,lists=700 --workload list-many,lists=1500,len=130
    holds '[float(row["page_faults_per_op"]) > 0.0005 for row in rows] == [True, False, False, False, True]'
}
