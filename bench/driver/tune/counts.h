/* What exact counts can rule out, before any timing. A whole program has no counts of its own, so
 * the model replays its trace under the same policy. */
#pragma once

#include "tune/request.h"

bool is_policy_key(const char *key);

/* Runs the program once to write the trace `path`, and returns a study that replays it. */
Study *counts_record(const Variant *variant, const Workload *program, const char *path,
                     Limits limits, GError **error);

/* A row of counts for each variant. Empty for a program that has no trace. */
Comparisons *counts_measure(const SearchRequest *request, const Variants *variants, GError **error);

/* Whether changing `key` could speed up the first row. */
bool counts_allow_key(const Comparisons *counts, const char *key);

/* Whether the row does less of something than the first does, without which a policy can hardly be
 * faster; and is the first to do just that, since of two caps that are never reached, chance would
 * pick the winner. Memory saved is weighed against `whole_bytes`, if the counts cover only part of
 * that. */
bool counts_earn_race(const Comparisons *counts, guint row, double whole_bytes);
