/* A run's folder. While the run lasts, `unfinished/` holds a results file for each comparison
 * done so far, so that being killed loses only the one in progress. */
#pragma once

#include "store/results.h"

/* Makes `wanted`, which may exist only if it is empty, or if that is NULL a new folder under
 * results/. Returns its path, having shown that it can be written to. */
char *folder_create(const char *wanted, GError **error);
/* Takes the folder for this process, so that two runs cannot write to one. */
bool folder_lock(const char *folder, GError **error);

/* `wanted`, if it holds a run; or with NULL, the newest folder under results/ with an unfinished
 * run of this plan and shard. NULL if there is none. */
char *folder_to_resume(const char *wanted, const json_t *run);

/* Saves the run's header and, unless it is NULL, one comparison. */
bool folder_save(const char *folder, json_t *run, Comparison *comparison, GError **error);
/* Adds all that the folder holds, finished or not. A damaged part of `unfinished/` is left out. */
bool folder_load(Results *results, const char *folder, GError **error);

/* Writes results.json, and removes what folder_save wrote. */
bool folder_finish(const Results *results, const char *folder, GError **error);
