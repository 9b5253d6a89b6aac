/* A study's table as cells of text, for the terminal, Markdown and HTML to lay out. */
#pragma once

#include "analysis/rows.h"

typedef struct {
    char *text;
    double value; /* to sort by; NAN for words and for what is unknown */
} Cell;

/* The first columns; those of the metrics follow. */
enum {
    COLUMN_WORKLOAD,
    COLUMN_VARIANT,
    COLUMN_TIME,
    COLUMN_RATIO,
    COLUMN_INTERVAL,
    COLUMN_VERDICT,
    FIXED_COLUMNS
};

typedef struct {
    guint columns;
    guint rows; /* the first holds the headings */
    GArray *cells;
} Table;

/* Columns with nothing in them are left out, and without `every_metric` the lesser ones too.
 * Geometric means come last. */
Table *table_new(StudyView study, bool every_metric);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

static inline const Cell *table_cell(const Table *table, guint row, guint column)
{
    return &g_array_index(table->cells, Cell, row * table->columns + column);
}

static inline bool column_holds_words(guint column)
{
    return column <= COLUMN_VARIANT || column == COLUMN_VERDICT;
}

/* A workload's text without the folders of its paths, unless another in the study needs them. */
char *workload_label(StudyView study, guint index);

/* The value that a row's variant has for a key, given or not; or NULL. */
const char *setting_of(const Row *row, const char *key);
/* Those in which two rows' variants differ, with "base" for their bases. */
Words *keys_that_differ(const Row *row, const Row *other);

/* If the study's variants differ in one key alone, and its values are numbers: that key, with
 * the values put in `values` and the variants' indices, by rising value, in `order`.
 * Otherwise NULL, and `order` is the order given. The key is the caller's. */
char *swept_number(StudyView study, double *values, size_t *order);
