/* How the conformance suite fails: at the first thing that is wrong, naming the operation. */
#ifndef EXPECT_H
#define EXPECT_H

#include "core.h"

/* Names the operation about to be tried, for the message should it fail. */
__attribute__((format(printf, 1, 2))) void check_step(const char *format, ...);
__attribute__((format(printf, 1, 2))) _Noreturn void check_fail(const char *format, ...);

void expect_status(CoreStatus actual, CoreStatus expected);
void expect_number(const char *what, int64_t actual, int64_t expected);

/* From now on a crash, an exit or the driver's timeout names the operation too, beneath whatever
 * the allocator, the library or a sanitizer has said. The suite itself leaves by _exit. */
void expect_no_sudden_end(void);

#endif
