#include "workloads/parameters.h"

#include "core.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_SIZE = 100000000, MOST_ITEMS = 1000000000 };

#define REFUSE(parameters, ...)                                                                    \
    (snprintf((parameters)->problem, sizeof(parameters)->problem, __VA_ARGS__), false)

const Parameter *parameter_named(const Parameters *parameters, const char *name)
{
    for (const Parameter *parameter = parameters->all; *parameter->name; parameter++)
        if (strcmp(parameter->name, name) == 0)
            return parameter;
    return NULL;
}

int64_t parameter_value(const Parameters *parameters, const char *name)
{
    const Parameter *parameter = parameter_named(parameters, name);
    return parameter ? parameter->value : 0;
}

/* Returns the text after the declaration, or NULL if it is malformed. */
static const char *declare_one(Parameter *parameter, const char *text)
{
    int length = 0;
    *parameter = (Parameter){.low = 1, .high = LARGEST_SIZE};
    sscanf(text, "%31[a-z0-9_]=%95[^ ]%n", parameter->name, parameter->choices, &length);
    const char *value = parameter->choices;
    int used = 0;
    sscanf(value, "%" SCNd64 "%n:%" SCNd64 "..%" SCNd64 "%n", &parameter->value, &used,
           &parameter->low, &parameter->high, &used);
    if (used && !value[used])
        *parameter->choices = '\0';
    else if (!strchr(value, '|') && strcmp(value, "FILE") != 0)
        return NULL;
    return text + length + strspn(text + length, " ");
}

bool parameters_declare(Parameters *parameters, const char *declared)
{
    memset(parameters, 0, sizeof *parameters);
    Parameter *next = parameters->all;
    for (const char *rest = declared + strspn(declared, " "); *rest; next++) {
        if (next == parameters->all + MOST_PARAMETERS - 1 || !(rest = declare_one(next, rest)))
            return REFUSE(parameters,
                          "cannot read the parameters \"%s\"; declare up to %d, as in "
                          "\"depth=8 skew=0:0..9 mode=hot|cold\"",
                          declared, MOST_PARAMETERS - 1);
        char number[24];
        snprintf(number, sizeof number, "%" PRId64, next->value);
        size_t used = strlen(parameters->defaults);
        snprintf(parameters->defaults + used, sizeof parameters->defaults - used, "%s%s=%s",
                 used ? "," : "", next->name, *next->choices ? next->choices : number);
    }
    return declare_one(next, "heap=lived|empty");
}

static bool choose(Parameter *parameter, const char *value)
{
    parameter->value = 0;
    for (const char *choice = parameter->choices; *choice; parameter->value++) {
        size_t length = strcspn(choice, "|");
        if (length == strlen(value) && strncmp(choice, value, length) == 0)
            return true;
        choice += length + (choice[length] != '\0');
    }
    return strcmp(parameter->choices, "FILE") == 0;
}

bool parameters_set(Parameters *parameters, const char *workload, const char *key,
                    const char *value)
{
    Parameter *parameter = (Parameter *)parameter_named(parameters, key);
    if (!parameter)
        return REFUSE(parameters, "unknown key '%s'; %s takes %s and heap", key, workload,
                      parameters->defaults);
    parameter->text = value;
    if (*parameter->choices)
        return choose(parameter, value) ||
               REFUSE(parameters, "%s takes %s, not '%s'", key, parameter->choices, value);
    char *end = NULL;
    errno = 0;
    parameter->value = strtoll(value, &end, 10);
    return (*value && !*end && !errno && parameter->value >= parameter->low &&
            parameter->value <= parameter->high) ||
           REFUSE(parameters, "%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                  key, parameter->low, parameter->high, value);
}

bool parameters_assign(Parameters *parameters, const char *workload, char *setting)
{
    const char *key = strsep(&setting, "=");
    return setting ? parameters_set(parameters, workload, key, setting)
                   : REFUSE(parameters, "expected KEY=VALUE, not '%s'", key);
}

bool parameters_are_whole(Parameters *parameters)
{
    for (const Parameter *parameter = parameters->all; *parameter->name; parameter++)
        if (strcmp(parameter->choices, "FILE") == 0 && !(parameter->text && *parameter->text))
            return REFUSE(parameters, "needs %.31s=FILE", parameter->name);
    int64_t threads = parameter_value(parameters, "threads");
    if (threads > CORE_MOST_THREADS)
        return REFUSE(parameters, "over the limit of %d threads", CORE_MOST_THREADS);
    double len = (double)(threads > 1 ? threads : 1) * (double)parameter_value(parameters, "len");
    return (len * (double)parameter_value(parameters, "live") <= MOST_ITEMS &&
            len * (double)parameter_value(parameters, "lists") <= MOST_ITEMS) ||
           REFUSE(parameters, "over the limit of %d items alive at once", MOST_ITEMS);
}

bool parameters_are_usual(const char *declared)
{
    Parameters parameters;
    return parameters_declare(&parameters, declared) && parameters_are_whole(&parameters) &&
           parameter_value(&parameters, "threads") <= 1;
}
