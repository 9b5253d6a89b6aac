/* results.json: Google Benchmark's format, with all that we know under "churnbench". */
#ifndef STORE_H
#define STORE_H

#include "analysis/results.h"
#include "common/error.h"

bool store_write(const Results *results, const char *folder, const char *name, GError **error);

/* Adds a file's runs and comparisons to `results`, leaving out those that it already has. */
bool store_read(Results *results, const char *path, GError **error);

/* A field of a run's header, as text or as a number; "" or 0 if it is missing. */
const char *run_text(const json_t *run, const char *key);
double run_number(const json_t *run, const char *key);
const json_t *results_find_run(const Results *results, const char *id);

#endif
