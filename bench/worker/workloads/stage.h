/* The worker's side of workload.h: one workload at a time is set up, inspected and dropped. */
#ifndef STAGE_H
#define STAGE_H

#include "workloads/parameters.h"
#include "workloads/workload.h"

typedef struct {
    const char *name;
    const Workload *workload;
    const char *parameters;
} CatalogEntry;

/* Ends with an entry whose name is NULL. */
extern const CatalogEntry catalog[];

/* A workload with its parameters. */
typedef struct {
    const Workload *workload;
    Parameters parameters;
} Staging;

/* `settings` are KEY=VALUE, end with NULL, and must last. A name that is not in the catalog is the
 * user's own file, linked into this worker. On a mistake it says so and exits with status 2. */
void stage_choose(Staging *staging, const char *name, char **settings);

typedef struct {
    uint64_t checksum; /* of all that is held, and of the items' reference counts */
    int64_t used_slots;
    int64_t allocated_slots; /* over all lists; 0 if the core cannot tell */
} Census;

/* Fills `item_pool`, once. Setting up a workload does this too. */
void stage_make_items(void);
/* Returns the ops in a cycle. The first call starts the crew, which takes part in all below. */
int64_t stage_set_up(const Staging *staging, uint64_t seed);
void stage_populate(void);
/* Shares the ops out among the crew. */
void stage_advance(int64_t ops);
/* The one call that is for this thread alone. */
void stage_advance_here(int64_t ops);
/* Without `every_item` it leaves out what lists hold, which is quicker and counts the same slots.
 */
Census stage_census(bool every_item);
/* Drops every container. Scratch memory stays, so that the resident size remains comparable. */
void stage_drop(void);
int64_t stage_scratch_bytes(void);
void stage_free_scratch(void);

#endif
