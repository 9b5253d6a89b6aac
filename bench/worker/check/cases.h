/* What random operations on a few short containers cannot reach. */
#ifndef CASES_H
#define CASES_H

void check_small_cases(void);
void check_large_cases(void);

#endif
