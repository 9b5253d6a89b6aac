#include "program/side.h"

#include "build/python.h"
#include "program/ingredients.h"

/* The command as it is, but for its environment. */
static Program *plain_program(const Variant *variant, char *const *typed, Limits limits,
                              GError **error)
{
    g_auto(GStrv) command = ingredient_command(variant, typed);
    return program_new(command, variant->environment, limits, error);
}

/* Runs the command to find out, once for each environment that it is given. */
static const char *own_python(const Variant *variant, char *const *command, Limits limits,
                              GError **error)
{
    static GData *known;
    g_autoptr(Program) program = plain_program(variant, command, limits, error);
    if (!program)
        return NULL;
    g_autoptr(Words) words = words_new();
    words_extend(words, variant->environment);
    words_add_all(words, (const char *const *)program->command);
    g_autofree char *key = g_strjoinv("\n", words_vector(words));
    if (g_datalist_get_data(&known, key))
        return g_datalist_get_data(&known, key);
    program_use_module(program, &counter_module);
    program->needs_python = true;
    g_autoptr(Trial) trial = trial_run(program, error);
    if (trial && !program_own_python(program))
        return REFUSED(error, "the program failed before it started Python: %s", trial->last_words);
    g_datalist_set_data(&known, key, trial ? g_strdup(program_own_python(program)) : NULL);
    return g_datalist_get_data(&known, key);
}

static bool find_stand_in(Side *side, char *const *command, Limits limits, GError **error)
{
    const char *python = own_python(side->variant, command, limits, error);
    return python && (side->interpreter = ingredient_interpreter(side->variant, python, error));
}

static bool order_allocator(Program *program, const Variant *variant, GError **error)
{
    g_autofree char *path = ingredient_allocator(variant, error);
    if (!path)
        return false;
    program_use_allocator(program, path);
    bool is_pooled = variant_uses_pool(variant);
    program->environment = g_environ_setenv(program->environment, "PYTHONMALLOC",
                                            is_pooled ? "pymalloc" : "malloc", TRUE);
    program->channel->orders.unpooled = !is_pooled;
    program->needs_module |= !is_pooled;
    program->needs_python |= is_pooled;
    return true;
}

/* Takes `path` over. */
static bool order_python(Program *program, char *path)
{
    g_autofree char *owned = path;
    program->needs_python = true;
    return owned && g_strlcpy(program->channel->orders.python, owned, PATH_MAX);
}

Side *side_new(const Variant *variant, const Variants *all, char *const *command, Limits limits,
               GError **error)
{
    g_autoptr(Side) side = BOXED((Side){variant, plain_program(variant, command, limits, error)});
    Program *program = side->program;
    if (!program)
        return NULL;
    Orders *orders = &program->channel->orders;
    bool has_source = variant_setting(variant, "source");
    FOR_EACH (other, all) {
        orders->relaunches |= variant_setting(other, "python") || variant_setting(other, "source");
        if (ingredient_cap(other) >= 0 && !has_source)
            side->timed_module = ingredient_cap(variant) >= 0 ? &cap_module : &counter_module;
    }
    orders->cap = (int)ingredient_cap(variant);
    program->needs_module = program->needs_python = orders->cap >= 0;
    const char *python = variant_setting(variant, "python");
    bool ready = (!variant_setting(variant, "alloc") || order_allocator(program, variant, error)) &&
                 (!python || order_python(program, ingredient_python(python, error))) &&
                 (!has_source || find_stand_in(side, command, limits, error));
    return ready ? g_steal_pointer(&side) : NULL;
}

void side_free(Side *side)
{
    g_clear_pointer(&side->program, program_free);
    g_free(side);
}

static bool set_up(Side *side, int layout, const Module *module, GError **error)
{
    program_use_module(side->program, module);
    return !side->interpreter ||
           order_python(side->program, interpreter_link(side->interpreter, (guint32)layout, error));
}

/* In a run of the interpreter alone, since the proof would leave its mark on the program. */
static bool prove_cap(char *python, int cap, Limits limits, GError **error)
{
    g_autoptr(Program) program =
        program_new((char *[]){python, "-c", "", NULL}, NULL, limits, error);
    if (!program)
        return false;
    program_use_module(program, &cap_module);
    program->needs_module = program->needs_python = program->channel->orders.proves_cap = true;
    program->channel->orders.cap = cap;
    g_autoptr(Trial) trial = trial_run(program, error);
    return trial && (!trial->wait_status || BROKEN(error, "%s fails with a cap of %d: %s", python,
                                                   cap, trial->last_words));
}

Trial *side_trial(Side *side, GError **error)
{
    const Module *module = side->timed_module ? side->timed_module : &counter_module;
    g_autoptr(Trial) trial =
        set_up(side, 0, module, error) ? trial_run(side->program, error) : NULL;
    Channel *channel = side->program->channel;
    for (int i = 0; trial && module == &cap_module && i < MOST_PYTHONS; i++)
        if (*channel->pythons[i].module &&
            !prove_cap(channel->pythons[i].file, channel->orders.cap, side->program->limits, error))
            return NULL;
    return g_steal_pointer(&trial);
}

Launch *side_launch(Side *side, int layout, Conditions conditions, GError **error)
{
    return set_up(side, layout, side->timed_module, error)
               ? launch_new(side->program, conditions, error)
               : NULL;
}

json_t *side_describe(const Side *side)
{
    const Channel *channel = side->program->channel;
    json_t *setup = json_object();
    const Python *python =
        *channel->pythons[0].module ? toolchain_python(channel->pythons[0].file, NULL) : NULL;
    if (python)
        set_text(setup, "library_version", python->version);
    g_autofree char *allocator = g_filename_display_basename(channel->orders.allocator);
    if (*channel->orders.allocator)
        set_text(setup, "allocator", allocator);
    return setup;
}

bool sides_are_separate_builds(const Variants *variants)
{
    const Variant *first = variants->at[0];
    FOR_EACH (variant, variants)
        if (g_strcmp0(variant_setting(variant, "exe"), variant_setting(first, "exe")) != 0 ||
            g_strcmp0(variant_setting(variant, "python"), variant_setting(first, "python")) != 0 ||
            !variant_setting(variant, "source") != !variant_setting(first, "source"))
            return true;
    return false;
}
