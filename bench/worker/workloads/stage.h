/* The worker's side of workload.h: one workload at a time is set up, inspected and dropped. */
#ifndef STAGE_H
#define STAGE_H

#include "workloads/workload.h"

typedef struct {
    const char *name;
    const Workload *workload;
    WorkloadSettings defaults;
} CatalogEntry;

/* Ends with an entry whose name is NULL. */
extern const CatalogEntry catalog[];

typedef struct {
    uint64_t checksum; /* of all that is held, and of the items' reference counts */
    int64_t used_slots;
    int64_t allocated_slots; /* over all lists; 0 if the core cannot tell */
} Census;

/* Fills `item_pool`, once. Setting up a workload does this too. */
void stage_make_items(void);
WorkloadShape stage_set_up(const Workload *workload, const WorkloadSettings *settings,
                           uint64_t seed);
void stage_populate(void);
/* Without `every_item` it leaves out what lists hold, which is quicker and counts the same slots.
 */
Census stage_census(bool every_item);
/* Drops every container. Scratch memory stays, so that the resident size remains comparable. */
void stage_drop(void);
int64_t stage_scratch_bytes(void);
void stage_free_scratch(void);

#endif
