#include "report/side_by_side.h"

#include "common/text.h"
#include "report/differences.h"

#include <math.h>
#include <stdio.h>

enum { NAME_WIDTH = 48, LEAST_WIDTH = 10 };

static const double LEAST_SHARE = 0.01;

/* A function, a library or an event. */
typedef struct {
    char *name;
    double first, second;
} Line;

static void line_free(Line *line)
{
    g_free(line->name);
    g_free(line);
}
DEFINE_LIST(Lines, lines, Line, line_free)

void sampled_clear(Sampled *sampled)
{
    json_decref(sampled->shares);
    json_decref(sampled->counts);
}

static void add_to_line(Lines *lines, const char *name, double first, double second)
{
    Line *found = NULL;
    FOR_EACH (line, lines)
        found = g_str_equal(line->name, name) ? line : found;
    found = found ? found : lines_add(lines, BOXED((Line){g_strdup(name)}));
    found->first += first;
    found->second += second;
}

static int largest_difference_first(const void *one, const void *other)
{
    const Line *left = *(Line *const *)one;
    const Line *right = *(Line *const *)other;
    double lead = fabs(right->second - right->first) - fabs(left->second - left->first);
    return (lead > 0) - (lead < 0);
}

static void print_columns(const Comparison *comparison, const char *name, const char *first,
                          const char *second, const char *difference)
{
    printf("%-*s  %*s  %*s  %*s\n", NAME_WIDTH, name,
           MAX(LEAST_WIDTH, text_width(row_at(comparison, 0)->label)), first,
           MAX(LEAST_WIDTH, text_width(row_at(comparison, 1)->label)), second, LEAST_WIDTH,
           difference);
}

static void print_lines(const Comparison *comparison, const char *heading, const Lines *lines,
                        int decimals)
{
    print_columns(comparison, heading, row_at(comparison, 0)->label, row_at(comparison, 1)->label,
                  "difference");
    FOR_EACH (line, lines) {
        g_autofree char *first = g_strdup_printf("%.*f", decimals, line->first);
        g_autofree char *second = g_strdup_printf("%.*f", decimals, line->second);
        g_autofree char *difference =
            g_strdup_printf("%+.*f", decimals, line->second - line->first);
        print_columns(comparison, line->name, first, second, difference);
    }
    putchar('\n');
}

/* A line is to blame if it holds half the difference, and twice as much of it as any other. */
static const Line *to_blame(const Lines *lines, double difference_ns)
{
    double share = (lines->at[0]->second - lines->at[0]->first) / difference_ns;
    double next = lines->len > 1 ? (lines->at[1]->second - lines->at[1]->first) / difference_ns : 0;
    return share >= 0.5 && share >= 2 * fabs(next) ? lines->at[0] : NULL;
}

static void print_counts(const Comparison *comparison, json_t *first, const json_t *second)
{
    g_autoptr(Lines) events = lines_new();
    const char *event = NULL;
    const json_t *count = NULL;
    json_object_foreach (first, event, count)
        add_to_line(events, event, json_number_value(count), number_at(second, event));
    print_lines(comparison, "events an op", events, 4);
    if (events->len < 2) /* the kernel itself counts page faults */
        puts("This machine offers no hardware counters; virtual machines seldom do.\n");
}

void print_side_by_side(const Comparison *comparison, Sampled first, Sampled second)
{
    Estimate estimate = row_estimate(comparison, 1);
    double first_ns = row_ns_per_op(comparison, 0);
    double second_ns = first_ns * exp(estimate.log_ratio);
    g_autoptr(Lines) functions = lines_new();
    g_autoptr(Lines) libraries = lines_new();
    Line rest = {0};
    g_autoptr(json_t) either = json_copy(first.shares);
    json_object_update(either, second.shares);
    const char *place = NULL;
    const json_t *unused = NULL;
    json_object_foreach (either, place, unused) {
        double shares[] = {number_at(first.shares, place), number_at(second.shares, place)};
        const char *library = strrchr(place, '\t') + 1;
        g_autofree char *name =
            g_strdup_printf("%.*s [%s]", (int)(library - place - 1), place, library);
        add_to_line(libraries, library, shares[0] * first_ns, shares[1] * second_ns);
        if (fmax(shares[0], shares[1]) >= LEAST_SHARE) {
            add_to_line(functions, name, shares[0] * first_ns, shares[1] * second_ns);
        } else {
            rest.first += shares[0] * first_ns;
            rest.second += shares[1] * second_ns;
        }
    }
    g_ptr_array_sort(&functions->array, largest_difference_first);
    g_ptr_array_sort(&libraries->array, largest_difference_first);
    const Line *function = functions->len ? to_blame(functions, second_ns - first_ns) : NULL;
    add_to_line(functions, "others, each under 1%", rest.first, rest.second);
    add_to_line(libraries, "total", first_ns, second_ns);
    print_lines(comparison, "ns an op, by function", functions, 2);
    print_lines(comparison, "ns an op, by library", libraries, 2);
    print_counts(comparison, first.counts, second.counts);

    if (function && sure_direction(estimate))
        printf("Most of the difference is in %s.\n", function->name);
}
