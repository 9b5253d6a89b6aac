#include "common/files.h"
#include "common/text.h"
#include "plan/study.h"

enum { LARGEST_STUDY_BYTES = 1 << 20 };

/* A comment fills its line, or follows a space and has one after its mark: `name=run #2` is a
 * label. */
static bool read_line(Study *study, char *line, const char *folder, GError **error)
{
    line = text_clean_line(g_strdelimit(line, "\t", ' '));
    if (!*line || *line == '#' || *line == ';')
        return true;
    char *comment = strstr(line, " # ");
    if (comment)
        *comment = '\0';
    if (!text_check_printable(line, error))
        return false;
    g_auto(GStrv) halves = g_strsplit(line, "=", 2);
    if (!halves[1])
        return BAD_INPUT(error, "expected KEY = VALUE, not '%s'", line);
    g_autofree char *key = g_ascii_strdown(g_strstrip(halves[0]), -1);
    return study_add(study, key, g_strstrip(halves[1]), folder, error);
}

static Study *read_lines(const char *path, char **lines, guint count, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_filename_display_basename(path);
    if (strrchr(name, '.') > name)
        *strrchr(name, '.') = '\0';
    g_autoptr(Study) study = study_new(name);
    for (guint i = 0; i < count; i++) {
        g_autofree char *line = g_strdup(lines[i]);
        if (!read_line(study, line, folder, error))
            return NULL;
    }
    return study_expand(study, error) ? g_steal_pointer(&study) : NULL;
}

/* Some mistakes show only when lines are combined, as with a sweep that a base does not take.
 * The line to blame is the one with which the file starts to give the error. */
static guint line_to_blame(const char *path, char **lines, const GError *problem)
{
    guint innocent = 0;
    guint guilty = g_strv_length(lines);
    while (guilty - innocent > 1) {
        guint middle = (innocent + guilty) / 2;
        g_autoptr(GError) error = NULL;
        g_autoptr(Study) start = read_lines(path, lines, middle, &error);
        if (!start && g_str_equal(error->message, problem->message))
            guilty = middle;
        else
            innocent = middle;
    }
    return guilty;
}

Study *study_read(const char *path, GError **error)
{
    g_autofree char *text = files_read(path, LARGEST_STUDY_BYTES, error);
    if (!text)
        return NULL;
    /* No-break spaces come with text copied from a page. Within a word they stay. */
    g_auto(GStrv) parts = g_regex_split_simple(
        "(?<![^\\s=,])(?:\\xc2\\xa0)+|(?:\\xc2\\xa0)+(?![^\\s=,])", text, G_REGEX_RAW, 0);
    g_autofree char *spaced = g_strjoinv(" ", parts);
    g_auto(GStrv) lines = g_regex_split_simple("\r\n?|\n", spaced, G_REGEX_RAW, 0);
    GError *problem = NULL;
    g_autoptr(Study) study = read_lines(path, lines, g_strv_length(lines), &problem);
    if (!study)
        g_propagate_prefixed_error(error, problem, "%s:%u: ", path,
                                   line_to_blame(path, lines, problem));
    else if (study->variant_specs->len + study->sweeps->len > 0 ||
             BAD_INPUT(error, "%s:1: names no variant and no sweep", path))
        return g_steal_pointer(&study);
    return NULL;
}
