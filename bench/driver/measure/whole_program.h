/* Timing a whole program under several caps, in the real interpreter. */
#ifndef WHOLE_PROGRAM_H
#define WHOLE_PROGRAM_H

#include "analysis/results.h"
#include "program/program.h"

enum { BUILT_IN_CAP = 2000, FEWEST_PROGRAM_ROUNDS = 12 };

/* Shows, without running the program, that this interpreter obeys each of `caps` (of int). */
bool prove_caps(Program *program, GArray *caps, GError **error);

/* A row for each cap, and last the first over again as a control. An op is one run of the
 * program, and its time is processor time. */
Comparison *measure_program(Program *program, GArray *caps, double seconds);

#endif
