/* results.json: Google Benchmark's format, with all that we know under "churnbench". Secrets are
 * masked on the way out, and on the way in for files that earlier releases wrote. */
#pragma once

#include "store/results.h"

bool store_write(const Results *results, const char *folder, const char *name, GError **error);

/* Adds a file's runs and comparisons to `results`, leaving out those that it already has. */
bool store_read(Results *results, const char *path, GError **error);
