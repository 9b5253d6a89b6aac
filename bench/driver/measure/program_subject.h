/* A whole command under one variant, as a subject. An op is one run of it. */
#pragma once

#include "measure/subject.h"
#include "plan/variant.h"
#include "plan/workload.h"

/* Refuses a variant that cannot be applied to this program, without running the program. Returns
 * the fingerprint of all that its runs depend on. */
char *program_admit(const Variant *variant, const Workload *workload, GError **error);

/* A subject for each row. It gives each a trial, to learn how they may be timed, and leaves a
 * remark on the comparison if they cannot take turns. Call it before claiming a core. */
Subjects *program_subjects(Comparison *comparison, const Variants *variants,
                           const Workload *workload, Limits limits, Shape *shape);

/* Once they have been timed: says so if turns made their times much longer than they are alone. */
void program_remark_on_times(Comparison *comparison, const Subjects *subjects);
