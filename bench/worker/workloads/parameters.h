/* A workload's parameters. The driver and the workers both check them with this code.
 *
 * A workload declares them in one string, separated by spaces:
 *
 *     len=3          a whole number from 1 to 100 million, and its default
 *     len=3:0..64    the same with a range of its own
 *     mode=hot|cold  one of these words; the first is the default
 *     trace=FILE     a path, which must be given
 *
 * Every workload also takes `heap`. */
#ifndef PARAMETERS_H
#define PARAMETERS_H

#include <stdbool.h>
#include <stdint.h>

/* Those of a user's workload that declares none. */
#define UNDECLARED_PARAMETERS "len=0 live=0 lists=0"

enum { MOST_PARAMETERS = 16, DEFAULT_SEED = 1 };

typedef struct {
    char name[32];
    char choices[96]; /* empty for a number */
    int64_t low, high;
    int64_t value;    /* for a choice, its place among them */
    const char *text; /* as given, and borrowed; or NULL */
} Parameter;

typedef struct {
    Parameter all[MOST_PARAMETERS + 1];
    char defaults[512]; /* "len=3,live=5000" */
    char problem[1024]; /* why the last call returned false */
} Parameters;

bool parameters_declare(Parameters *parameters, const char *declared);
bool parameters_set(Parameters *parameters, const char *workload, const char *key,
                    const char *value);
/* Takes KEY=VALUE, and cuts it at the `=`. */
bool parameters_assign(Parameters *parameters, const char *workload, char *setting);
/* Whether those that must be given are, and the sizes together are within the limit. */
bool parameters_are_whole(Parameters *parameters);

/* Whether a workload runs when none is named: it needs no file, and by default no threads. */
bool parameters_are_usual(const char *declared);

/* NULL, or 0, if there is none of that name. */
const Parameter *parameter_named(const Parameters *parameters, const char *name);
int64_t parameter_value(const Parameters *parameters, const char *name);

#endif
