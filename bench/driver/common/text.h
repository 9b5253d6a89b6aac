/* Reading and writing the text that users see. The driver never sets a locale, so numbers
 * are the same everywhere. Returned strings are the caller's. */
#pragma once

#include "common/error.h"

#include <stdint.h>

/* Refuses what is not UTF-8 or holds control characters, and so could not be shown. */
bool text_check_printable(const char *text, GError **error);
/* Strips a byte-order mark and surrounding space, in place. */
char *text_clean_line(char *line);

/* `what` names the value in the message. */
bool text_to_integer(const char *what, const char *text, int64_t low, int64_t high, int64_t *value,
                     GError **error);
bool text_to_number(const char *what, const char *text, double low, double high, double *value,
                    GError **error);

/* Adds `item` to a list written as "a, b, c". */
void text_append_listed(GString *list, const char *item);

/* For a table whose rows start with a name, the last with NULL: the names as such a list, and the
 * row with one of them, or NULL. */
#define NAMES_IN(table) text_names(table, sizeof *(table))
#define FIND_IN(table, name) ((__typeof__(&*(table)))text_find(table, sizeof *(table), name))
char *text_names(const void *table, size_t row_bytes);
const void *text_find(const void *table, size_t row_bytes, const char *name);

/* The columns that a terminal gives the text. */
int text_width(const char *text);
/* Quotes the words that a shell would not leave alone. */
char *text_shell_command(char *const *words);

/* These give "" for NAN. */
char *text_bytes(double bytes);
char *text_duration(double ns);
/* Three significant digits, and never an exponent. */
char *text_rounded(double value);
