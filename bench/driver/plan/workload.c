#include "plan/workload.h"

#include "common/files.h"
#include "common/text.h"
#include "workloads/parameters.h"

enum { LARGEST_SOURCE_BYTES = 16 << 20 };

const WorkloadKind workload_kinds[] = {
#define WORKLOAD(symbol, name, about, parameters) {name, about, parameters},
#include "workloads/catalog.def"
#undef WORKLOAD
    {0}};

/* A user's file is read as text, as nothing is compiled yet. Its worker checks again. */
static const char *declared_by(const char *head)
{
    const WorkloadKind *kind = FIND_IN(workload_kinds, head);
    g_autofree char *text = kind ? NULL : files_read(head, LARGEST_SOURCE_BYTES, NULL);
    g_auto(GStrv) parts = g_regex_split_simple("^PARAMETERS *\\(([^)]*)\\)", text ? text : "",
                                               G_REGEX_MULTILINE | G_REGEX_RAW, 0);
    if (!parts[0] || !parts[1])
        return kind ? kind->parameters : UNDECLARED_PARAMETERS;
    return g_intern_string(g_strdelimit(parts[1], "\"\t\r\n", ' '));
}

bool workload_takes(const char *head, const char *key)
{
    Parameters parameters;
    return parameters_declare(&parameters, declared_by(head)) && parameter_named(&parameters, key);
}

char *parameters_text(const char *declared)
{
    Parameters parameters;
    parameters_declare(&parameters, declared);
    return g_strdup(parameters.defaults);
}

static bool check(Workload *workload, GError **error)
{
    const char *head = workload->spec->head;
    g_autofree char *names = NAMES_IN(workload_kinds);
    if (!workload->source && !FIND_IN(workload_kinds, head))
        return BAD_INPUT(error, "unknown workload; choose from %s, or a path ending in .c", names);
    if (workload->source && !files_check_readable(head, error))
        return false;
    Parameters parameters;
    bool valid = parameters_declare(&parameters, declared_by(head));
    FOR_EACH_TEXT (key, value, workload->spec->settings)
        valid = valid && parameters_set(&parameters, head, key, value);
    if (!valid || !parameters_are_whole(&parameters))
        return BAD_INPUT(error, "%s", parameters.problem);
    workload->threads = (int)MAX(1, parameter_value(&parameters, "threads"));
    return !workload->trace || files_check_readable(workload->trace, error);
}

Workload *workload_new(const Spec *spec, GError **error)
{
    Spec *own = spec_copy(spec);
    Workload *workload =
        BOXED((Workload){spec_text(own), own, g_str_has_suffix(own->head, ".c") ? own->head : NULL,
                         spec_get(own, "trace")});
    if (check(workload, error))
        return workload;
    g_prefix_error(error, "workload '%s': ", workload->text);
    workload_free(workload);
    return NULL;
}

Workload *workload_of_program(char **command)
{
    return BOXED((Workload){g_strdelimit(text_shell_command(command), "\t\r\n", ' '),
                            .command = g_strdupv(command), .threads = 1});
}

void workload_free(Workload *workload)
{
    g_clear_pointer(&workload->spec, spec_free);
    g_free(workload->text);
    g_strfreev(workload->command);
    g_free(workload);
}
