// Lists as Abseil's InlinedVector (Debian's libabsl-dev), whose first items sit in the list itself:
//
//     churnbench run ./inlined-vector.cc --sweep define.INLINE_SLOTS=2,4,8 --workload list-small
#include "core.h"

#include <absl/container/inlined_vector.h>

#ifndef INLINE_SLOTS
#define INLINE_SLOTS 4
#endif

using Items = absl::InlinedVector<Object *, INLINE_SLOTS>;

#include "peers/library_core.h"

ptrdiff_t list_capacity(const Object *list)
{
    return static_cast<ptrdiff_t>(items_of(list)->capacity());
}
