/* A run's folder. While the run lasts, `unfinished/` holds a results file for each comparison
 * done so far, so that being killed loses only the one in progress. */
#ifndef FOLDER_H
#define FOLDER_H

#include "analysis/results.h"
#include "common/command.h"

enum { MOST_SHARDS = 1000 };

/* Makes `wanted`, which may exist only if it is empty, or if that is NULL a new folder under
 * results/. Returns its path, having shown that it can be written to. */
char *folder_create(const char *wanted, GError **error);
/* Takes the folder for this process, so that two runs cannot write to one. */
bool folder_lock(const char *folder, GError **error);

bool folder_holds_run(const char *folder);
/* The newest folder under results/ with an unfinished run of this plan and shard, or NULL. */
char *folder_find_unfinished(const json_t *run);
bool runs_do_the_same(const json_t *run, const json_t *other);

/* Saves the run's header and, unless it is NULL, one comparison. */
bool folder_save(const char *folder, json_t *run, Comparison *comparison, GError **error);
/* Adds all that the folder holds, finished or not, and puts the comparisons in order. */
bool folder_load(Results *results, const char *folder, GError **error);

/* Writes what derives from results.json: summary.csv, the charts and report.html. */
bool folder_publish(const Results *results, const char *folder, bool with_png, GError **error);
/* Removes what folder_save wrote. */
void folder_mark_finished(const char *folder);

/* A sentence for each shard that is missing and each run that is incomplete. */
Words *results_gaps(const Results *results);

#endif
