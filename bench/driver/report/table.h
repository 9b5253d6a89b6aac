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
    guint rows;      /* the first holds the headings */
    bool has_causes; /* in a last column */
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

static inline bool column_holds_words(const Table *table, guint column)
{
    return column <= COLUMN_VARIANT || column == COLUMN_VERDICT ||
           (table->has_causes && column == table->columns - 1);
}
