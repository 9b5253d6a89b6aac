#include "cli/cli.h"

#include "common/files.h"
#include "common/text.h"
#include "core.h"
#include "measure/core_claim.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { LONGEST_LINE_BYTES = 4096, LARGEST_SIZE = 100000000 };

typedef struct {
    const char *name;
    RequestKind kind;
    int arguments;
    bool takes_size;
} Operation;

static const Operation operations[] = {
    {"new", REQUEST_NEW, 1, true},        {"append", REQUEST_APPEND, 0, false},
    {"insert", REQUEST_INSERT, 1, false}, {"pop", REQUEST_POP, 1, false},
    {"extend", REQUEST_EXTEND, 1, true},  {"delslice", REQUEST_DELETE_SLICE, 2, false},
    {"clear", REQUEST_CLEAR, 0, false},   {"tuple", REQUEST_TUPLE, 1, true},
    {"free", REQUEST_FREE, 1, true},      {"collect", REQUEST_COLLECT, 0, false}};

static const Operation *find_operation(const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(operations); i++)
        if (g_ascii_strcasecmp(operations[i].name, name) == 0)
            return &operations[i];
    for (size_t i = 0; i < G_N_ELEMENTS(operations); i++)
        text_append_listed(names, operations[i].name);
    (void)BAD_INPUT(error, "unknown operation '%s'; choose from %s", name, names->str);
    return NULL;
}

/* Columns after the third are ignored, so that output can be fed back in. */
static const Operation *parse_line(char *line, int64_t *values, GError **error)
{
    char *rest = NULL;
    const Operation *operation = find_operation(strtok_r(line, " \t", &rest), error);
    for (int i = 0; operation && i < 2; i++) {
        const char *word = strtok_r(NULL, " \t", &rest);
        int64_t high = operation->takes_size ? LARGEST_SIZE : INT64_MAX;
        if (i < operation->arguments
                ? !text_to_integer(operation->name, word ? word : "",
                                   operation->takes_size ? 0 : -high, high, &values[i], error)
                : word && !g_str_equal(word, "-") &&
                      !BAD_INPUT(error, "%s takes %d arguments, so '%s' is one too many",
                                 operation->name, operation->arguments, word))
            return NULL;
    }
    return operation;
}

static void print_columns(const char *const *columns)
{
    static int on_terminal = -1;
    if (on_terminal < 0 && (on_terminal = isatty(STDOUT_FILENO)))
        print_columns((const char *[]){"op", "arg1", "arg2", "len/result", "allocated/depth"});
    printf(on_terminal ? "%-8s %8s %8s %11s %16s\n" : "%s\t%s\t%s\t%s\t%s\n", columns[0],
           columns[1], columns[2], columns[3], columns[4]);
}

static const char *tuple_outcome(RequestKind kind, int64_t length, const Process *process)
{
    if (kind == REQUEST_COLLECT)
        return "emptied";
    if (length == 0)
        return "shared";
    if (kind == REQUEST_TUPLE)
        return reply_number(process, "hits") ? "hit" : "miss";
    return reply_number(process, "depth_change") ? "kept" : "freed";
}

static void print_step(const Variant *variant, const Operation *operation, const int64_t *values,
                       const Process *process)
{
    bool is_tuple = operation->kind >= REQUEST_TUPLE;
    bool is_known = !is_tuple || variant_has(variant, COUNTS_FREE_LISTS);
    g_autofree char *first = g_strdup_printf("%" PRId64, values[0]);
    g_autofree char *second = g_strdup_printf("%" PRId64, values[1]);
    g_autofree char *size = reply_text(process, "size");
    g_autofree char *room = reply_text(process, is_tuple ? "depth" : "capacity");
    const char *result = is_tuple ? tuple_outcome(operation->kind, values[0], process) : size;
    print_columns((const char *[]){operation->name, operation->arguments > 0 ? first : "-",
                                   operation->arguments > 1 ? second : "-", is_known ? result : "-",
                                   is_known && room ? room : "-"});
}

static bool explain_line(const Variant *variant, Process *process, char *line, GError **error)
{
    if (!strchr(line, '\n') && strlen(line) + 1 >= LONGEST_LINE_BYTES)
        return BAD_INPUT(error, "over the limit of %d bytes on a line", LONGEST_LINE_BYTES);
    if (!*line || !g_utf8_validate(line, -1, NULL))
        return BAD_INPUT(error, "not UTF-8 text; if it is UTF-16, save it again as UTF-8");
    line[strcspn(line, "#")] = '\0';
    line = text_clean_line(line);
    if (!*line)
        return true;
    if (strchr(line, '\r'))
        return BAD_INPUT(error,
                         "lines end in a carriage return alone; save the file with line feeds");
    int64_t values[2] = {0, 0};
    const Operation *operation = parse_line(line, values, error);
    if (!operation)
        return false;
    if (!process_send(process, (Request){operation->kind, values[0], values[1]}))
        return BROKEN(error, "the worker failed: %s", process->failure);
    CoreStatus status = (CoreStatus)reply_number(process, "status");
    if (status == CORE_BAD_INDEX)
        return BAD_INPUT(error, "index %" PRId64 " is out of range for a list of %.0f", values[0],
                         reply_number(process, "size"));
    if (status == CORE_NOT_FOUND)
        return BAD_INPUT(error, "no tuple of length %" PRId64 " is alive", values[0]);
    if (status != CORE_OK)
        return BROKEN(error, "out of memory");
    print_step(variant, operation, values, process);
    return true;
}

static bool explain_stream(const Variant *variant, Process *process, FILE *input, const char *name,
                           GError **error)
{
    char line[LONGEST_LINE_BYTES];
    for (int number = 1; fgets(line, sizeof line, input) && !ferror(stdout); number++) {
        if (!explain_line(variant, process, line, error)) {
            g_prefix_error(error, "%s:%d: ", name, number);
            return false;
        }
    }
    return true;
}

static bool explain(const Command *command, char **words, GError **error)
{
    g_auto(GStrv) operands = NULL;
    if (!parse_options(command, words, NULL, 1, 2, &operands, error))
        return false;
    const char *path = g_strcmp0(operands[1], "-") == 0 ? NULL : operands[1];
    g_autoptr(Variant) variant = variant_parse(operands[0], error);
    g_autofree char *inspector = variant && (!path || files_check_readable(path, error))
                                     ? build_worker(variant, WORKER_INSPECTOR, error)
                                     : NULL;
    if (!inspector)
        return false;
    stay_on_this_core();
    g_autoptr(Process) process =
        worker_start(variant, inspector, "explain", NULL, default_limits());
    if (process->failure)
        return BROKEN(error, "%s did not start: %s", variant->text, process->failure);
    if (path && !freopen(path, "r", stdin))
        return BAD_INPUT(error, "cannot read '%s'", path);
    return explain_stream(variant, process, stdin, path ? path : "stdin", error);
}

const Command explain_command = {
    "explain", "VARIANT [FILE]", "Step through operations and show what the core does.",
    "  printf 'new 0\\nappend\\nextend 10\\npop 0\\n' | churnbench explain py3.8\n"
    "  printf 'tuple 3\\nfree 3\\ntuple 3\\n' | churnbench explain py3.11\n\n"
    "Operations, one a line: new N, append, insert I, pop I, extend N, delslice I J, clear;\n"
    "tuple N (make one), free N (drop the newest of that length), collect (empty the free "
    "lists).\n",
    explain};
