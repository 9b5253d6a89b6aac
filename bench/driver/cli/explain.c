#include "cli/cli.h"

#include "common/files.h"
#include "common/text.h"
#include "core.h"
#include "measure/core_claim.h"
#include "report/reasons.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum { LONGEST_LINE_BYTES = 4096, LARGEST_SIZE = 100000000 };

#define TERMINAL_COLUMNS "%-8s %6s %6s %11s %16s"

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

/* A line of input: an operation, and how often to do it. */
typedef struct {
    const Operation *operation;
    int64_t values[2];
    int64_t repeats;
} Order;

/* Columns after the third are ignored, and `-` is no value, so that output can be fed back in. */
static bool parse_line(char *line, Order *order, GError **error)
{
    char *rest = NULL;
    const Operation *operation = find_operation(strtok_r(line, " \t", &rest), error);
    *order = (Order){operation, .repeats = 1};
    for (int i = 0; operation && i < 2; i++) {
        const char *word = strtok_r(NULL, " \t", &rest);
        int64_t high = operation->takes_size ? LARGEST_SIZE : INT64_MAX;
        if (i < operation->arguments) {
            if (!text_to_integer(operation->name, word ? word : "",
                                 operation->takes_size ? 0 : -high, high, &order->values[i], error))
                return false;
        } else if (word && !g_str_equal(word, "-")) {
            if (i > operation->arguments)
                return BAD_INPUT(error, "%s takes only a count of repeats, so '%s' is one too many",
                                 operation->name, word);
            if (!text_to_integer("a count of repeats", word, 1, LARGEST_SIZE, &order->repeats,
                                 error))
                return false;
        }
    }
    return operation;
}

static bool take_step(Process *process, const Order *order, Step *step, GError **error)
{
    *step = (Step){{order->operation->kind, order->values[0], order->values[1]},
                   reply_number(process, "size"),
                   reply_number(process, "capacity")};
    if (!process_send(process, step->request))
        return BROKEN(error, "the worker failed: %s", process->failure);
#define TAKE(field) step->field = reply_number(process, #field)
    TAKE(size);
    TAKE(capacity);
    TAKE(hits);
    TAKE(depth);
    TAKE(depth_change);
    TAKE(tuple_bytes);
    TAKE(moved_bytes);
    CoreStatus status = (CoreStatus)reply_number(process, "status");
    if (status == CORE_BAD_INDEX)
        return BAD_INPUT(error, "index %" PRId64 " is out of range for a list of %.0f",
                         order->values[0], step->size);
    if (status == CORE_NOT_FOUND)
        return BAD_INPUT(error, "no tuple of length %" PRId64 " is alive", order->values[0]);
    return status == CORE_OK || BROKEN(error, "out of memory");
}

static const char *tuple_outcome(const Step *step)
{
    if (isnan(step->depth))
        return "-";
    if (step->request.kind == REQUEST_COLLECT)
        return "emptied";
    if (step->request.first == 0)
        return "shared";
    if (step->request.kind == REQUEST_TUPLE)
        return step->hits > 0 ? "hit" : "miss";
    return step->depth_change > 0 ? "kept" : "freed";
}

/* With a reason it is laid out for a person, and stands for `count` steps that all had that one. */
static void print_step(const Operation *operation, const Step *step, const char *reason,
                       int64_t count)
{
    bool is_tuple = operation->kind >= REQUEST_TUPLE;
    double figure = is_tuple ? step->depth : step->capacity;
    g_autofree char *first = g_strdup_printf("%" PRId64, step->request.first);
    g_autofree char *second = g_strdup_printf("%" PRId64, step->request.second);
    g_autofree char *size = g_strdup_printf("%.0f", step->size);
    g_autofree char *room = g_strdup_printf(isnan(figure) ? "-" : "%.0f", figure);
    printf(reason ? TERMINAL_COLUMNS : "%s\t%s\t%s\t%s\t%s", operation->name,
           operation->arguments > 0 ? first : "-", operation->arguments > 1 ? second : "-",
           is_tuple ? tuple_outcome(step) : size, room);
    if (count > 1)
        printf("  %" PRId64 " times%s", count, *reason ? ": " : "");
    printf("%s%s\n", count == 1 && reason && *reason ? "  " : "", reason ? reason : "");
}

static bool carry_out(const Variant *variant, Process *process, const Order *order, GError **error)
{
    bool teaches = isatty(STDOUT_FILENO);
    Step last = {0};
    g_autofree char *last_reason = NULL;
    int64_t waiting = 0; /* steps that are done but not yet printed */
    Step step;
    for (int64_t i = 0;
         i < order->repeats && !ferror(stdout) && take_step(process, order, &step, error); i++) {
        char *reason = teaches ? step_reason(variant, &step) : NULL;
        if (waiting && !(reason && g_strcmp0(reason, last_reason) == 0)) {
            print_step(order->operation, &last, last_reason, waiting);
            waiting = 0;
        }
        g_free(last_reason);
        last_reason = reason;
        last = step;
        waiting++;
    }
    if (waiting)
        print_step(order->operation, &last, last_reason, waiting);
    return !*error;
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
    Order order;
    return parse_line(line, &order, error) && carry_out(variant, process, &order, error);
}

static bool explain_stream(const Variant *variant, Process *process, FILE *input, const char *name,
                           GError **error)
{
    if (isatty(STDOUT_FILENO))
        printf(TERMINAL_COLUMNS "  why\n", "op", "arg1", "arg2", "len/result", "allocated/depth");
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
    "explain", "VARIANT [FILE]", "Step through operations and show what the core does, and why.",
    "  printf 'new 0\\nappend\\nextend 10\\npop 0\\n' | churnbench explain py3.8\n"
    "  printf 'tuple 3\\nfree 3\\ntuple 3\\n' | churnbench explain py3.11\n\n"
    "Operations, one a line: new N, append, insert I, pop I, extend N, delslice I J, clear;\n"
    "tuple N (make one), free N (drop the newest of that length), collect (empty the free "
    "lists).\n"
    "A further number repeats one, as in `append 100`. A terminal also gets the reason for each "
    "step.\n",
    explain};
