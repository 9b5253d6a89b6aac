/* How each metric is shown. A new one is a row here, and the code that measures it. */
#pragma once

#include <stdbool.h>

typedef struct {
    const char *name;    /* in results.json, and as a column of summary.csv */
    const char *heading; /* in tables; NULL to leave it out of them */
    char *(*format)(double value);
    bool is_main; /* shown in the terminal too */
} Metric;

/* Ends with a row whose name is NULL. */
extern const Metric metrics[];
